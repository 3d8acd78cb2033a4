#include "engine/plan.hpp"

#include "engine/selection.hpp"
#include "match/name_glob.hpp"

namespace sassert {
namespace {

class Planner {
 public:
  Planner(const Input& input, const std::vector<FunctionId>& selected, const std::vector<std::string>& filters)
      : input_(input), selected_(selected), without_code_(input.kernels_without_code()) {
    if (filters.empty()) return;
    std::erase_if(without_code_, [&](const FunctionInfo& kernel) {
      return std::ranges::all_of(
          filters, [&](const std::string& glob) { return select_by_name(std::span(&kernel, 1), glob).empty(); });
    });
  }

  Plan take() { return std::move(plan_); }

  void add(const ArchitectureList& list) {
    Finding finding{.span = list.span, .statement = list.text};
    const auto answers = [&](std::optional<bool> answer) {
      return std::ranges::find_if(input_.functions(),
                                  [&](const FunctionInfo& info) { return holds(list.condition, info) == answer; });
    };
    if (answers(true) == input_.functions().end()) {
      if (const auto open = answers(std::nullopt); open != input_.functions().end())
        refuse(list.span, list.text, describe_open_condition(*open));
      return;
    }
    const std::vector<Architecture> present = input_.all_architectures();
    std::vector<Architecture> absent = list.architectures;
    std::erase_if(absent, [&](Architecture wanted) {
      return std::ranges::any_of(present, [&](Architecture other) { return wanted.covers(other); });
    });
    if (!absent.empty()) {
      finding.verdict = contains(present, Architecture{}) ? Verdict::unjudged : Verdict::failed;
      finding.detail = fmt::format("no machine code for {}, only for {}", in_words(absent), in_words(present));
    }
    plan_.findings.push_back(std::move(finding));
  }

  void add(const KernelBlock& block) {
    if (!block.glob && std::holds_alternative<Skip>(block.body.front().what)) return add_skip(block);
    std::vector<FunctionId> named = block.glob ? select_by_name(input_.functions(), *block.glob) : selected_;
    prefer_kernels(input_, named);
    if (refuse_kernels_without_code(block, named.empty()) && named.empty()) return;
    std::map<int, std::vector<FunctionId>> by_architecture;
    for (const FunctionId id : named) {
      if (std::ranges::binary_search(selected_, id)) by_architecture[info(id).architecture.sm].push_back(id);
    }
    if (block.glob && !named.empty() && by_architecture.empty()) return;  // left out by --kernel
    if (block.glob) require_everywhere(block, *block.glob, named.empty(), by_architecture);

    for (const auto& [sm, ids] : by_architecture) {
      std::vector<FunctionId> applying = ids;
      std::erase_if(applying, [&](FunctionId id) { return holds(block.condition, info(id)) == false; });
      if (const std::string ambiguity =
              block.plural || !block.glob ? "" : describe_ambiguity(input_, *block.glob, applying);
          !ambiguity.empty()) {
        plan_.accounted_for.insert(sm);
        refuse(block.span, heading(block), ambiguity + ", or write `kernels` to check each");
        continue;
      }
      for (const FunctionId id : ids) {
        Plan::Work& work = plan_.work[id];
        if (work.first_naming == nullptr) work.first_naming = &block;
        if (std::ranges::binary_search(applying, id)) work.blocks.push_back(&block);
      }
    }
    for (const std::string& glob : compared_kernels(block.body)) plan_.references[glob] = kernels_named(input_, glob);
  }

 private:
  const FunctionInfo& info(FunctionId id) const { return input_.functions()[id]; }

  static std::string heading(const KernelBlock& block) {
    return fmt::format("kernel{} \"{}\"", block.plural ? "s" : "", block.glob.value_or("*"));
  }

  // A reason that holds on several architectures is given once.
  void refuse(const Span& span, const std::string& statement, const std::string& why) {
    if (!plan_.findings.empty() && plan_.findings.back().span.line == span.line && plan_.findings.back().detail == why)
      return;
    plan_.findings.push_back({.verdict = Verdict::unjudged, .span = span, .statement = statement, .detail = why});
  }

  // Otherwise a statement about all kernels would pass over those that it cannot see.
  bool refuse_kernels_without_code(const KernelBlock& block, bool names_no_other) {
    if (!block.plural && !names_no_other) return false;
    const std::vector<size_t> hidden = select_by_name(without_code_, block.glob.value_or("*"));
    if (hidden.empty()) return false;
    const FunctionInfo& kernel = without_code_[hidden.front()];
    for (const FunctionId id : selected_) plan_.accounted_for.insert(info(id).architecture.sm);
    refuse(block.span, heading(block), describe_lack_of_code(kernel));
    return true;
  }

  void add_skip(const KernelBlock& block) {
    const Statement& statement = block.body.front();
    std::vector<Architecture> skipped;
    for (const FunctionId id : selected_) {
      if (holds(block.condition, info(id)) == true) skipped.push_back(info(id).architecture);
    }
    for (const Architecture architecture : skipped) plan_.accounted_for.insert(architecture.sm);
    if (skipped.empty()) return;
    plan_.findings.push_back({.verdict = Verdict::skipped,
                              .span = statement.span,
                              .statement = statement.text,
                              .scope = "on " + in_words(skipped),
                              .detail = std::get<Skip>(statement.what).reason});
  }

  void require_everywhere(const KernelBlock& block, const std::string& glob, bool is_nowhere,
                          const std::map<int, std::vector<FunctionId>>& found) {
    std::vector<Architecture> lacking;
    for (const FunctionInfo& function : input_.functions()) {
      if (!found.contains(function.architecture.sm) && holds(block.condition, function) != false)
        lacking.push_back({.sm = function.architecture.sm});
    }
    if (lacking.empty()) return;
    sort_unique(lacking);
    for (const Architecture architecture : lacking) plan_.accounted_for.insert(architecture.sm);
    refuse(block.span, heading(block),
           is_nowhere ? describe_missing(input_, glob)
                      : fmt::format("no kernel matches \"{}\" on {}; choose the other architectures with --arch, or "
                                    "put the block inside `if sm`",
                                    abridge(glob, 120), in_words(lacking)));
  }

  const Input& input_;
  const std::vector<FunctionId>& selected_;
  std::vector<FunctionInfo> without_code_;
  Plan plan_;
};

}  // namespace

std::vector<std::string> compared_kernels(const Statements& statements) {
  std::vector<std::string> globs;
  for (const Statement& statement : statements) {
    if (const auto* same = std::get_if<SameAs>(&statement.what)) globs.push_back(same->glob);
    if (const auto* branch = std::get_if<Branch>(&statement.what)) {
      for (const Statements* arm : {&branch->then, &branch->otherwise})
        std::ranges::move(compared_kernels(*arm), std::back_inserter(globs));
    }
  }
  return globs;
}

Plan make_plan(const Spec& spec, const Input& input, const std::vector<FunctionId>& selected,
               const std::vector<std::string>& filters) {
  Planner planner(input, selected, filters);
  for (const ArchitectureList& list : spec.architecture_lists) planner.add(list);
  for (const KernelBlock& block : spec.blocks) planner.add(block);
  return planner.take();
}

}  // namespace sassert
