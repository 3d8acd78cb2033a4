#pragma once

#include <span>

#include "engine/grep.hpp"
#include "flow/analysis.hpp"
#include "report/style.hpp"

namespace sassert {

// A table with a row for each function.
std::string function_table(std::span<const FunctionInfo* const> functions, const Style& style);
std::string function_as_json(const FunctionInfo& function);

struct ListingOptions {
  bool control = false;  // show the scheduling bits
};

// The code with its blocks, loops and source lines.
std::string listing_of(const Analysis& analysis, ListingOptions options, const Style& style);
std::string listing_as_json(const Analysis& analysis);

std::string matches_as_text(const FunctionMatches& found, const Style& style);
// An object for each match.
std::vector<std::string> matches_as_json(const FunctionMatches& found);

}  // namespace sassert
