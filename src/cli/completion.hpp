#pragma once

#include <CLI/CLI.hpp>
#include <span>
#include <string>
#include <vector>

namespace sassert {

// For bash, zsh or fish. The script runs `sassert __complete WORDS`, so it never goes stale.
std::string_view completion_script(std::string_view shell);

// The commands, flags or choices that the last word can become. Empty where it is a file or free text.
std::vector<std::string> completions_of(const CLI::App& app, std::span<const std::string> words);

}  // namespace sassert
