#include "check/predictions.hpp"

#include <charconv>

#include "check/evidence.hpp"
#include "model/words.hpp"

namespace sassert {
namespace {

// Reads a statement from left to right. Whatever is wrong with it, the message shows its form.
class Phrase {
 public:
  Phrase(std::string_view text, std::string_view form) : text_(text), form_(form) {}

  // A plural's last letter may be left out, as in "at 1 warp".
  bool take(std::string_view word) {
    std::string_view rest = trim(text_);
    const std::string_view found = take_while(rest, is_lower);
    if (found != word && std::string(found) + "s" != word) return false;
    text_ = rest;
    return true;
  }

  void require(std::string_view word) {
    if (!take(word)) fail();
  }

  uint64_t count(uint64_t least, uint64_t most, std::string_view noun) {
    text_ = trim(text_);
    const std::optional<uint64_t> number = parse_digits(take_while(text_, is_digit));
    if (!number) fail();
    if (*number < least || *number > most) throw Error(fmt::format("expected {} to {} {}", least, most, noun));
    return *number;
  }

  // The rest: a comparison, a number and `unit`.
  RealBound bound(std::string_view unit) {
    text_ = trim(text_);
    RealBound bound{.comparison = take_comparison(text_)};
    const char* end = text_.data() + text_.size();
    const auto [next, error] = std::from_chars(text_.data(), end, bound.value, std::chars_format::fixed);
    if (error != std::errc() || !is_digit(text_.front()) || trim(std::string_view(next, end)) != unit) fail();
    return bound;
  }

 private:
  [[noreturn]] void fail() const { throw Error(fmt::format("expected the form `{}`", form_)); }

  std::string_view text_;
  std::string_view form_;
};

Judgement compared(double value, RealBound bound, std::string detail, std::vector<Row> rows) {
  const Verdict verdict = compare(value, bound.comparison, bound.value) ? Verdict::passed : Verdict::failed;
  return {.finding = {.verdict = verdict, .detail = std::move(detail), .rows = std::move(rows)}};
}

std::vector<Row> chain_rows(const Function& function, const LoopExplanation& loop) {
  if (!loop.prediction.bottleneck.is_latency()) return {};
  std::vector<InstructionId> chain;
  chain.reserve(loop.prediction.chain.steps.size());
  for (const size_t step : loop.prediction.chain.steps) chain.push_back(loop.iteration.steps[step].id);
  return instruction_rows(function, chain, "chain");
}

}  // namespace

CycleLimit parse_cycle_limit(std::string_view text) {
  Phrase phrase(text, "cycles at 16 warps <= 150");
  phrase.require("at");
  const auto warps = static_cast<unsigned>(phrase.count(1, 64, "warps"));
  phrase.require("warps");
  return {.warps = warps, .bound = phrase.bound("")};
}

OccupancyLimit parse_occupancy_limit(std::string_view text) {
  Phrase phrase(text, "occupancy at 256 threads [with 4096 dynamic bytes] >= 50%");
  phrase.require("at");
  OccupancyLimit limit{.threads = static_cast<unsigned>(phrase.count(1, most_block_threads, "threads"))};
  phrase.require("threads");
  if (phrase.take("with")) {
    limit.dynamic_shared = phrase.count(0, UINT32_MAX, "bytes");
    phrase.require("dynamic");
    phrase.require("bytes");
  }
  limit.bound = phrase.bound("%");
  return limit;
}

Judgement judge(const CycleLimit& limit, const Target& target, LoopId loop) {
  const Explanation explanation =
      explain(target.subject, {.launch = {.warps = limit.warps}, .loop = loop, .advises = false});
  const LoopExplanation& explained = explanation.loops.front();
  if (!explained.has_answer()) return unjudged(explained.iteration.obstacle);
  const double cycles = to_tenths(explained.prediction.pace.cycles);
  std::string detail =
      fmt::format("{} cycles are predicted (bottleneck: {})", cycles, to_string(explained.prediction.bottleneck));
  if (!explanation.is_validated) detail += ", by a model that is not validated on this architecture";
  return compared(cycles, limit.bound, std::move(detail), chain_rows(target.subject.function(), explained));
}

Judgement judge(const OccupancyLimit& limit, const Target& target) {
  const Function& function = target.subject.function();
  const Placement placement = place(function.info, {.block = limit.threads, .dynamic_shared = limit.dynamic_shared});
  if (const std::string doubt = doubt_about_needs(function.info); !doubt.empty()) return unjudged(doubt);
  if (!placement.occupancy) return {.finding = {.verdict = Verdict::failed, .detail = placement.obstacle}};
  if (!limit.dynamic_shared && needs_dynamic_shared(function)) {
    return unjudged(
        fmt::format("it uses dynamic shared memory; say how much, as in `occupancy at {} threads with 4096 "
                    "dynamic bytes`",
                    limit.threads));
  }
  const Occupancy& occupancy = *placement.occupancy;
  std::string detail = "it is " + to_string(occupancy);
  for (const Occupancy& better : placement.improvements) detail += "; " + describe_improvement(occupancy, better);
  // A third is 33.3% in the message, and so it is in the comparison.
  return compared(to_tenths(occupancy.percent()), limit.bound, std::move(detail), {});
}

}  // namespace sassert
