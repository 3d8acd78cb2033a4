// The matcher against the rules of the check language, run by brute force on small programs.
#include <set>

#include "property/programs.hpp"

namespace sassert {
namespace {

using Holders = std::array<int, register_count>;  // what each register holds, or -1

// The latest earlier line that wrote the register, or -1.
int linked_line(const Program& pattern, size_t line, int reg) {
  while (line-- > 0) {
    if (pattern[line].writes() && pattern[line].result == reg) return static_cast<int>(line);
  }
  return -1;
}

bool fits_pasted(const Program& pattern, size_t line, const ProgramStep& step,
                 const std::array<std::set<int>, register_count>& held) {
  const ProgramStep& wanted = pattern[line];
  if (wanted.kind != step.kind) return false;
  for (size_t i = 0; i < wanted.sources.size(); ++i) {
    const int source = linked_line(pattern, line, wanted.sources[i]);
    if (source >= 0 && !held[step.sources[i]].contains(source)) return false;
    if (wanted.sources[i] == wanted.sources[0] && step.sources[i] != step.sources[0]) return false;
  }
  return true;
}

// Walks every path, trying each instruction both as the next line and as part of a gap.
bool has_pasted_path(const Program& program, const Program& pattern, bool adjacent) {
  using Held = std::array<std::set<int>, register_count>;  // the lines whose results each register holds
  using State = std::tuple<int, std::vector<int>, Held>;
  std::set<State> seen;
  std::vector<State> pending(program.size());
  for (int at = 0; State & start : pending) std::get<int>(start) = at++;
  while (!pending.empty()) {
    const State state = pending.back();
    pending.pop_back();
    if (!seen.insert(state).second) continue;
    for (const bool takes : {true, false}) {
      auto [at, taken, held] = state;
      const ProgramStep& step = program[at];
      if (takes ? contains(taken, at) || !fits_pasted(pattern, taken.size(), step, held) : adjacent) continue;
      if (step.writes())
        held[step.result] =
            step.kind == ProgramStep::Kind::move && !step.guarded ? held[step.sources[0]] : std::set<int>();
      if (takes && step.writes()) held[step.result].insert(static_cast<int>(taken.size()));
      if (takes) taken.push_back(at);
      if (taken.size() == pattern.size()) return true;
      for (const int next : successors_of(program, at)) pending.emplace_back(next, taken, held);
    }
  }
  return false;
}

// For each instruction and register, the writers other than moves whose values it can hold there.
std::map<std::pair<int, int>, std::set<int>> reaching_writers(const Program& program) {
  std::map<std::pair<int, int>, std::set<int>> writers;
  std::set<std::pair<int, Holders>> seen;
  for (std::vector<std::pair<int, Holders>> pending = {{0, {-1, -1, -1, -1}}}; !pending.empty();) {
    auto [at, held] = pending.back();
    pending.pop_back();
    if (!seen.emplace(at, held).second) continue;
    for (int reg = 0; reg < register_count; ++reg) {
      if (held[reg] >= 0) writers[{at, reg}].insert(held[reg]);
    }
    const ProgramStep& step = program[at];
    if (step.writes()) held[step.result] = step.kind == ProgramStep::Kind::move ? held[step.sources[0]] : at;
    for (const int next : successors_of(program, at)) pending.emplace_back(next, held);
  }
  return writers;
}

Program draw_pattern() {
  Program pattern(static_cast<size_t>(1 + draw(4)));
  for (ProgramStep& line : pattern) line = draw_step(5);
  return pattern;
}

// Drawn at random, few patterns would match; so this one is cut from a walk through the program.
Program draw_walk(const Program& program, bool with_gaps) {
  Program lines;
  std::set<int> visited;
  for (int at = draw(static_cast<int>(program.size())); visited.insert(at).second && lines.size() < 6;) {
    if (lines.empty() || !with_gaps || draw(2) == 0) lines.push_back(program[at]);
    const std::vector<int> next = successors_of(program, at);
    if (next.empty()) break;
    at = next[draw(static_cast<int>(next.size()))];
  }
  return lines;
}

Names draw_names() {
  Names names;
  while (names.size() < register_count) {
    int name = 2 + draw(12);
    while (contains(names, name)) ++name;
    names.push_back(name);
  }
  return names;
}

TEST(Property, PastedLinksAgreeWithBruteForce) {
  std::map<std::string, int> verdicts;
  for_many_cases(1500, [&] {
    const Program program = draw_program(true);
    Program pattern = draw(2) == 0 ? draw_pattern() : draw_walk(program, true);
    for (ProgramStep& line : pattern) line.guarded = false;
    std::erase_if(pattern, [](const ProgramStep& line) { return line.kind == ProgramStep::Kind::branch; });
    RC_PRE(!pattern.empty());
    const bool adjacent = draw(4) == 0;
    const std::string check = fmt::format("expect {}{{ {} }}", adjacent ? "adjacent " : "", lines_of(pattern));
    RC_LOG() << check << " on " << code_of(program);
    const std::string expected = has_pasted_path(program, pattern, adjacent) ? "pass" : "fail";
    ++verdicts[expected];
    RC_ASSERT(verdict(check, code_of(program)) == expected);
  });
  EXPECT_GT(verdicts["pass"], 300);
  EXPECT_GT(verdicts["fail"], 300);
}

TEST(Property, NamedLinksAgreeWithBruteForce) {
  std::map<std::string, int> verdicts;
  for_many_cases(1500, [&] {
    const Program program = draw_program(false);
    const ProgramStep writer = draw_step(3);
    ProgramStep reader = draw_step(5);
    RC_PRE(!reader.sources.empty() && reader.kind != ProgramStep::Kind::move);
    const int place = draw(static_cast<int>(reader.sources.size()));
    const std::string check =
        fmt::format("expect unordered {{ {}; {} }}", spell(writer, [](int at) { return at < 0 ? "$x" : "_"; }),
                    spell(reader, [&](int at) { return at == place ? "$x" : "_"; }));
    bool is_linked = false;
    for (const auto& [read, writers] : reaching_writers(program)) {
      const auto [at, reg] = read;
      is_linked |= program[at].kind == reader.kind && program[at].sources[place] == reg && writers.size() == 1 &&
                   *writers.begin() != at && program[*writers.begin()].kind == writer.kind;
    }
    RC_LOG() << check << " on " << code_of(program);
    ++verdicts[is_linked ? "pass" : "fail"];
    RC_ASSERT(verdict(check, code_of(program)) == (is_linked ? "pass" : "fail"));
  });
  EXPECT_GT(verdicts["pass"], 50);
}

TEST(Property, AnyRunAlongAPathMatchesItsKernel) {
  for_many_cases(1000, [] {
    const Program program = draw_program(true);
    const std::string run = lines_of(draw_walk(program, false));
    RC_LOG() << run << " on " << code_of(program);
    for (const std::string order : {"", "adjacent", "unordered"})
      RC_ASSERT(verdict(fmt::format("expect {} {{ {} }}", order, run), code_of(program)) == "pass");
  });
}

TEST(Property, RenamingRegistersChangesNoVerdict) {
  for_many_cases(700, [] {
    const Program program = draw_program(true);
    const Program pattern = draw(2) == 0 ? draw_pattern() : draw_walk(program, true);
    const std::string statement = draw_from({"expect", "expect unordered", "expect adjacent", "no sequence"});
    const auto judged = [&](const Names& in_check, const Names& in_code) {
      return verdict(fmt::format("{} {{ {} }}", statement, lines_of(pattern, in_check)), code_of(program, in_code));
    };
    const Names in_check = draw_names();
    RC_ASSERT(judged(in_check, draw_names()) == judged(usual_names, usual_names));
  });
}

TEST(Property, BreakingALinkFailsTheMatch) {
  for_many_cases(500, [] {
    // A chain of distinct opcodes in registers that the code around it leaves alone.
    const std::vector<std::string> chain = {"LDG.E R10, [R22]", "MUFU.RCP R11, R10", "FFMA R12, R11, R11, RZ",
                                            "STG.E [R22], R12"};
    const size_t broken = 1 + static_cast<size_t>(draw(3));
    const std::string source = fmt::format("R{}", 9 + broken);
    const bool overwrites = draw(2) == 0;
    std::string whole;
    std::string damaged;
    for (size_t line = 0; line < chain.size(); ++line) {
      Program filler(static_cast<size_t>(draw(3)));
      for (ProgramStep& step : filler) step = draw_step(5);
      std::string text = chain[line];
      if (line == broken && overwrites)
        text = fmt::format("{}S2R {}, SR_TID.X; {}", draw_from({"", "@P1 "}), source, text);
      if (line == broken && !overwrites) replace_all(text, source, "R13");
      whole += lines_of(filler) + chain[line] + "; ";
      damaged += lines_of(filler) + text + "; ";
    }
    for (const std::string& check :
         {fmt::format("expect {{ {} }}", fmt::join(chain, "; ")),
          std::string("expect { $a = load.global; $b = rcp $a; $c = fma $b, $b; store.global $c }")}) {
      RC_LOG() << check << " on " << damaged;
      RC_ASSERT(verdict(check, whole + "EXIT") == "pass");
      RC_ASSERT(verdict(check, damaged + "EXIT") == "fail");
    }
  });
}

}  // namespace
}  // namespace sassert
