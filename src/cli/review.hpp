#pragma once

#include "cli/output.hpp"
#include "load/sources.hpp"

namespace sassert {

ExitStatus run_lint(const Arguments& arguments, InputRequest inputs, Workspace& workspace, Output& output);
ExitStatus run_diff(const Arguments& arguments, InputRequest inputs, Workspace& workspace, Output& output);

// Has `fill` make the report, and writes it. What could not be judged goes to standard error as well.
template <class Report, class Fill, class Render>
void write_review(Report& report, const Fill& fill, const Render& render, Output& output) {
  try {
    fill();
  } catch (const Error& error) {
    // Or CI would go on showing the report of an earlier run.
    if (output.is_file()) output.write_whole(render(Report{.doubts = {error.what()}}));
    throw;
  }
  output.write_whole(render(report));
  if (report.doubts.empty()) return;
  throw Error(report.doubts.front() +
              (report.doubts.size() == 1
                   ? ""
                   : fmt::format(" (and {} more, which --format json lists)", report.doubts.size() - 1)));
}

// "cannot judge scale (sm_90): ..."
inline std::string doubt_in_words(const FunctionInfo& function, const std::string& doubt) {
  return fmt::format("cannot judge {}{}: {}", short_name(function.name, 80),
                     function.architecture.known() ? " (" + to_string(function.architecture) + ")" : "", doubt);
}

}  // namespace sassert
