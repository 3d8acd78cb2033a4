#include "lint/rule.hpp"

namespace sassert {
namespace {

// WARPGROUP.DEPBAR.LE gsb0, 0x0
bool waits_for_all(const Instruction& instruction) {
  return instruction.opcode == "WARPGROUP" && instruction.modifiers.has("DEPBAR") && !instruction.operands.empty() &&
         instruction.operands.back().value == 0;
}

// A wait is needed where something other than a wgmma reads the result.
void find_serialised_wgmma(Suspect& suspect, Sightings& sightings) {
  const std::span<const InstructionId> products = suspect.authored(Action::wgmma);
  for (size_t next = 1; next < products.size(); ++next) {
    const InstructionId first = products[next - 1];
    const InstructionId second = products[next];
    if (suspect.graph().block_of(first) != suspect.graph().block_of(second)) continue;
    InstructionId wait = first;
    while (wait < second && !waits_for_all(suspect.instruction(wait))) ++wait;
    const auto needs_wait = [&](InstructionId reader) {
      return reader > first && reader < second && suspect.operation(reader).action != Action::move;
    };
    if (wait == second || std::ranges::any_of(suspect.readers(first), needs_wait)) continue;
    const bool calls = !suspect.authored(Action::call).empty();
    sightings.push_back(
        {.instructions = {wait, first, second},
         .kind = "wait",
         .what = "a wgmma is waited for before the next one starts, though nothing reads its result",
         .cause = calls ? "ptxas serialises wgmma in a function that has a call, such as an assert's (C7510)"
                        : "ptxas serialised them, as it says with a message from C7510 on, or the source waits",
         .cure = calls ? "remove the call, or inline it"
                       : "leave the accumulators alone from wgmma.fence to wgmma.wait_group, and wait once"});
  }
}

}  // namespace

const Rule rules::serialised_wgmma{.name = "serialised-wgmma",
                                   .summary = "Each wgmma is waited for before the next one starts",
                                   .find = find_serialised_wgmma};

}  // namespace sassert
