#pragma once

#include <fmt/ranges.h>
#include <rapidcheck.h>

#include "helpers.hpp"

namespace sassert {

inline int draw(int count) { return *rc::gen::resize(100, rc::gen::inRange(0, count)); }

template <class Value>
Value draw_from(std::initializer_list<Value> choices) {
  return std::data(choices)[draw(static_cast<int>(choices.size()))];
}

// The same cases on every run. RapidCheck shrinks one that fails, and prints it.
template <class Property>
void for_many_cases(int cases, const Property& property) {
  rc::detail::TestParams parameters;
  parameters.seed = 1;
  parameters.maxSuccess = cases;
  const rc::detail::TestResult result = rc::detail::checkTestable(property, rc::detail::TestMetadata{}, parameters);
  std::ostringstream report;
  rc::detail::printResultMessage(result, report);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << report.str();
}

// An instruction simple enough to be run by hand.
struct ProgramStep {
  enum class Kind : uint8_t { load, add, multiply, move, store, branch };

  Kind kind = Kind::load;
  bool guarded = false;
  int result = 0;
  std::vector<int> sources;
  int target = 0;

  bool writes() const { return kind != Kind::store && kind != Kind::branch; }
};

using Program = std::vector<ProgramStep>;
using Names = std::vector<int>;

inline constexpr int register_count = 4;
inline const Names usual_names = {2, 3, 4, 5};

inline ProgramStep draw_step(int kinds) {
  ProgramStep step{.kind = static_cast<ProgramStep::Kind>(draw(kinds)), .result = draw(register_count)};
  const bool is_arithmetic = step.kind == ProgramStep::Kind::add || step.kind == ProgramStep::Kind::multiply;
  step.sources.resize(is_arithmetic                                                                   ? 2
                      : step.kind == ProgramStep::Kind::move || step.kind == ProgramStep::Kind::store ? 1
                                                                                                      : 0);
  for (int& source : step.sources) source = draw(register_count);
  return step;
}

// Every branch is conditional, so that all of it can be reached. An EXIT follows the last step.
inline Program draw_program(bool with_guards) {
  Program program(static_cast<size_t>(3 + draw(10)));
  for (ProgramStep& step : program) {
    step = draw_step(6);
    step.guarded = step.kind == ProgramStep::Kind::branch || (with_guards && draw(5) == 0);
    step.target = draw(static_cast<int>(program.size()) + 1);
  }
  return program;
}

inline std::vector<int> successors_of(const Program& program, int at) {
  std::vector<int> next = {at + 1};
  if (program[at].kind == ProgramStep::Kind::branch) next.push_back(program[at].target);
  std::erase(next, static_cast<int>(program.size()));
  return next;
}

// `name` spells the register at each place: -1 for the result, and then the sources.
inline std::string spell(const ProgramStep& step, const std::function<std::string(int place)>& name) {
  const std::string guard = step.guarded ? "@P0 " : "";
  switch (step.kind) {
    case ProgramStep::Kind::load: return fmt::format("{}LDS {}, [R20]", guard, name(-1));
    case ProgramStep::Kind::add: return fmt::format("{}FADD {}, {}, {}", guard, name(-1), name(0), name(1));
    case ProgramStep::Kind::multiply: return fmt::format("{}FMUL {}, {}, {}", guard, name(-1), name(0), name(1));
    case ProgramStep::Kind::move: return fmt::format("{}MOV {}, {}", guard, name(-1), name(0));
    case ProgramStep::Kind::store: return fmt::format("{}STS [R20], {}", guard, name(0));
    case ProgramStep::Kind::branch: break;
  }
  return fmt::format("{}BRA {:#x}", guard, 16 * step.target);
}

inline std::string lines_of(const Program& program, const Names& names = usual_names) {
  std::string text;
  for (const ProgramStep& step : program)
    text += spell(step,
                  [&](int place) { return fmt::format("R{}", names[place < 0 ? step.result : step.sources[place]]); }) +
            "; ";
  return text;
}

inline std::string code_of(const Program& program, const Names& names = usual_names) {
  return lines_of(program, names) + "EXIT";
}

}  // namespace sassert
