#pragma once

#include <map>

#include "flow/analysis.hpp"
#include "flow/provenance.hpp"
#include "sass/classify.hpp"

namespace sassert {

// A function that patterns are matched against, with what has been worked out about it so far. For one thread.
class Subject : public Analysis {
 public:
  using Analysis::Analysis;

  const Operation& operation(InstructionId id) const {
    operations_.resize(function().instructions.size());
    std::optional<Operation>& operation = operations_[id];
    return operation ? *operation : operation.emplace(classify(function(), id));
  }

  Provenance& provenance(Doubt doubt) const { return provenance_.try_emplace(doubt, *this, doubt).first->second; }

 private:
  mutable std::vector<std::optional<Operation>> operations_;
  mutable std::map<Doubt, Provenance> provenance_;
};

}  // namespace sassert
