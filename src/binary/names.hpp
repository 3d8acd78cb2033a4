#pragma once

#include <string_view>

#include "isa/function_info.hpp"

namespace sassert {

// `label` is a symbol, or a signature as Compiler Explorer prints it.
FunctionName function_name(std::string_view label);

// A signature without what differs between builds of the same source: the hashes of anonymous namespaces and the
// version numbers of inline ones.
std::string stable_name(std::string_view signature);

// The same for a symbol as a relocation gives it, with any addend. Strings that the compiler numbered share one name.
std::string stable_symbol(std::string_view symbol);

}  // namespace sassert
