#pragma once

#include "binary/cubin.hpp"
#include "sass/function.hpp"
#include "sass/parser.hpp"

namespace sassert {

// Joins a function's decoded lines with what its cubin says about them.
Function assemble(const CubinFunction& source, std::string_view decoded_lines, const InstructionFilter& is_needed);

}  // namespace sassert
