#include "cli/output.hpp"

#include <unistd.h>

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
  for (const std::string& input : read) {
    if (std::error_code absent; std::filesystem::equivalent(path_, input, absent)) {
      throw Error(fmt::format("-o {} would overwrite an input; choose another file", path_));
    }
  }
}

Output::~Output() {
  if (file_ != nullptr && is_file()) std::fclose(file_);
}

void Output::write(std::string_view text) {
  if (file_ == nullptr) file_ = is_file() ? std::fopen(path_.c_str(), "we") : stdout;
  if (file_ == nullptr || std::fwrite(text.data(), 1, text.size(), file_) != text.size() || std::fflush(file_) != 0) {
    throw Error(fmt::format("cannot write {}: {}", is_file() ? path_ : "standard output", last_system_error()));
  }
}

}  // namespace sassert
