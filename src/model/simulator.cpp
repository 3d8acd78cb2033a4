// One SM, cycle by cycle. The cycles in which a scheduler can issue nothing are skipped.
#include "model/simulator.hpp"

#include <bit>

#include "model/pipes.hpp"
#include "model/ports.hpp"
#include "model/queues.hpp"

namespace sassert {
namespace {

constexpr Cycle never = INT64_MAX / 2;

struct Warp {
  unsigned number = 0;
  unsigned iterations_left = 0;
  const Step* next = nullptr;
  Cycle ready = 0;  // by its stall count, and by the scoreboards that its next instruction waits for
  Cycle barrier_release = 0;
  Cycle last_issue = -1;
  Cycle copies_done = 0;
  History<Step::furthest_producer> issues;
  std::array<History<16>, Schedule::scoreboards> scoreboards;  // when each of their instructions is done
};

struct Scheduler {
  Scheduler(const SmTiming& timing, size_t own_number) : number(own_number), pipes(timing), ports(timing) {}

  size_t number;
  Cycle now = 0;
  std::vector<Warp> warps;
  size_t current = 0;
  unsigned run = 0;  // instructions in a row from the current warp
  bool has_yielded = false;
  Cycle port_stalls = 0;
  Pipes pipes;
  Ports ports;
};

// With nothing shared, the first scheduler has the most warps and decides alone.
unsigned schedulers_that_matter(const Iteration& iteration, Residents residents) {
  const bool shares = std::ranges::any_of(iteration.steps, serves_whole_sm, &Step::resource);
  return shares ? std::min(schedulers_per_sm, residents.warps) : 1;
}

class Simulator {
 public:
  Simulator(const Iteration& iteration, const SmTiming& timing, Residents residents, unsigned iterations)
      : steps_(iteration.steps), timing_(timing), residents_(residents), queues_(timing), arrivals_(residents.warps) {
    const unsigned count = schedulers_that_matter(iteration, residents);
    schedulers_.reserve(count);
    for (unsigned first = 0; first < count; ++first) {
      Scheduler& scheduler = schedulers_.emplace_back(timing, first);
      for (unsigned number = first; number < residents.warps; number += schedulers_per_sm)
        scheduler.warps.push_back({.number = number, .iterations_left = iterations, .next = steps_.data()});
    }
  }

  // Until the last warp is done.
  Pace run(std::vector<Issue>* issues = nullptr) {
    issues_ = issues;
    for (;;) {
      Scheduler& first = *std::ranges::min_element(schedulers_, {}, &Scheduler::now);
      if (first.now >= never) break;
      advance(first);
    }
    return {.cycles = static_cast<double>(end_), .port_stalls = static_cast<double>(schedulers_.front().port_stalls)};
  }

 private:
  Cycle earliest(const Scheduler& scheduler, const Warp& warp) const {
    const Step& step = *warp.next;
    const Cycle ready = step.passes_barrier() ? warp.ready : std::max(warp.ready, warp.barrier_release);
    if (step.has_fixed_latency()) return std::max(ready, scheduler.pipes.earliest(step));
    return step.is_queued() ? std::max(ready, queues_.earliest(scheduler.number, step)) : ready;
  }

  // A scheduler stays on its warp while that can issue and does not yield. Then it takes the one that has waited
  // longest, but forgets the waits every few dozen cycles, and among equals takes the youngest.
  void advance(Scheduler& scheduler) {
    if (!scheduler.has_yielded && earliest(scheduler, scheduler.warps[scheduler.current]) <= scheduler.now)
      return issue(scheduler, scheduler.warps[scheduler.current]);
    const Cycle remembered = scheduler.now - scheduler.now % timing_.scheduling_memory;
    std::pair best(never, never);
    size_t chosen = 0;
    for (size_t index = 0; index < scheduler.warps.size(); ++index) {
      const Warp& warp = scheduler.warps[index];
      if (warp.ready > best.first) continue;
      const std::pair rank(std::max(earliest(scheduler, warp), scheduler.now), std::max(warp.last_issue, remembered - 1));
      if (rank > best) continue;
      best = rank;
      chosen = index;
    }
    scheduler.has_yielded = false;
    if (best.first > scheduler.now) {
      scheduler.now = best.first;
      return;
    }
    if (chosen != scheduler.current) scheduler.run = 0;
    scheduler.current = chosen;
    issue(scheduler, scheduler.warps[chosen]);
  }

  void issue(Scheduler& scheduler, Warp& warp) {
    const Step& step = *warp.next;
    if (issues_ != nullptr && scheduler.number == 0)
      issues_->push_back({.cycle = scheduler.now, .warp = warp.number, .step = static_cast<size_t>(&step - steps_.data())});
    const Cycle cycle = step.has_fixed_latency() ? compute(scheduler, warp) : scheduler.now;
    const Cycle resumed = step.has_fixed_latency() ? cycle : hand_over(scheduler, warp);
    scheduler.now = cycle + 1;
    scheduler.has_yielded = step.schedule.yield;
    ++scheduler.run;
    warp.last_issue = cycle;
    warp.issues.add(cycle);
    warp.ready = resumed + step.gap;
    if (++warp.next == steps_.data() + steps_.size()) {
      warp.next = steps_.data();
      end_ = std::max(end_, warp.ready);
      if (--warp.iterations_left == 0) warp.ready = never;
    }
    for (unsigned waits = warp.next->schedule.wait_mask; waits != 0; waits &= waits - 1)
      warp.ready = std::max(warp.ready, warp.scoreboards[static_cast<size_t>(std::countr_zero(waits))].ago(1));
  }

  // Gives the last cycle in which it holds the scheduler.
  Cycle compute(Scheduler& scheduler, Warp& warp) const {
    const Step& step = *warp.next;
    const BankCounts reads = scheduler.run >= step.reuse_span ? step.reads_with_reuse : step.reads;
    const Cycle cycle = scheduler.ports.take(step, reads, scheduler.now);
    scheduler.port_stalls += cycle - scheduler.now;
    scheduler.pipes.take(step, reads, cycle);
    count_on_scoreboards(warp, cycle + step.interval + timing_.memory_release, cycle + step.latency);
    if (!step.runs_twice) return cycle;
    // The second pass cannot have an operand forwarded, and waits until the register file has it.
    const Cycle written = step.producer == 0 ? 0 : warp.issues.ago(step.producer) + timing_.write_back;
    return cycle + timing_.pipe_interval + std::clamp<Cycle>(written - cycle, 0, timing_.pipe_interval);
  }

  // Gives the cycle from which the warp's stall count runs.
  Cycle hand_over(Scheduler& scheduler, Warp& warp) {
    const Step& step = *warp.next;
    const Cycle now = scheduler.now;
    if (step.is_queued()) {
      const Queues::Passage passage = queues_.enter(scheduler.number, step, now);
      scheduler.ports.book(step, now, passage.start, passage.done);
      if (step.is_async_copy) warp.copies_done = std::max(warp.copies_done, passage.done);
      count_on_scoreboards(warp, passage.read, passage.done);
    }
    if (step.unit == Unit::barrier) arrive(warp, queues_.take_turn(step.resource, step.interval, now) + step.interval);
    if (step.unit == Unit::commit) count_on_scoreboards(warp, now, std::max(warp.copies_done, now + step.latency));
    if (step.unit == Unit::await) return std::max(now, warp.scoreboards[step.awaited].ago(step.pending + 1U));
    return step.unit == Unit::branch && step.interval > 0 ? queues_.take_turn(step.resource, step.interval, now) : now;
  }

  static void count_on_scoreboards(Warp& warp, Cycle read, Cycle written) {
    const auto count = [&](uint8_t number, Cycle done) {
      if (number < Schedule::scoreboards) warp.scoreboards[number].add(std::max(warp.scoreboards[number].ago(1), done));
    };
    count(warp.next->schedule.read_scoreboard, read);
    count(warp.next->schedule.write_scoreboard, written);
  }

  void arrive(Warp& warp, Cycle counted) {
    const unsigned size = residents_.warps_per_block;
    const unsigned block = warp.number / size;
    warp.barrier_release = never;
    if (++arrivals_[block] < std::min(size, residents_.warps - block * size)) return;
    arrivals_[block] = 0;
    const Cycle release = counted + timing_.barrier_release;
    for (Scheduler& scheduler : schedulers_) {
      for (Warp& other : scheduler.warps) {
        if (other.number / size == block) other.barrier_release = release;
      }
      scheduler.now = std::min(scheduler.now, release);
    }
  }

  const std::vector<Step>& steps_;
  const SmTiming& timing_;
  Residents residents_;
  std::vector<Scheduler> schedulers_;
  Queues queues_;
  std::vector<unsigned> arrivals_;  // by block
  Cycle end_ = 0;
  std::vector<Issue>* issues_ = nullptr;
};

}  // namespace

Pace simulate(const Iteration& iteration, const SmTiming& timing, Residents residents, Effort effort) {
  // Warps drift against each other for a while, so short loops get more iterations than long ones need.
  const size_t issues = effort == Effort::full ? 128'000 : 32'000;
  const auto many = static_cast<unsigned>(std::clamp<size_t>(issues / iteration.steps.size() / residents.warps, 6, 64));
  const unsigned few = std::max(many / 5, 2U);
  const Pace shorter = Simulator(iteration, timing, residents, few).run();
  const Pace longer = Simulator(iteration, timing, residents, many).run();
  return {.cycles = std::max((longer.cycles - shorter.cycles) / (many - few), iteration.fetch_cycles),
          .port_stalls = (longer.port_stalls - shorter.port_stalls) / (many - few)};
}

std::vector<Issue> record_issues(const Iteration& iteration, const SmTiming& timing, Residents residents,
                                 unsigned iterations) {
  std::vector<Issue> issues;
  Simulator(iteration, timing, residents, iterations).run(&issues);
  return issues;
}

}  // namespace sassert
