#include <ranges>

#include "lint/halves.hpp"
#include "lint/rule.hpp"

namespace sassert {
namespace {

// The arithmetic that makes the new value from the old, through the moves and permutations that place it.
std::optional<InstructionId> update_of(Suspect& suspect, InstructionId reader, const Operand& operand, LoopId loop,
                                       int steps) {
  const std::optional<InstructionId> writer = suspect.writer(reader, operand);
  if (!writer || !suspect.is_in(suspect.graph().block_of(*writer), loop) || *writer >= reader) return std::nullopt;
  const Operation& operation = suspect.operation(*writer);
  if (operation.action != Action::other && operation.action != Action::convert) return writer;
  // A double's maximum is a comparison and two selections.
  for (const Operand& source : suspect.instruction(*writer).operands | std::views::reverse) {
    if (source.role != Operand::Role::read || steps == 0) continue;
    if (const auto update = update_of(suspect, *writer, source, loop, steps - 1)) return update;
  }
  return std::nullopt;
}

// Whether the update computes further with the old value, as a saturating sum does, and so is no plain atomic.
bool is_compound(Suspect& suspect, InstructionId update, InstructionId swap, LoopId loop) {
  if (suspect.instruction(swap).modifiers.has("CAST")) return false;
  if (suspect.instruction(update).opcode == "VIADDMNMX") return true;
  const Origin old{.value =
                       suspect.def_use().writes(swap).empty() ? no_id : suspect.def_use().writes(swap).back().value};
  return std::ranges::any_of(suspect.sources(update), [&](const Operand* source) {
    const std::optional<InstructionId> earlier = update_of(suspect, update, *source, loop, 1);
    if (!earlier || suspect.operation(*earlier).action == Action::load ||
        suspect.operation(*earlier).action == Action::move)
      return false;
    const Origin result{.value = suspect.def_use().writes(*earlier).front().value};
    return suspect.links().is_derived(old, result, suspect.budget());
  });
}

// A loop that adds to one half of a word also masks and shifts, but computes nothing else with floats.
std::optional<InstructionId> lone_sum_of_halves(Suspect& suspect, InstructionId swap) {
  std::vector<InstructionId> arithmetic;
  const Block& block = suspect.graph().block(suspect.graph().block_of(swap));
  for (InstructionId id = block.begin; id < swap; ++id) {
    suspect.budget().spend(1);
    const Operation& operation = suspect.operation(id);
    if (operation.action >= Action::add && operation.action <= Action::tanh && operation.type &&
        !operation.type.is_integer() && operation.action != Action::convert && operation.action != Action::move) {
      arithmetic.push_back(id);
    }
  }
  if (arithmetic.size() != 1) return std::nullopt;
  const Operation& sum = suspect.operation(arithmetic.front());
  return sum.action == Action::add && is_half(sum.type) && sum.type.lanes == 1 ? std::optional(arithmetic.front())
                                                                               : std::nullopt;
}

// Empty if nothing native comes near.
std::string native_form(const Operation& swap, const Operation& update) {
  const bool is_float = !update.type.is_integer();
  const bool orders = update.action == Action::min || update.action == Action::max;
  if (update.action != Action::add && update.action != Action::logic && !orders) return {};
  if (orders && is_float) return "apply atomicMax or atomicMin to the bits as an integer, with care for the sign";
  if (swap.space == Space::shared && is_float)
    return "only 32-bit integer atomics are native in shared memory: add up within the warp first, or use fixed point";
  if (swap.space == Space::shared && swap.bits > 32)
    return "use a 32-bit integer, whose atomics are native in shared memory";
  if (update.type.bits == 16) return "add pairs with atomicAdd on __half2, or add up in a float";
  return update.action == Action::logic ? "use atomicAnd, atomicOr or atomicXor"
         : orders                       ? "use atomicMin or atomicMax"
                                        : "use atomicAdd";
}

// It belongs to a generic atomic, which has a rule of its own.
bool is_fallback(Suspect& suspect, InstructionId swap) {
  return suspect.operation(swap).space != Space::global &&
         std::ranges::any_of(suspect.authored(Action::atomic), [&](InstructionId id) {
           return suspect.instruction(id).opcode == "ATOM" && suspect.operation(id).atomic != AtomicAction::cas;
         });
}

void find_cas_loop(Suspect& suspect, Sightings& sightings) {
  if (suspect.authored(Action::atomic).empty()) return;
  for (const auto& [swap, idiom] : suspect.idioms(Action::cas_loop)) {
    const LoopId loop = suspect.loop_at(swap);
    if (loop == no_id || !suspect.is_authored(swap) || suspect.sources(swap).empty() || is_fallback(suspect, swap))
      continue;
    std::optional<InstructionId> update = update_of(suspect, swap, *suspect.sources(swap).back(), loop, 3);
    if (!update || is_compound(suspect, *update, swap, loop)) update = lone_sum_of_halves(suspect, swap);
    if (!update) continue;
    const Operation& access = suspect.operation(swap);
    Operation operation = suspect.operation(*update);
    const std::string cure = native_form(access, operation);
    if (cure.empty()) continue;
    if (operation.type.is_integer())
      operation.type = {.family = Type::Family::bits, .bits = static_cast<uint8_t>(access.bits)};
    // A swap of 32 bits that changes one half.
    if (access.space != Space::shared) operation.type.lanes = 1;
    const bool is_compilers = suspect.instruction(swap).modifiers.has("CAST");
    sightings.push_back({.instructions = {swap, *update},
                         .kind = fmt::format("{}.{}", name_of(space_names, access.space), to_string(operation)),
                         .what = fmt::format("an atomic {} on {} memory is a compare-and-swap loop",
                                             to_string(operation), name_of(space_names, access.space)),
                         .cause = is_compilers
                                      ? "the hardware lacks this atomic, and threads that collide go round again"
                                      : "it is written with atomicCAS, or for a type that has no atomic; threads that "
                                        "collide go round again",
                         .cure = cure,
                         .severity = suspect.severity_at(swap, loop)});
  }
}

}  // namespace

const Rule rules::cas_loop{
    .name = "cas-loop", .summary = "A compare-and-swap loop does what a native atomic can", .find = find_cas_loop};

}  // namespace sassert
