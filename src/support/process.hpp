#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sassert {

struct ProcessResult {
  bool succeeded = false;
  std::string output;
  std::string errors;
};

// Runs the program at the path `arguments[0]` to its end, with no shell. Its standard input is a seekable file.
ProcessResult run_process(const std::vector<std::string>& arguments, std::string_view input = {});

}  // namespace sassert
