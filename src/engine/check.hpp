#pragma once

#include "check/finding.hpp"
#include "check/spec.hpp"
#include "load/input.hpp"

namespace sassert {

struct CheckOptions {
  std::vector<std::string> kernels;  // globs; empty for all
  bool explain = false;
};

// At least one finding, in the order of the check file and then of the input.
std::vector<Finding> run_check(const Spec& spec, Input& input, const CheckOptions& options);

}  // namespace sassert
