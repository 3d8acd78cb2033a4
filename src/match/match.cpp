#include "match/match.hpp"

namespace sassert {
namespace {

std::string describe_doubt(const Subject& subject, InstructionId id) {
  const Instruction& instruction = subject.instruction(id);
  if (instruction.facts == nullptr) {
    return fmt::format("{} at {:04x} is unknown to sassert and could change the answer", instruction.opcode,
                       instruction.offset);
  }
  return fmt::format(
      "the input does not say whether the {} at {:04x} is a spill (a binary from ptxas 12.6 or later does); "
      "test load.local and store.local instead",
      instruction.opcode, instruction.offset);
}

const Instruction* first_unknown(const Subject& subject) {
  const auto& instructions = subject.function().instructions;
  const auto found =
      std::ranges::find_if(instructions, [](const Instruction& i) { return i.facts == nullptr && i.is_effective(); });
  return found == instructions.end() ? nullptr : &*found;
}

// What stands in the way before any search: the links and paths that it would rely on are not known.
std::string obstacle(const Pattern& pattern, const Subject& subject, const Region& region) {
  if (pattern.lines.size() == 1 && !pattern.has_gap()) return {};
  for (const Line& line : pattern.lines) {
    for (const Form& form : line.forms) {
      bool names_registers = false;
      for_each_register(form, [&](Register reg, bool) {
        names_registers |= reg.holds_value() || (reg.file == Register::File::placeholder &&
                                                 pattern.placeholders[reg.index].kind != Placeholder::Kind::anything);
      });
      if (names_registers && !form.selector && form.shape.facts == nullptr) {
        return fmt::format(
            "sassert does not know which operands {} writes, so it cannot link them; write _ for its registers",
            form.shape.opcode);
      }
    }
  }
  const bool needs_flow = pattern.order != Order::unordered || !pattern.variables.empty();
  return needs_flow && (region.kind() != Region::Kind::block || !pattern.variables.empty()) ? subject.graph().doubt()
                                                                                            : "";
}

// Why the instructions that sassert cannot read might hold a match that the certain search did not count.
std::string remaining_doubt(Query query, size_t found) {
  for (const Line& line : query.pattern.lines) {
    for (const InstructionId id : query.region.instructions()) {
      if (might_fit(line, query.subject, id)) return describe_doubt(query.subject, id);
    }
  }
  const Instruction* unknown = first_unknown(query.subject);
  if (!query.pattern.has_gap() && (unknown == nullptr || query.pattern.variables.empty())) return {};
  query.doubt = Doubt::keeps_links;
  if (found == 0 ? !search(query) : search_all(query).size() == found) return {};
  if (unknown != nullptr)
    return describe_doubt(query.subject,
                          static_cast<InstructionId>(unknown - query.subject.function().instructions.data()));
  const std::string missing = missing_code(query.subject, query.region);
  return missing.empty() ? "the input does not say which local accesses are spills" : missing;
}

Outcome run(const Pattern& pattern, const Subject& subject, const Region& region, bool all) {
  Outcome outcome{.doubt = obstacle(pattern, subject, region)};
  if (!outcome.doubt.empty()) return outcome;
  const Query query{
      .pattern = pattern, .subject = subject, .region = region, .order = pattern.order, .lines = pattern.lines.size()};
  try {
    if (all) {
      outcome.matches = search_all(query);
    } else if (auto found = search(query)) {
      outcome.matches.push_back(std::move(*found));
      return outcome;
    }
    outcome.doubt = remaining_doubt(query, outcome.matches.size());
  } catch (const Budget::Spent&) {
    outcome.doubt = "the search budget is spent; link the lines with names, or narrow the search with `in some block`";
  }
  return outcome;
}

}  // namespace

Outcome match(const Pattern& pattern, const Subject& subject, const Region& region) {
  return run(pattern, subject, region, false);
}

Outcome match_all(const Pattern& pattern, const Subject& subject, const Region& region) {
  if (pattern.lines.size() > 1 || pattern.has_gap()) return run(pattern, subject, region, true);
  const Census census = take_census(pattern, subject, region);
  Outcome outcome{.doubt = census.possible.empty() ? "" : describe_doubt(subject, census.possible.front())};
  for (const InstructionId id : census.certain) outcome.matches.push_back({id});
  return outcome;
}

bool could_concern(const Pattern& pattern, const Instruction& instruction) {
  if (pattern.lines.size() > 1 || pattern.has_gap() || !pattern.variables.empty()) return true;
  return std::ranges::any_of(pattern.lines.front().forms, [&](const Form& form) {
    return form.selector ? could_select(*form.selector, *instruction.facts) : form.shape.facts == instruction.facts;
  });
}

Census take_census(const Pattern& pattern, const Subject& subject, const Region& region) {
  Census census;
  Budget budget(UINT64_MAX);
  Candidates candidates({.pattern = pattern, .subject = subject, .region = region}, budget);
  const Line& line = pattern.lines.front();
  for (const InstructionId id : region.instructions()) {
    if (!subject.instruction(id).is_effective()) continue;
    if (!candidates.make(line, 0, id).empty()) {
      census.certain.push_back(id);
    } else if (might_fit(line, subject, id)) {
      census.possible.push_back(id);
    }
  }
  return census;
}

bool fits_second_line(const Pattern& pair, const Subject& subject, InstructionId id) {
  Budget budget(UINT64_MAX);
  const Region region;
  Candidates candidates({.pattern = pair, .subject = subject, .region = region}, budget);
  const std::vector<Candidate> seconds = candidates.make(pair.lines[1], 1, id);
  return std::ranges::any_of(candidates.make(pair.lines[0], 0, id), [&](const Candidate& first) {
    return std::ranges::any_of(seconds, [&](const Candidate& second) {
      const Assignment both = {&first, &second};
      return candidates.needs_are_met(first, both) && candidates.needs_are_met(second, both);
    });
  });
}

std::string doubt_about(const Census& census, const Subject& subject, const Region& region) {
  return census.possible.empty() ? missing_code(subject, region) : describe_doubt(subject, census.possible.front());
}

std::string missing_code(const Subject& subject, const Region& region) {
  const Function& function = subject.function();
  for (const auto& [offset, callee] : function.unresolved_calls) {
    if (const auto id = function.instruction_at(offset);
        id && region.kind() != Region::Kind::block && region.contains(*id)) {
      return fmt::format(
          "it calls {}, whose code is not in the input and could change the answer; pass the linked binary", callee);
    }
  }
  return function.incomplete;
}

}  // namespace sassert
