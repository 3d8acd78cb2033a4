// SARIF 2.1.0. Section numbers are those of the OASIS standard.
#include "binary/names.hpp"
#include "report/diff_words.hpp"
#include "report/json.hpp"
#include "report/lint_words.hpp"
#include "support/cache.hpp"

namespace sassert {
namespace {

// In a message, braces are placeholders (3.11.5) and brackets start links (3.11.6).
Json sarif_message(std::string text) {
  for (const auto& [from, to] : {std::pair("\\", "\\\\"), {"[", "\\["}, {"]", "\\]"}, {"{", "{{"}, {"}", "}}"}})
    replace_all(text, from, to);
  return {{"text", text}};
}

std::string uri_of(const std::string& file) {
  const std::string path = near_path(file);
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const char c : path)
    uri += is_word(c) || contains(std::string_view("/.-~"), c) ? std::string(1, c)
                                                               : fmt::format("%{:02X}", static_cast<unsigned char>(c));
  return uri;
}

class SarifLog {
 public:
  // Returns the result, for more members.
  Json& add(std::string_view rule, std::string_view summary, std::string_view level, const std::string& message,
            const FunctionInfo& function, const std::string& file, int line, const std::string& identity) {
    if (!contains(rule_names_, rule)) {
      rule_names_.push_back(rule);
      rules_.push_back({{"id", rule}, {"shortDescription", sarif_message(std::string(summary))}});
    }
    Json place = {{"artifactLocation", {{"uri", uri_of(file.empty() ? function.origin : file)}}}};
    if (line > 0) place["region"] = {{"startLine", line}};
    const Json name = {
        {"fullyQualifiedName", function.name.signature}, {"decoratedName", function.name.symbol}, {"kind", "function"}};
    const std::string digest =
        cache_key({rule, stable_name(function.name.signature), to_string(function.architecture), identity});
    return results_.emplace_back(
        Json{{"ruleId", rule},
             {"level", level},
             {"message", sarif_message(message)},
             {"locations", Json::array({{{"physicalLocation", place}, {"logicalLocations", Json::array({name})}}})},
             {"partialFingerprints", {{"sassert/v1", digest}}}});
  }

  std::string text(const std::vector<std::string>& doubts) {
    Json notifications = Json::array();
    for (const std::string& doubt : doubts)
      notifications.push_back({{"level", "error"}, {"message", sarif_message(doubt)}});
    Json run = {
        {"tool", {{"driver", {{"name", "sassert"}, {"rules", rules_}}}}},
        {"invocations",
         Json::array({{{"executionSuccessful", doubts.empty()}, {"toolExecutionNotifications", notifications}}})}};
    run["results"] = std::move(results_);
    Json log = {
        {"$schema", "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"},
        {"version", "2.1.0"}};
    log["runs"].push_back(std::move(run));
    return dump(log) + "\n";
  }

 private:
  std::vector<std::string_view> rule_names_;
  Json rules_ = Json::array();
  Json results_ = Json::array();
};

}  // namespace

std::string lint_as_sarif(const LintReport& report) {
  SarifLog log;
  for (const FindingGroup& group : group_findings(report)) {
    const LintFinding& finding = *group.finding;
    const std::string message = fmt::format("In {}, {}. Cause: {}. Cure: {}.", subject_of(group), message_of(finding),
                                            finding.cause, finding.cure);
    Json& result = log.add(finding.rule->name, finding.rule->summary, name_of(severity_names, finding.severity),
                           message, group.function->info, finding.file, finding.line, finding.kind);
    result["occurrenceCount"] = finding.count;
    result["properties"] = {{"instructions", evidence_of(finding)}};
  }
  return log.text(report.doubts);
}

std::string diff_as_sarif(const DiffReport& report) {
  SarifLog log;
  for (const ChangeGroup& group : group_changes(report)) {
    const FunctionDiff& comparison = *group.comparison;
    log.add(name_of(change_names, comparison.change), "A kernel differs between two builds",
            comparison.failures.empty() ? "note" : "error", subject_of(group, 200) + " " + headline_of(comparison, 200),
            comparison.after, comparison.file, comparison.line, "");
  }
  return log.text(report.doubts);
}

}  // namespace sassert
