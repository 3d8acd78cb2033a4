#pragma once

#include "decode/decoder.hpp"
#include "sass/instruction.hpp"

namespace sassert {

// Says which opcodes are needed. Unset if all are.
using OpcodeFilter = std::function<bool(const Opcode&)>;

// The instructions of `code`. Those that the filter refuses are left out; one that the tables lack never is.
std::vector<Instruction> typed_instructions(std::string_view code, const Decoded& shapes,
                                            const OpcodeFilter& is_needed = {});

}  // namespace sassert
