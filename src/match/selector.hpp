#pragma once

#include <string_view>

#include "sass/classify.hpp"

namespace sassert {

// A portable operation, such as load.global.b32. What is left out means any.
struct Selector {
  enum class Kind : uint8_t { action, any_of_type, any_tensor, spill };

  Kind kind = Kind::action;
  Operation wanted;  // its operand positions are unused
  size_t most_operands = 0;
  size_t commuting = 0;
  bool has_result = true;
};

// Throws on a word that it does not know, and on an operation that it could not find every instance of.
Selector parse_selector(std::string_view text);

bool selects(const Selector& selector, const Instruction& instruction, const Operation& operation);

// False only if the opcode alone rules it out.
bool could_select(const Selector& selector, const Opcode& opcode);

// Whether a constant that the instruction takes as an operand is the load that the selector asks for.
bool selects_constant_operand(const Selector& selector, const Instruction& instruction, const Operation& operation);

}  // namespace sassert
