#pragma once

#include <map>
#include <vector>

#include "isa/function_info.hpp"
#include "support/bytes.hpp"

namespace sassert {

// Source lines by code section, in order of offset; empty without -lineinfo or -G. Inlined code is given the line of
// its outermost call, which is the one that the kernel's author wrote.
std::map<size_t, std::vector<SourceLine>> read_line_tables(Bytes cubin);

}  // namespace sassert
