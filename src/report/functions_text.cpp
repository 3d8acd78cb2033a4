#include <fmt/format.h>

#include <utility>

#include "report/functions.hpp"

namespace sassert {
namespace {

std::string amount(const std::optional<uint32_t>& value) { return value ? std::to_string(*value) : "?"; }

// The customary wait:read:write:yield:stall, as in 01:-:2:-:6.
std::string control_of(const std::optional<Schedule>& schedule) {
  if (!schedule) return "?";
  const auto scoreboard = [](uint8_t number) {
    return number == Schedule::no_scoreboard ? "-" : std::to_string(number);
  };
  return fmt::format("{}:{}:{}:{}:{:x}", schedule->wait_mask == 0 ? "--" : fmt::format("{:02x}", schedule->wait_mask),
                     scoreboard(schedule->read_scoreboard), scoreboard(schedule->write_scoreboard),
                     schedule->yield ? "Y" : "-", schedule->stall);
}

std::string resources_of(const FunctionInfo& function) {
  const Resources& resources = function.resources;
  if (!resources.registers) return "from " + function.origin;
  return fmt::format("registers {}, stack {}, shared {}, spills {}{}; from {}", amount(resources.registers),
                     amount(resources.stack), amount(resources.shared), amount(resources.spills),
                     resources.max_threads > 0U ? ", max_threads " + amount(resources.max_threads) : "",
                     function.origin);
}

// "block 0140, loop 0140 starts, in loop 00e0 -> 0170 0730"
std::string block_heading(const Analysis& analysis, BlockId id) {
  const Graph& graph = analysis.graph();
  const Block& block = graph.block(id);
  const auto offset_of = [&](BlockId other) {
    return fmt::format("{:04x}", analysis.instruction(graph.block(other).begin).offset);
  };
  std::string text = "block " + offset_of(id);
  if (block.routine != 0 && graph.routines()[block.routine].entry == id) {
    const auto& names = analysis.function().subroutines;
    const auto name = names.find(analysis.instruction(block.begin).offset);
    text += name != names.end()                               ? ", starts " + name->second
            : graph.routines()[block.routine].callers.empty() ? ", not reached directly"
                                                              : ", starts a callee";
  }
  LoopId loop = analysis.loops().loop_of(id);
  if (loop != no_id && analysis.loops().all()[loop].header == id) {
    text += ", starts a loop";
    loop = analysis.loops().all()[loop].parent;
  }
  if (loop != no_id) text += ", in the loop at " + offset_of(analysis.loops().all()[loop].header);
  if (block.callee != no_id) text += ", calls " + offset_of(graph.routines()[block.callee].entry);
  if (!block.successors.empty()) text += " ->";
  for (const BlockId next : block.successors) text += " " + offset_of(next);
  return text;
}

}  // namespace

std::string function_table(std::span<const FunctionInfo* const> functions, const Style& style) {
  constexpr std::string_view row = "{:8} {:>9} {:>6} {:>7} {:>6}  {}";
  const bool several_files = std::ranges::any_of(
      functions, [&](const FunctionInfo* function) { return function->origin != functions.front()->origin; });
  std::string text =
      style(Tone::strong, fmt::format(row, "arch", "registers", "stack", "shared", "spills", "name")) + "\n";
  for (const FunctionInfo* function : functions) {
    const Resources& resources = function->resources;
    text += fmt::format(row, function->architecture.known() ? to_string(function->architecture) : "?",
                        amount(resources.registers), amount(resources.stack), amount(resources.shared),
                        amount(resources.spills), printable(function->name.signature));
    if (function->kind != FunctionInfo::Kind::kernel) text += style(Tone::faint, "  [device function]");
    text += (several_files ? "  " + style(Tone::faint, printable(function->origin)) : "") + "\n";
  }
  return text;
}

// Headings are comments, so that any part can be pasted into a check file. The whole can be read back as a listing.
std::string listing_of(const Analysis& analysis, ListingOptions options, const Style& style) {
  const Function& function = analysis.function();
  std::string text = style(Tone::strong, "// " + describe(function.info)) + "\n" +
                     style(Tone::faint, printable("// " + resources_of(function.info))) + "\n";
  text += style(Tone::faint, printable(fmt::format("// Function : {} for {}", function.info.name.symbol,
                                                   to_string(function.info.architecture)))) +
          "\n";
  if (!analysis.graph().doubt().empty())
    text += style(Tone::warning, "// edges may be missing: " + analysis.graph().doubt()) + "\n";
  std::string last_source;
  for (InstructionId id = 0; id < function.instructions.size(); ++id) {
    const Instruction& instruction = function.instructions[id];
    const BlockId block = analysis.graph().block_of(id);
    if (block == no_id ? id > 0 && !function.instructions[id - 1].padding : analysis.graph().block(block).begin == id) {
      text += style(Tone::warning, printable("  // " + (block == no_id ? "padding" : block_heading(analysis, block)))) +
              "\n";
    }
    std::string note = instruction.padding ? "" : site_of(function, id).where;
    if (note == std::exchange(last_source, note)) note.clear();
    if (instruction.spill) note += note.empty() ? "spill" : ", spill";
    text += style(Tone::faint, fmt::format("  /*{:04x}*/", instruction.offset));
    if (options.control) text += style(Tone::faint, fmt::format(" /*{}*/", control_of(instruction.schedule)));
    text += note.empty() ? fmt::format("  {} ;\n", printable(instruction.text))
                         : fmt::format("  {:56} {}\n", printable(instruction.text) + " ;",
                                       style(Tone::faint, "// " + printable(note)));
  }
  return text;
}

std::string matches_as_text(const FunctionMatches& found, const Style& style) {
  std::string text = style(Tone::strong, describe(*found.function)) + " " +
                     style(Tone::faint, printable(found.function->origin)) + "\n";
  for (const std::vector<Site>& match : found.matches) {
    if (match.size() > 1 && &match != &found.matches.front()) text += "  --\n";
    for (const Site& site : match) {
      text += site.where.empty() ? fmt::format("  {:04x}  {}\n", site.offset.value_or(0), printable(site.text))
                                 : fmt::format("  {:04x}  {:56} {}\n", site.offset.value_or(0), printable(site.text),
                                               style(Tone::faint, printable(site.where)));
    }
  }
  return text;
}

}  // namespace sassert
