#include "cli/completion.hpp"

#include "support/text.hpp"

namespace sassert {
namespace {

// CLI11 shows an option's choices in its type, as "TEXT:{text,json}".
std::vector<std::string> choices_of(const CLI::Option& option) {
  const std::string type = option.get_type_name();
  std::string_view rest = type;
  take_until(rest, '{');
  const std::vector<std::string_view> choices = split(take_until(rest, '}'), ',');
  return {choices.begin(), choices.end()};
}

std::vector<std::string> offers_after(const CLI::App& app, std::span<const std::string> before, bool is_flag) {
  std::vector<std::string> offers;
  const CLI::App* command = before.empty() ? &app : nullptr;
  for (const CLI::App* other : app.get_subcommands({})) {
    if (before.empty()) offers.push_back(other->get_name());
    if (!before.empty() && other->get_name() == before.front()) command = other;
  }
  if (command == nullptr || contains(before, "--")) return {};
  // bash splits --format=json into three words.
  const size_t previous = before.size() - (before.size() > 1 && before.back() == "=" ? 2 : 1);
  for (const CLI::Option* option : command->get_options()) {
    if (option->get_positional()) {
      if (before.size() == 1 && !is_flag) return choices_of(*option);
    } else if (!before.empty() && option->get_items_expected_min() > 0 && before[previous].starts_with('-') &&
               option->check_name(before[previous])) {
      return choices_of(*option);
    } else if (is_flag) {
      for (const std::string& name : option->get_lnames()) offers.push_back("--" + name);
    }
  }
  return offers;
}

}  // namespace

std::string_view completion_script(std::string_view shell) {
  if (shell == "bash") {
    return
#include "completion.bash.inc"
        ;
  }
  if (shell == "zsh") {
    return
#include "completion.zsh.inc"
        ;
  }
  return
#include "completion.fish.inc"
      ;
}

std::vector<std::string> completions_of(const CLI::App& app, std::span<const std::string> words) {
  if (words.empty()) return {};
  std::vector<std::string> offers = offers_after(app, words.first(words.size() - 1), words.back().starts_with('-'));
  std::erase_if(offers, [&](const std::string& offer) { return !offer.starts_with(words.back()); });
  return offers;
}

}  // namespace sassert
