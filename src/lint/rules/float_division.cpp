#include "lint/divisions.hpp"
#include "lint/rule.hpp"

namespace sassert {
namespace {

void find_float_division(Suspect& suspect, Sightings& sightings) {
  for (const auto& [id, type, divisor, is_reciprocal] : divisions_of(suspect)) {
    if (!type || type.is_integer()) continue;
    const bool is_fixed = divisor < Divisor::varying;
    // Doubles have no quicker division, and one reciprocal is what the cure leaves.
    if (!is_fixed && type == types::f64) continue;
    const bool only_inverts = is_reciprocal || (type == types::f32 && suspect.instruction(id).opcode != "FCHK");
    if (only_inverts && suspect.severity_at(id) != Severity::error) continue;
    sightings.push_back({.instructions = {id},
                         .kind = to_string(type),
                         .what = fmt::format("an exact {} division{}", type == types::f64 ? "double" : "float",
                                             divisor_in_words(divisor)),
                         .cause = "rounding it correctly takes a reciprocal, refinements and a call for extreme values",
                         .cure = is_fixed ? "multiply by the reciprocal, which may differ in the last bit"
                                          : "use __fdividef or --use_fast_math, if an error of 2 ulp will do",
                         .cost = is_fixed && suspect.severity_at(id) == Severity::error ? 0U
                                 : type == types::f64                                   ? 25U
                                                                                        : 10U});
  }
}

}  // namespace

const Rule rules::float_division{.name = "float-division",
                                 .summary = "An exact floating-point division where a multiplication might do",
                                 .find = find_float_division};

}  // namespace sassert
