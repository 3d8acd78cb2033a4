#pragma once

#include "lint/lint.hpp"

namespace sassert {

// The findings that a project has accepted. They are counted by kind, so offsets and source lines may shift.
class Baseline {
 public:
  static Baseline read(std::string_view bytes);
  // One entry on each line, in order, so that it reads well in a review.
  std::string text() const;

  // Marks the findings that it accounts for. Returns how many of its own were not seen again.
  size_t excuse(std::vector<LintedFunction>& functions) const;
  // Replaces what it says about these functions and the rules that were run on them, from a severity up.
  void update(const std::vector<LintedFunction>& functions, Severity least);

 private:
  struct Key {
    std::string kernel;
    std::string architecture;
    std::string rule;
    std::string kind;

    auto operator<=>(const Key&) const = default;
  };
  using Counts = std::array<size_t, std::size(severity_names)>;

  static Key key_of(const FunctionInfo& function);
  static std::map<Key, Counts> counts_of(const LintedFunction& function);
  // The keys that a run over these functions has a say on.
  std::vector<Key> keys_covered_by(const std::vector<LintedFunction>& functions) const;

  std::map<Key, Counts> accepted_;
};

}  // namespace sassert
