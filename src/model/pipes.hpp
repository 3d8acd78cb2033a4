#pragma once

#include <algorithm>

#include "model/history.hpp"
#include "model/step.hpp"

namespace sassert {

// One scheduler's pipes of fixed latency. Where there are two FP32 pipes, only the heavy one multiplies integers.
class Pipes {
 public:
  explicit Pipes(const SmTiming& timing) : has_light_(timing.has_two_fp32_pipes()) {}

  Cycle earliest(const Step& step) const {
    if (step.unit == Unit::fp32 && has_light_) return std::min(light_, free_[Resource::multiply]);
    return step.unit == Unit::fp16 ? std::max(light_, free_[step.resource]) : free_[step.resource];
  }

  void take(const Step& step, BankCounts reads, Cycle cycle) {
    if (step.unit == Unit::issue_only) return;
    // The FP64 pipe takes in one operand a cycle.
    const Cycle until = cycle + std::max<int>(step.interval, step.unit == Unit::fp64 ? reads[0] : 0);
    const bool fits_light = step.unit == Unit::fp32 && has_light_ && light_ <= cycle;
    if (fits_light || step.unit == Unit::fp16) light_ = until;
    if (!fits_light) free_[step.resource] = until;
  }

 private:
  bool has_light_;
  Cycle light_ = 0;
  ByResource<Cycle> free_{};
};

}  // namespace sassert
