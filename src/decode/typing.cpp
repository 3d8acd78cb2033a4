#include "decode/typing.hpp"

#include <charconv>
#include <cmath>

#include "sass/function.hpp"
#include "sass/parser.hpp"

namespace sassert {
namespace {

Register hidden_descriptor(const Instruction& instruction, Encoding encoding) {
  const auto bit = [&](int number) { return (encoding >> number & 1) != 0; };
  if (!bit(91) || instruction.facts == nullptr || instruction.operands.empty()) return {};
  if (!lists("LDG STG LD ST LDGSTS ATOM ATOMG RED", ' ', instruction.opcode)) return {};
  const Action action = instruction.facts->action;
  // Bit 91 says that there is a uniform register. It is the descriptor if bit 76 says so or, in an atomic, if no
  // address has it.
  const auto prints = [&](Register Operand::*part) {
    return std::ranges::any_of(instruction.operands, [&](const Operand& operand) { return bool(operand.*part); });
  };
  if (prints(&Operand::descriptor) || (action == Action::atomic ? prints(&Operand::uniform) : !bit(76))) return {};
  constexpr uint32_t zero_register = 63;
  const auto index = static_cast<uint32_t>(encoding >> (action == Action::load ? 32 : 64)) & zero_register;
  if (index == zero_register) return {};
  return {.index = index, .file = Register::File::uniform, .count = 2};
}

void place_code_address(std::string& line, int64_t offset) {
  const size_t first = line.find(distance_mark);
  if (first == std::string::npos) return;
  const size_t last = line.find(distance_mark, first + 1);
  int64_t distance = 0;
  std::from_chars(line.data() + first + 1, line.data() + last, distance);
  line.replace(first, last + 1 - first, fmt::format("{:#x}", offset + distance));
}

Instruction typed(const Shape& shape, Encoding encoding, uint32_t offset) {
  std::string line = shape.text_of(encoding);
  place_code_address(line, offset);
  Instruction instruction;
  try {
    instruction = parse_instruction(line);
  } catch (const Error& error) {
    throw Error(fmt::format("sassert cannot read nvdisasm's '{}' ({}); please report it", line, error.what()));
  }
  instruction.offset = offset;
  instruction.schedule = Schedule::from_high_word(static_cast<uint64_t>(encoding >> 64));
  instruction.hidden_descriptor = hidden_descriptor(instruction, encoding);
  if (std::ranges::any_of(instruction.operands, [](const Operand& operand) { return std::isnan(operand.real); }))
    instruction.nan_bits = static_cast<uint32_t>(encoding >> 32);
  instruction.target = numeric_target(instruction);
  return instruction;
}

}  // namespace

std::vector<Instruction> typed_instructions(std::string_view code, const Decoded& shapes,
                                            const OpcodeFilter& is_needed) {
  std::vector<uint32_t> needed;
  for (uint32_t i = 0; i < shapes.size(); ++i) {
    if (!is_needed || shapes[i]->facts == nullptr || is_needed(*shapes[i]->facts)) needed.push_back(i);
  }
  std::vector<Instruction> instructions;
  instructions.reserve(needed.size());
  for (const uint32_t i : needed)
    instructions.push_back(typed(*shapes[i], encoding_at(code, i), i * instruction_bytes));
  if (needed.size() == shapes.size()) mark_padding(instructions);
  return instructions;
}

}  // namespace sassert
