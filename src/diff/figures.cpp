#include "diff/figures.hpp"

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "lint/lint.hpp"

namespace sassert {
namespace {

using Topic = Shift::Topic;

std::optional<uint32_t> spills_of(const Function& function) {
  if (!function.info.resources.spills) return std::nullopt;
  return std::ranges::count_if(function.instructions, &Instruction::spill);
}

double weight_in_mix(const Instruction& instruction, const Operation& operation) {
  if (operation.space == Space::constant || operation.action == Action::move) return 4;
  if (operation.space != Space::none || operation.action == Action::copy_async) return 45;
  const bool is_costly = operation.type == types::f64 || operation.action == Action::convert ||
                         (operation.action >= Action::rcp && operation.action != Action::branch) ||
                         lists("WARPGROUP USETMAXREG FCHK", ' ', instruction.opcode);
  return is_costly ? 35 : operation.type && !operation.type.is_integer() ? 25 : 6;
}

}  // namespace

// The share that changed counts most. The amount keeps one instruction of one from outranking fifty of a hundred.
double Shift::impact() const {
  const double amount = std::abs(after - before);
  const double share = amount / std::max(before, after);
  const bool is_count = topic == Topic::mix || topic == Topic::accesses || topic == Topic::spills;
  const bool has_direction = topic != Topic::mix && topic != Topic::accesses && topic != Topic::launch_bounds;
  return weight * std::sqrt(share) * (is_count ? 1 + (std::log2(amount) / 16) : 1) *
         (has_direction && worsening() > 0 ? 1.5 : 1);
}

void compare_resources(const Function& before, const Function& after, const LaunchShape& launch, Shifts& shifts) {
  const auto compare = [&](Topic topic, std::optional<double> old_value, std::optional<double> new_value,
                           double weight) {
    const std::string name(name_of(topic_names, topic));
    if (old_value && new_value) shifts.add({topic, name, *old_value, *new_value, weight});
    if (!old_value || !new_value) shifts.unknown[topic] = "the input does not give the figure";
  };
  const auto occupancy = [&](const Function& function) {
    const std::optional<Occupancy> found = place(function, launch).occupancy;
    return found ? std::optional(found->percent()) : std::nullopt;
  };
  const Resources& a = before.info.resources;
  const Resources& b = after.info.resources;
  compare(Topic::spills, spills_of(before), spills_of(after), 120);
  compare(Topic::occupancy, occupancy(before), occupancy(after), 140);
  compare(Topic::registers, a.registers, b.registers, 55);
  compare(Topic::stack, a.stack, b.stack, 50);
  compare(Topic::shared, a.shared, b.shared, 50);
  compare(Topic::launch_bounds, a.max_threads, b.max_threads, 40);
  if (a.awaits_callees || b.awaits_callees) {
    for (const Topic topic : {Topic::registers, Topic::stack})
      shifts.unknown[topic] = "it has yet to be linked with its callees";
  }
  if (a.awaits_shared || b.awaits_shared)
    shifts.unknown[Topic::shared] = "it has yet to be linked with its shared variables";
}

// Instructions count by operation, so that MOV for IMAD.MOV is no change.
void compare_instructions(const Function& before, const Function& after, Shifts& shifts) {
  struct Tally {
    Shift shift;
    std::set<std::string> mnemonics;
  };
  std::map<std::string, Tally> tallies;
  Shift total{.topic = Topic::instructions, .what = "instructions", .weight = 30};
  for (const auto& [function, side] : {std::pair(&before, &Shift::before), std::pair(&after, &Shift::after)}) {
    for (const Instruction& instruction : function->instructions) {
      if (!instruction.is_effective() || instruction.opcode == "NOP") continue;
      ++(total.*side);
      const Operation operation = classify(instruction);
      std::string mnemonic = instruction.opcode;
      for (const std::string_view modifier : instruction.modifiers.all()) (mnemonic += '.') += modifier;
      const std::string portable = to_string(operation);
      const std::string key = !portable.empty()                   ? portable
                              : instruction.opcode == "WARPGROUP" ? mnemonic
                                                                  : instruction.opcode;
      Tally& tally = tallies[key];
      const bool is_access = operation.space != Space::none && operation.space != Space::constant;
      tally.shift.topic = is_access || operation.action == Action::copy_async ? Topic::accesses : Topic::mix;
      tally.shift.weight = weight_in_mix(instruction, operation);
      ++(tally.shift.*side);
      tally.mnemonics.insert(std::move(mnemonic));
    }
  }
  for (auto& [key, tally] : tallies) {
    // HMUL2 is both mul.f16 and mul.f16x2, and HFMA2 may be a move.
    const bool is_plain =
        tally.mnemonics.size() == 1 && std::ranges::count_if(tallies, [&](const auto& other) {
                                         return other.second.mnemonics.contains(*tally.mnemonics.begin());
                                       }) == 1;
    tally.shift.what = is_plain && key != "mov" ? *tally.mnemonics.begin() : key;
    shifts.add(tally.shift);
  }
  shifts.add(total);
}

void compare_findings(const Function& before, const Function& after, Shifts& shifts) {
  // Spills have a figure of their own.
  std::vector<const Rule*> rules(all_rules().begin(), all_rules().end());
  std::erase(rules, &rules::spill);
  std::map<std::string, Shift> by_name;
  std::map<std::string, Shift> in_loops;
  for (const auto& [function, side] : {std::pair(&before, &Shift::before), std::pair(&after, &Shift::after)}) {
    const LintedFunction linted = lint(*function, rules);
    if (!linted.doubt.empty()) shifts.unknown[Topic::findings] = linted.doubt;
    for (const LintFinding& finding : linted.findings) {
      const bool has_telling_kinds = finding.rule == &rules::debug_call || finding.rule == &rules::slow_math;
      const std::string name = std::string(finding.rule->name) + (has_telling_kinds ? " (" + finding.kind + ")" : "");
      if (finding.severity == Severity::error) in_loops[name].*side += static_cast<double>(finding.count);
      Shift& shift = by_name[name];
      shift.*side += static_cast<double>(finding.count);
      shift.weight = std::max(shift.weight, finding.severity == Severity::error ? 100.0 : 80.0);
    }
  }
  for (const auto& [name, shift] : by_name) {
    shifts.add({Topic::findings, name, shift.before, shift.after, shift.weight});
    if (const Shift& hot = in_loops[name]; shift.worsening() <= 0 && hot.worsening() > 0)
      shifts.add({Topic::findings, name + " in loops", hot.before, hot.after, shift.weight});
  }
}

}  // namespace sassert
