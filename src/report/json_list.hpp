#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>
#include <utility>

namespace sassert {

inline constexpr int json_schema = 1;

// The text of {"schema": 1, "KEY": [...]} in pieces, since a library's listing is too large to hold.
class JsonList {
 public:
  explicit JsonList(std::string_view key) : opening_(fmt::format("{{\"schema\":{},\"{}\":[", json_schema, key)) {}

  // What goes before the next element.
  std::string separator() { return opening_.empty() ? ",\n" : std::exchange(opening_, {}) + "\n"; }
  // `members` follow the list, each with its leading comma.
  std::string closing(std::string_view members = {}) const { return fmt::format("{}\n]{}}}\n", opening_, members); }

 private:
  std::string opening_;
};

}  // namespace sassert
