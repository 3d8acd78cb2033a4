#include "lint/divisions.hpp"
#include "lint/rule.hpp"

namespace sassert {
namespace {

void find_float_division(Suspect& suspect, Sightings& sightings) {
  constexpr std::string_view cause = "rounding it correctly takes refinements, and a call for extreme values";
  constexpr std::string_view approximate =
      "use __fdividef with -ftz=true, or --use_fast_math, if 2 ulp of error will do";
  for (const auto& [id, type, divisor, is_reciprocal] : divisions_of(suspect)) {
    if (!type || type.is_integer()) continue;
    const bool is_fixed = divisor < Divisor::varying;
    const bool is_hot = suspect.severity_at(id) == Severity::error;
    // Doubles have no quicker division.
    if (!is_fixed && type == types::f64) continue;
    if (is_reciprocal || (type == types::f32 && suspect.instruction(id).opcode != "FCHK")) {
      // One reciprocal, ahead of the loop that multiplies by it, is what the cure leaves.
      const LoopId loop = suspect.loop_at(id);
      if (type != types::f32 || loop == no_id || !suspect.loops().all()[loop].children.empty()) continue;
      sightings.push_back({.instructions = {id},
                           .kind = "reciprocal",
                           .what = "an exact float reciprocal",
                           .cause = std::string(cause),
                           .cure = std::string(approximate),
                           .cost = 3});
      continue;
    }
    const size_t instructions = type == types::f64 ? 25 : 10;
    sightings.push_back(
        {.instructions = {id},
         .kind = to_string(type),
         .what =
             fmt::format("an exact {} division{}", type == types::f64 ? "double" : "float", divisor_in_words(divisor)),
         .cause = std::string(cause),
         .cure = std::string(is_fixed ? "multiply by the reciprocal, which may differ in the last bit" : approximate),
         .cost = is_fixed && is_hot ? 0 : instructions});
  }
}

}  // namespace

const Rule rules::float_division{.name = "float-division",
                                 .summary = "An exact floating-point division where a multiplication might do",
                                 .find = find_float_division};

}  // namespace sassert
