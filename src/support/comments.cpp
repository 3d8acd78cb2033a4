#include "support/comments.hpp"

#include <algorithm>

#include "support/error.hpp"

namespace sassert {

std::string blank_comments(std::string_view text, CommentStyle style, const std::string& file) {
  std::string result(text);
  const auto blank = [&](size_t begin, size_t end) {
    for (size_t i = begin; i < end; ++i) result[i] = result[i] == '\n' ? '\n' : ' ';
  };
  for (size_t i = 0; i < text.size();) {
    const std::string_view rest = text.substr(i);
    size_t length = 1;
    if (rest.starts_with("//") || (style.hash && rest.starts_with('#'))) {
      length = std::min(rest.find('\n'), rest.size());
      blank(i, i + length);
    } else if (rest.starts_with("/*")) {
      if (rest.find("*/", 2) == std::string_view::npos) {
        const std::string_view before = text.substr(0, i);
        throw Error({.file = file,
                     .line = static_cast<int>(std::ranges::count(before, '\n')) + 1,
                     .column = static_cast<int>(i - before.rfind('\n'))},
                    "this comment has no closing */");
      }
      length = rest.find("*/", 2) + 2;
      blank(i, i + length);
    } else if (rest.starts_with('"')) {
      length = std::min(rest.find_first_of("\"\n", 1), rest.size() - 1) + 1;
      if (style.blank_strings) blank(i, i + length);
    }
    i += length;
  }
  return result;
}

}  // namespace sassert
