#include "sass/widths.hpp"

#include <bit>

namespace sassert {
namespace {

using Kind = Operand::Kind;

// The operands that are not predicates, which is how the hardware's a, b and c are counted.
class DataOperands {
 public:
  explicit DataOperands(Instruction& instruction) : operands_(instruction.operands) {}

  void set(size_t position, int registers) {
    for (Operand& operand : operands_) {
      if (!operand.is_predicate() && position-- == 0) return widen(operand, registers);
    }
  }
  void set_all(int registers) {
    for (Operand& operand : operands_) widen(operand, registers);
  }

 private:
  static void widen(Operand& operand, int registers) {
    if (operand.kind == Kind::constant) operand.words = static_cast<uint8_t>(std::clamp(registers, 1, 255));
    if (operand.kind == Kind::reg && !operand.is_predicate() && operand.reg.file != Register::File::convergence) {
      operand.reg.count = static_cast<uint8_t>(std::clamp(registers, 1, 255));
    }
  }

  std::vector<Operand>& operands_;
};

struct Shape {
  int m = 0;
  int n = 0;
  int k = 0;
};

// "64x128x16", or "16816" with the numbers run together, where m is 8 or 16 and n is 8.
Shape matrix_shape(const Instruction& instruction) {
  const auto number = [](std::string_view digits) {
    return static_cast<int>(parse_digits(digits).value_or(0) & 0xfff);
  };
  for (std::string_view modifier : instruction.modifiers.all()) {
    if (const auto parts = split(modifier, 'x'); parts.size() == 3) {
      return {.m = number(parts[0]), .n = number(parts[1]), .k = number(parts[2])};
    }
    if (take_prefix(modifier, "168")) return {.m = 16, .n = 8, .k = number(modifier)};
    if (take_prefix(modifier, "88")) return {.m = 8, .n = 8, .k = number(modifier)};
  }
  return {};
}

void assign_matrix(Instruction& instruction, DataOperands& data) {
  const auto [m, n, k] = matrix_shape(instruction);
  const auto [accumulator, factor] = matrix_types(instruction);
  // Volta runs m8n8k4 in steps, each on pairs.
  if (instruction.opcode == "HMMA" && m == 8) return data.set_all(2);
  constexpr int bits_per_warp_register = 32 * 32;
  // QMMA keeps its 4- and 6-bit values in bytes.
  const int factor_bits = instruction.opcode == "QMMA" ? 8 : factor.bits;
  const int stored_k = instruction.modifiers.has("SP") ? k / 2 : k;
  data.set(0, m * n * accumulator.bits / bits_per_warp_register);
  data.set(1, m * stored_k * factor_bits / bits_per_warp_register);
  data.set(2, k * n * factor_bits / bits_per_warp_register);
  data.set(3, m * n * accumulator.bits / bits_per_warp_register);
}

// HGMMA D, [A,] gdesc[UR], C: the 128 threads share an accumulator of 64 by N.
void assign_warpgroup(Instruction& instruction, DataOperands& data) {
  const int accumulator = matrix_shape(instruction).n * matrix_types(instruction).to.bits / 64;
  const bool a_in_registers = instruction.operands.size() > 1 && instruction.operands[1].kind == Kind::reg;
  data.set(0, accumulator);
  data.set(1, 4);
  data.set(a_in_registers ? 3 : 2, accumulator);
  for (Operand& operand : instruction.operands) {
    if (operand.kind == Kind::descriptor) operand.uniform.count = 4;
  }
}

// The second operand takes the first two channels, and the first the rest.
void assign_texture(Instruction& instruction, DataOperands& data) {
  const Operand& last = instruction.operands.back();
  int registers = last.kind == Kind::integer ? std::popcount(static_cast<uint64_t>(last.value) & 0xf) : 4;
  if (instruction.modifiers.has("F16")) registers = (registers + 1) / 2;
  data.set(0, registers - 2);
  data.set(1, std::min(registers, 2));
}

int tensor_memory_registers(const Instruction& instruction) {
  int registers = instruction.modifiers.has("16dp256bit") ? 4 : instruction.modifiers.has("16dp128bit") ? 2 : 1;
  for (std::string_view modifier : instruction.modifiers.all()) {
    if (take_prefix(modifier, "x")) registers *= static_cast<int>(parse_digits(modifier).value_or(1) & 0xff);
  }
  return registers;
}

// With .E an address has 64 bits, whether or not its register says ".64". A shared address beside it stays at 32.
void assign_address(Instruction& instruction) {
  Operand* last_address = nullptr;
  for (Operand& operand : instruction.operands) {
    if (operand.descriptor) operand.descriptor.count = 2;
    if (operand.kind == Kind::address) last_address = &operand;
  }
  if (last_address == nullptr || !instruction.modifiers.has("E")) return;
  if (last_address->suffix != "U32") last_address->reg.count = 2;
  last_address->uniform.count = 2;
}

}  // namespace

int access_bits(const Instruction& instruction) {
  const Modifiers& modifiers = instruction.modifiers;
  if (instruction.opcode == "LDSM" || instruction.opcode == "STSM") {
    return (modifiers.has("4") ? 128 : modifiers.has("2") ? 64 : 32) * (modifiers.has("MT1616") ? 2 : 1);
  }
  if (modifiers.has("64")) return 64;
  if (modifiers.has("128")) return 128;
  if (modifiers.has("256")) return 256;
  const std::vector<Type> types = modifiers.types();
  return types.empty() ? 32 : types.front().bits * types.front().lanes;
}

Conversion conversion_types(const Instruction& instruction) {
  std::string_view name = instruction.opcode;
  take_prefix(name, "U");
  const std::vector<Type> named = instruction.modifiers.types();
  if (name == "FRND") {
    const Type type = named.empty() ? types::f32 : named.front();
    return {.to = type, .from = type};
  }
  // The opcode reads "from 2 to", the modifiers name the result first, and a default type is left out.
  Conversion conversion{.to = name[2] == 'I'   ? types::s32
                              : name == "F2FP" ? types::f16
                                               : types::f32,
                        .from = name[0] == 'I' ? types::s32 : types::f32};
  for (size_t i = 0; i < named.size(); ++i) {
    const bool is_result = name[0] == name[2] ? i == 0 : named[i].is_integer() == conversion.to.is_integer();
    (is_result ? conversion.to : conversion.from) = named[i];
  }
  return conversion;
}

Conversion matrix_types(const Instruction& instruction) {
  const Type base = instruction.facts->type;
  const std::vector<Type> named = instruction.modifiers.types();
  if (base.is_integer()) {
    return {.to = base, .from = named.empty() ? Type{.family = Type::Family::bits, .bits = 1} : named.front()};
  }
  // HMMA.884 names its accumulator twice, and never its factors.
  const bool names_factors = named.size() > 1 && named[1] != types::f32;
  return {.to = named.empty() ? base : named.front(), .from = names_factors ? named[1] : base};
}

void assign_widths(Instruction& instruction) {
  const Modifiers& modifiers = instruction.modifiers;
  DataOperands data(instruction);
  assign_address(instruction);
  switch (instruction.facts->widths) {
    case Widths::one: break;
    case Widths::pairs: data.set_all(2); break;
    case Widths::pairs_if_64:
      if (modifiers.has("64") || modifiers.has("U64") || modifiers.has("S64")) data.set_all(2);
      break;
    case Widths::pairs_unless_32: data.set(0, modifiers.has("32") ? 1 : 2); break;
    case Widths::packed_pairs:
      for (size_t i = 0; i < instruction.operands.size(); ++i) {
        if (i == 0 || lists(instruction.operands[i].suffix, '.', "F32x2")) data.set(i, 2);
      }
      break;
    case Widths::multiply:
      if (modifiers.has("WIDE")) data.set(0, 2);
      if (modifiers.has("WIDE") || modifiers.has("HI")) data.set(3, 2);
      break;
    case Widths::conversion: {
      const auto [to, from] = conversion_types(instruction);
      data.set(0, to.bits / 32);
      data.set(1, from.bits / 32);
      break;
    }
    case Widths::memory: data.set_all(std::min(access_bits(instruction), 128) / 32); break;
    case Widths::matrix: assign_matrix(instruction, data); break;
    case Widths::warpgroup: assign_warpgroup(instruction, data); break;
    case Widths::texture: assign_texture(instruction, data); break;
    case Widths::tensor_memory: data.set_all(tensor_memory_registers(instruction)); break;
    case Widths::match: data.set(1, modifiers.has("U64") ? 2 : 1); break;
  }
  // An mbarrier's state is a pair.
  if (instruction.opcode == "SYNCS" && modifiers.has("ARRIVE")) data.set(0, 2);
}

}  // namespace sassert
