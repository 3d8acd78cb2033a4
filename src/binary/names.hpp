#pragma once

#include <string_view>

#include "isa/function_info.hpp"

namespace sassert {

// `label` is a symbol, or a signature as Compiler Explorer prints it.
FunctionName function_name(std::string_view label);

}  // namespace sassert
