#pragma once

#include "flow/analysis.hpp"
#include "model/assumptions.hpp"

namespace sassert {

// With its callees and the trips of its inner loops.
inline constexpr size_t longest_iteration = 20'000;

// The instructions of one iteration, in the order that they run, from the loop's header.
struct Path {
  // A branch where the iteration could have gone another way.
  struct Choice {
    enum class Why : uint8_t { longer, asked, slow_path, converged };

    InstructionId branch = 0;
    bool is_taken = false;
    Why why = Why::longer;
  };

  std::vector<InstructionId> instructions;
  std::vector<Choice> choices;
  std::vector<InstructionId> inner_loops;  // their first instructions
  std::string obstacle;                    // why there is no path; empty if there is one
  bool needs_trips = false;                // that is the obstacle
};

// The longest way round the loop, but past the slow paths of NVIDIA's math routines and the code for diverged warps.
Path choose_path(const Analysis& analysis, LoopId loop, const Assumptions& assumptions);

}  // namespace sassert
