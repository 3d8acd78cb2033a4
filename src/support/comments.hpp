#pragma once

#include <string>
#include <string_view>

namespace sassert {

struct CommentStyle {
  bool hash = false;  // '#' starts a comment too
  bool blank_strings = false;
};

// Turns // and /* */ comments into spaces, so that all else keeps its line and column.
std::string blank_comments(std::string_view text, CommentStyle style, const std::string& file);

}  // namespace sassert
