#pragma once

#include <cstdint>
#include <sassert/error.hpp>
#include <string>
#include <vector>

namespace sassert::v1 {

enum class Status : std::uint8_t { passed, failed, skipped };

// What one statement came to, for one kernel on one architecture.
struct Result {
  Status status = Status::failed;
  int line = 0;
  std::string statement;
  std::string kernel;  // this, `symbol` and `arch` are empty unless it is about a kernel
  std::string symbol;
  std::string arch;
  std::string message;
};

struct [[nodiscard]] Report {
  Status status = Status::failed;  // skipped if every result is
  std::string text;                // what `sassert check` prints
  std::vector<Result> results;

  explicit operator bool() const { return status == Status::passed; }
};

}  // namespace sassert::v1
