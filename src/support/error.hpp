#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <string>

namespace sassert {

// A place in a text file. Lines and columns count from 1.
struct Span {
  std::string file;
  int line = 0;
  int column = 0;
};

inline std::string to_string(const Span& span) { return fmt::format("{}:{}:{}", span.file, span.line, span.column); }

// Input that sassert cannot judge. The message names the cause and the way out; a mismatch is never an Error.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message) : std::runtime_error(message) {}
  Error(const Span& span, const std::string& message) : std::runtime_error(to_string(span) + ": " + message) {}
};

// Runs `action`, and says where (a file name or a Span) in any Error that it throws.
template <class Place, class Action>
auto at_place(const Place& place, const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    if constexpr (std::is_same_v<Place, Span>) {
      throw Error(place, error.what());
    } else {
      throw Error(fmt::format("{}: {}", place, error.what()));
    }
  }
}

}  // namespace sassert
