#include "cli/output.hpp"

#include <unistd.h>

#include <set>

#include "support/error.hpp"
#include "support/files.hpp"

namespace sassert {
namespace {

bool is_terminal(FILE* stream) { return isatty(fileno(stream)) != 0 && environment("TERM") != "dumb"; }

}  // namespace

Style style_for(FILE* stream) { return Style(is_terminal(stream) && !environment("NO_COLOR")); }

void show_progress(const std::string& activity) {
  if (is_terminal(stderr)) fmt::print(stderr, "\r\033[K{}{}", printable(activity), activity.empty() ? "" : " ...");
}

Output::Output(const Arguments& arguments)
    : path_(arguments.output == "-" ? "" : arguments.output), style_(is_file() ? Style() : style_for(stdout)) {
  std::vector<std::string> read = arguments.inputs;
  if (arguments.command == Command::check) read.push_back(arguments.subject);
  read.insert(read.end(), {arguments.from, arguments.compare});
  for (const auto* paths : {&arguments.program, &arguments.data, &arguments.form_files, &arguments.tables})
    read.insert(read.end(), paths->begin(), paths->end());
  std::set<std::filesystem::path> written;
  for (const auto& [flag, path] :
       {std::pair("-o", path_), std::pair("--save", arguments.save), std::pair("--baseline", arguments.lint.baseline),
        std::pair("--save-profile", arguments.save_profile), std::pair("--save-trace", arguments.save_trace)}) {
    std::error_code absent;
    if (path.empty() || std::filesystem::is_other(path, absent)) continue;
    if (!written.insert(std::filesystem::weakly_canonical(std::filesystem::absolute(path), absent)).second)
      throw Error(fmt::format("{} {} would overwrite another result; choose another file", flag, path));
    for (const std::string& input : read) {
      if (std::filesystem::equivalent(path, input, absent))
        throw Error(fmt::format("{} {} would overwrite an input; choose another file", flag, path));
    }
  }
}

Output::~Output() {
  if (file_ != nullptr && is_file()) std::fclose(file_);
}

void Output::write_whole(std::string_view text) { is_file() ? write_whole_file(path_, text) : write(text); }

void Output::write(std::string_view text) {
  if (file_ == nullptr) file_ = is_file() ? std::fopen(path_.c_str(), "we") : stdout;
  if (file_ == nullptr || std::fwrite(text.data(), 1, text.size(), file_) != text.size() || std::fflush(file_) != 0) {
    throw Error(fmt::format("cannot write {}: {}", is_file() ? path_ : "standard output", last_system_error()));
  }
}

}  // namespace sassert
