#include "lint/baseline.hpp"

#include <set>

#include "binary/names.hpp"
#include "support/json.hpp"

namespace sassert {
namespace {

constexpr int baseline_version = 1;

}  // namespace

Baseline Baseline::read(std::string_view bytes) {
  Baseline baseline;
  try {
    const Json file = Json::parse(plain_text(bytes), [](int depth, Json::parse_event_t, const Json&) {
      return depth <= 4 ? true : throw Error("this is not a baseline of `sassert lint`");
    });
    if (!file.is_object() || file.value("baseline", "") != "lint")
      throw Error("this is not a baseline of `sassert lint`");
    if (const int version = file.at("version"); version != baseline_version) {
      throw Error(fmt::format("the baseline has version {}, and this sassert reads version {}; use a newer sassert",
                              version, baseline_version));
    }
    for (const Json& entry : file.at("accepted").get_ref<const Json::array_t&>()) {
      const std::string word = entry.at("severity");
      const std::optional<Severity> severity = value_named(severity_names, word);
      if (!severity) throw Error(fmt::format("the severity '{}' is not note, warning or error", abridge(word, 40)));
      const Key key{.kernel = entry.at("kernel"),
                    .architecture = entry.at("arch"),
                    .rule = entry.at("rule"),
                    .kind = entry.at("kind")};
      if (!entry.at("count").is_number_unsigned())
        throw Error("a count is not a whole number: " + abridge(dump(entry), 200));
      // Merging two branches may leave an entry twice, which must not double it.
      size_t& count = baseline.accepted_[key][static_cast<size_t>(*severity)];
      count = std::max(count, entry.at("count").get<size_t>());
    }
  } catch (const Json::exception& error) {
    throw Error(fmt::format("the baseline is damaged; mend it, or delete it and use --update-baseline ({:.200})",
                            error.what()));
  }
  return baseline;
}

std::string Baseline::text() const {
  std::string entries;
  for (const auto& [key, counts] : accepted_) {
    for (const auto& [word, severity] : severity_names) {
      const size_t count = counts[static_cast<size_t>(severity)];
      if (count == 0) continue;
      entries += (entries.empty() ? "\n" : ",\n") + dump({{"kernel", key.kernel},
                                                          {"arch", key.architecture},
                                                          {"rule", key.rule},
                                                          {"kind", key.kind},
                                                          {"severity", word},
                                                          {"count", count}});
    }
  }
  return fmt::format("{{\"baseline\":\"lint\",\"version\":{},\"accepted\":[{}\n]}}\n", baseline_version, entries);
}

Baseline::Key Baseline::key_of(const FunctionInfo& function) {
  // Through JSON and back, as a stored name has been, in case it is not UTF-8.
  return {.kernel = Json::parse(dump(stable_name(function.name.signature))),
          .architecture = function.architecture.known() ? to_string(function.architecture) : ""};
}

std::map<Baseline::Key, Baseline::Counts> Baseline::counts_of(const LintedFunction& function) {
  std::map<Key, Counts> counts;
  Key key = key_of(function.info);
  for (const LintFinding& finding : function.findings) {
    key.rule = finding.rule->name;
    key.kind = finding.kind;
    counts[key][static_cast<size_t>(finding.severity)] += finding.count;
  }
  return counts;
}

std::vector<Baseline::Key> Baseline::keys_covered_by(const std::vector<LintedFunction>& functions) const {
  std::vector<Key> keys;
  for (const LintedFunction& function : functions) {
    const Key own = key_of(function.info);
    for (auto entry = accepted_.lower_bound(own);
         entry != accepted_.end() && entry->first.kernel == own.kernel && entry->first.architecture == own.architecture;
         ++entry) {
      if (std::ranges::find(function.rules, entry->first.rule, &Rule::name) != function.rules.end())
        keys.push_back(entry->first);
    }
  }
  sort_unique(keys);
  return keys;
}

size_t Baseline::excuse(std::vector<LintedFunction>& functions) const {
  std::set<Key> seen;
  for (LintedFunction& function : functions) {
    for (const auto& [key, found] : counts_of(function)) {
      const auto entry = accepted_.find(key);
      if (entry == accepted_.end()) continue;
      seen.insert(key);
      // What was accepted in a loop is accepted outside one too.
      size_t spare = 0;
      for (size_t level = found.size(); level-- > 0;) {
        const size_t allowed = spare + entry->second[level];
        spare = allowed - std::min(allowed, found[level]);
        for (LintFinding& finding : function.findings) {
          if (finding.rule->name != key.rule || finding.kind != key.kind ||
              static_cast<size_t>(finding.severity) != level)
            continue;
          finding.is_in_baseline = found[level] <= allowed;
          finding.baseline_count = finding.is_in_baseline ? 0 : allowed;
        }
      }
    }
  }
  return keys_covered_by(functions).size() - seen.size();
}

void Baseline::update(const std::vector<LintedFunction>& functions, Severity least) {
  const auto first = static_cast<size_t>(least);
  for (const Key& key : keys_covered_by(functions)) std::ranges::fill(std::span(accepted_[key]).subspan(first), 0);
  // Copies of a function each stand against the same entry.
  for (const LintedFunction& function : functions) {
    for (const auto& [key, found] : counts_of(function)) {
      Counts& counts = accepted_[key];
      for (size_t level = first; level < counts.size(); ++level) counts[level] = std::max(counts[level], found[level]);
    }
  }
  std::erase_if(accepted_, [](const auto& entry) { return entry.second == Counts{}; });
}

}  // namespace sassert
