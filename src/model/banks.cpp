#include "model/banks.hpp"

namespace sassert {
namespace {

void add_registers(BankCounts& counts, Register reg) {
  for (uint32_t part = 0; part < reg.count; ++part) ++counts[(reg.index + part) % 2];
}

bool is_general(Register reg) { return reg.file == Register::File::general && !reg.is_fixed(); }

}  // namespace

void count_bank_accesses(const Function& function, std::span<Step> steps) {
  // ptxas marks an operand .reuse only if the register's next reader takes it in the same position.
  struct Cached {
    Register reg;
    size_t since = 0;
  };
  std::vector<Cached> cache;
  std::array<size_t, Register::slots_per_file> written_by{};  // a position plus one
  for (size_t position = 0; position < steps.size(); ++position) {
    Step& step = steps[position];
    const Instruction& instruction = function.instructions[step.id];
    if (instruction.never_runs()) continue;
    std::vector<Register> read;
    size_t latest = 0;
    for (const Operand& operand : instruction.operands) {
      if (!is_general(operand.reg)) continue;
      if (operand.role == Operand::Role::written) add_registers(step.writes, operand.reg);
      // One read serves every operand that names the register.
      if (operand.role != Operand::Role::read || contains(read, operand.reg)) continue;
      read.push_back(operand.reg);
      for_each_slot(operand.reg, [&](Slot slot) { latest = std::max(latest, written_by[slot]); });
      add_registers(step.reads, operand.reg);
      const auto cached = std::ranges::find(cache, operand.reg, &Cached::reg);
      if (cached == cache.end() || !step.has_fixed_latency()) {
        add_registers(step.reads_with_reuse, operand.reg);
      } else {
        step.reuse_span = std::max(step.reuse_span, static_cast<uint8_t>(position - cached->since));
        cache.erase(cached);
      }
    }
    if (latest > 0 && position + 1 - latest <= Step::furthest_producer)
      step.producer = static_cast<uint8_t>(position + 1 - latest);
    constexpr size_t longest_reuse = 16;
    std::erase_if(cache, [&](const Cached& cached) { return position - cached.since >= longest_reuse; });
    for (const Operand& operand : instruction.operands) {
      if (operand.role == Operand::Role::written && is_general(operand.reg))
        for_each_slot(operand.reg, [&](Slot slot) { written_by[slot] = position + 1; });
      if (operand.reused && is_general(operand.reg)) cache.push_back({.reg = operand.reg, .since = position});
    }
  }
}

}  // namespace sassert
