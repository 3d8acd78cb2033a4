#pragma once

#include "sass/parser.hpp"

namespace sassert {

// Removes one operand from the front of `text`.
Operand take_operand(std::string_view& text, const Syntax& syntax);

}  // namespace sassert
