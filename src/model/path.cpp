#include "model/path.hpp"

#include <set>
#include <unordered_map>

namespace sassert {
namespace {

using Why = Path::Choice::Why;

// As in $__internal_0_$__cuda_sm3x_div_rn_noftz_f32_slowpath. They handle denormals, infinities and huge angles.
bool is_slow_path(std::string_view routine) {
  const auto has = [&](std::string_view part) { return routine.find(part) != std::string_view::npos; };
  return (has("__cuda_sm") || has("__internal")) && (has("slowpath") || has("mediumpath") || has("div_rn_f64_full"));
}

// Some routines keep their slow path inline, behind a test of |x| against one of these: sinf, cosf and tanf for huge
// angles, and exp for the high word of a double whose result leaves the normal range.
constexpr std::array range_limits{105'615.0F, 4.1917929649353027344F};

// How good the rest of a way is. Ways compare by `detours` first, and then by length.
struct Way {
  unsigned detours = 0;  // into slow paths
  size_t length = 0;
  BlockId next = no_id;
  bool exists = false;

  bool is_better_than(const Way& other) const {
    return exists && (!other.exists || std::pair(other.detours, length) > std::pair(detours, other.length));
  }
};

class PathChooser {
 public:
  PathChooser(const Analysis& analysis, const Assumptions& assumptions)
      : analysis_(analysis),
        function_(analysis.function()),
        graph_(analysis.graph()),
        loops_(analysis.loops()),
        assumptions_(assumptions) {}

  Path choose(LoopId loop) {
    if (!graph_.doubt().empty()) return {.obstacle = graph_.doubt()};
    follow(loop, loops_.all()[loop].header);
    if (!path_.obstacle.empty()) return {.obstacle = path_.obstacle, .needs_trips = path_.needs_trips};
    sort_unique(path_.inner_loops);
    return std::move(path_);
  }

 private:
  // A way ends at its loop's header or, with no loop, at a return.
  using Ways = std::unordered_map<BlockId, Way>;

  bool is_inside(BlockId block, LoopId loop) const {
    LoopId around = loops_.loop_of(block);
    while (around != loop && around != no_id) around = loops_.all()[around].parent;
    return around == loop;
  }

  LoopId loop_headed_by(BlockId block) const {
    const LoopId loop = loops_.loop_of(block);
    return loop != no_id && loops_.all()[loop].header == block ? loop : no_id;
  }

  bool is_back_edge(BlockId from, BlockId to) const {
    return loop_headed_by(to) != no_id && is_inside(from, loop_headed_by(to));
  }

  bool is_jump(BlockId from, BlockId to) const { return graph_.block(to).begin != graph_.block(from).end; }

  bool leads_out_of_range(BlockId from, BlockId to) const {
    const InstructionId branch = graph_.block(from).last();
    const std::optional<Guard>& guard = analysis_.instruction(branch).guard;
    if (!guard || !has_range_tests()) return false;
    const ValueId condition = analysis_.def_use().guard(branch);
    const InstructionId writer = condition == no_id ? no_id : analysis_.def_use().value(condition).writer;
    return writer != no_id && is_range_test(analysis_.instruction(writer)) && is_jump(from, to) != guard->inverted;
  }

  static bool is_range_test(const Instruction& test) {
    return test.opcode == "FSETP" && (test.modifiers.has("GE") || test.modifiers.has("GEU")) &&
           test.operands.size() > 3 && test.operands[2].absolute &&
           contains(range_limits, static_cast<float>(test.operands[3].real));
  }

  // Most functions have none, and so need no def-use links.
  bool has_range_tests() const {
    if (!has_range_tests_) has_range_tests_ = std::ranges::any_of(function_.instructions, is_range_test);
    return has_range_tests_.value_or(false);
  }

  bool leads_to_divergence(BlockId from, BlockId to) const {
    const Instruction& branch = analysis_.instruction(graph_.block(from).last());
    return branch.flow() == Flow::jump && branch.modifiers.has(is_jump(from, to) ? "DIV" : "CONV");
  }

  bool calls_slow_path(const Block& block) const {
    if (block.callee == no_id) return false;
    const uint32_t offset = analysis_.instruction(graph_.block(graph_.routines()[block.callee].entry).begin).offset;
    const auto named = function_.subroutines.find(offset);
    const Function::Appended* appended = function_.appended_at(offset);
    return (named != function_.subroutines.end() && is_slow_path(named->second)) ||
           (appended != nullptr && is_slow_path(appended->name));
  }

  bool skips_call(const Block& block) const {
    return calls_slow_path(block) && analysis_.instruction(block.last()).is_guarded();
  }

  std::optional<bool> asked(const Block& block) const {
    const auto found = assumptions_.branches.find(analysis_.instruction(block.last()).offset);
    const bool applies = found != assumptions_.branches.end() && block.successors.size() == 2;
    return applies ? std::optional(found->second) : std::nullopt;
  }

  // The rest of the way from the end of `from`, if it goes on to `to`.
  Way by_edge(LoopId loop, const Ways& ways, BlockId from, BlockId to) const {
    const bool closes = loop != no_id && to == loops_.all()[loop].header;
    const auto onward = ways.find(to);
    if (!closes && (onward == ways.end() || is_back_edge(from, to))) return {};
    Way way = closes ? Way{.exists = true} : onward->second;
    way.next = to;
    if (graph_.block(from).successors.size() > 1 && (leads_to_divergence(from, to) || leads_out_of_range(from, to)))
      ++way.detours;
    return way;
  }

  Way best_from(LoopId loop, const Ways& ways, BlockId id) {
    const Block& block = graph_.block(id);
    Way best{.exists = loop == no_id && analysis_.instruction(block.last()).flow() == Flow::ret};
    for (const BlockId to : block.successors) {
      if (asked(block).value_or(is_jump(id, to)) != is_jump(id, to)) continue;
      if (const Way way = by_edge(loop, ways, id, to); way.is_better_than(best)) best = way;
    }
    best.length += block.end - block.begin;
    if (calls_slow_path(block)) {
      best.detours += skips_call(block) ? 0 : 1;
    } else if (block.callee != no_id) {
      const BlockId entry = graph_.routines()[block.callee].entry;
      const Ways& of_callee = ways_from(no_id, entry);
      best.length += of_callee.contains(entry) ? of_callee.at(entry).length : 0;
    }
    // What cannot be counted must not look short, or the answer would quietly go round it.
    const LoopId inner = loop_headed_by(id);
    if (block.calls_elsewhere || (inner != no_id && inner != loop)) best.length += longest_iteration;
    return best;
  }

  // Without its back edges the graph has no cycles, so each block is done after its successors.
  const Ways& ways_from(LoopId loop, BlockId start) {
    const auto [place, is_new] = ways_.try_emplace({loop, start});
    Ways& ways = place->second;
    std::set<BlockId> seen{start};
    std::vector<std::pair<BlockId, size_t>> stack(is_new ? 1 : 0, {start, 0});
    while (!stack.empty()) {
      const auto [id, done] = stack.back();
      const std::vector<BlockId>& successors = graph_.block(id).successors;
      if (done == successors.size()) {
        const Way best = best_from(loop, ways, id);
        ways[id] = best;
        stack.pop_back();
        continue;
      }
      ++stack.back().second;
      const BlockId to = successors[done];
      if (is_inside(to, loop) && !is_back_edge(id, to) && seen.insert(to).second) stack.emplace_back(to, 0);
    }
    return ways;
  }

  void note_choice(LoopId loop, const Ways& ways, BlockId id, BlockId chosen) {
    const Block& block = graph_.block(id);
    for (const BlockId other : block.successors) {
      const Way way = by_edge(loop, ways, id, other);
      if (other == chosen || (!way.exists && !asked(block)) || !noted_.insert(id).second) continue;
      const Why why = asked(block)                                            ? Why::asked
                      : leads_to_divergence(id, other)                        ? Why::converged
                      : way.detours > by_edge(loop, ways, id, chosen).detours ? Why::slow_path
                                                                              : Why::longer;
      path_.choices.push_back({.branch = block.last(), .is_taken = is_jump(id, chosen), .why = why});
    }
  }

  void obstruct(std::string why) {
    if (path_.obstacle.empty()) path_.obstacle = std::move(why);
  }

  // The last trip is the one on which the path leaves the loop.
  void add_trips(LoopId inner, BlockId header) {
    const InstructionId first = graph_.block(header).begin;
    if (assumptions_.inner_trips == 0) {
      path_.needs_trips = true;
      return obstruct(fmt::format("it holds the loop at {:04x}, and the binary does not say how often that runs",
                                  analysis_.instruction(first).offset));
    }
    path_.inner_loops.push_back(first);
    for (unsigned trip = 1; trip < assumptions_.inner_trips && path_.obstacle.empty(); ++trip) follow(inner, header);
  }

  void add_call(const Block& block) {
    const uint32_t offset = analysis_.instruction(block.last()).offset;
    if (block.calls_elsewhere)
      return obstruct(fmt::format("the call at {:04x} goes through a pointer, or to code that is not here", offset));
    if (skips_call(block) && noted_.insert(graph_.block_of(block.begin)).second)
      path_.choices.push_back({.branch = block.last(), .why = Why::slow_path});
    if (block.callee == no_id || skips_call(block)) return;
    if (!callers_.insert(block.callee).second) return obstruct(fmt::format("the call at {:04x} is recursive", offset));
    follow(no_id, graph_.routines()[block.callee].entry);
    callers_.erase(block.callee);
  }

  void follow(LoopId loop, BlockId start) {
    const Ways& ways = ways_from(loop, start);
    if (!ways.at(start).exists) {
      return obstruct(loop == no_id ? "it calls a routine that does not return"
                                    : "no path that the chosen branches allow comes back to its start");
    }
    for (BlockId id = start; id != no_id && path_.obstacle.empty();) {
      const Block& block = graph_.block(id);
      if (const LoopId inner = loop_headed_by(id); inner != no_id && inner != loop) add_trips(inner, id);
      for (InstructionId instruction = block.begin; instruction < block.end; ++instruction)
        path_.instructions.push_back(instruction);
      if (path_.instructions.size() > longest_iteration)
        return obstruct(fmt::format("one iteration is over the limit of {} instructions", longest_iteration));
      add_call(block);
      const BlockId next = ways.at(id).next;
      if (next != no_id) note_choice(loop, ways, id, next);
      id = loop != no_id && next == start ? no_id : next;
    }
  }

  const Analysis& analysis_;
  const Function& function_;
  const Graph& graph_;
  const Loops& loops_;
  const Assumptions& assumptions_;
  mutable std::optional<bool> has_range_tests_;
  std::map<std::pair<LoopId, BlockId>, Ways> ways_;
  std::set<BlockId> noted_;
  std::set<RoutineId> callers_;
  Path path_;
};

}  // namespace

Path choose_path(const Analysis& analysis, LoopId loop, const Assumptions& assumptions) {
  return PathChooser(analysis, assumptions).choose(loop);
}

}  // namespace sassert
