#pragma once

#include "model/simulator.hpp"

namespace sassert {

// A path round a loop, and its steps.
struct Route {
  Path path;
  Iteration iteration;
};

// Finds the slowest route round each loop of one function.
class RouteFinder {
 public:
  RouteFinder(const Analysis& analysis, const SlowPaths& slow_paths, const Processor& processor,
              const Assumptions& assumptions)
      : analysis_(analysis),
        slow_paths_(slow_paths),
        processor_(processor),
        assumptions_(assumptions),
        lanes_(analysis) {}

  Route slowest(LoopId loop, Residents residents);

 private:
  Route follow(LoopId loop, const Preferences& preferences);

  const Analysis& analysis_;
  const SlowPaths& slow_paths_;
  const Processor& processor_;
  const Assumptions& assumptions_;
  Lanes lanes_;
};

}  // namespace sassert
