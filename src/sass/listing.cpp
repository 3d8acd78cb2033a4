#include "sass/listing.hpp"

#include <set>
#include <utility>

#include "sass/parser.hpp"
#include "support/error.hpp"

namespace sassert {
namespace {

// The text between `before` and the next `after`.
std::optional<std::string_view> between(std::string_view text, std::string_view before, std::string_view after) {
  const size_t start = text.find(before);
  if (start == std::string_view::npos) return std::nullopt;
  text.remove_prefix(start + before.size());
  const size_t end = text.find(after);
  return end == std::string_view::npos ? std::nullopt : std::optional(text.substr(0, end));
}

bool starts_with_known_opcode(std::string_view text) {
  if (take_prefix(text, "@")) take_while(text, [](char c) { return is_word(c) || c == '!'; });
  take_while(text, is_blank);
  return find_opcode(Dialect::sass, take_while(text, is_word)) != nullptr;
}

// Labels inside a function: ".L_x_0", ".text.scale", or a subroutine's "$scale$_Z6calleef".
bool is_local_label(std::string_view label) { return label.starts_with('.') || label.starts_with('$'); }

class ListingReader {
 public:
  explicit ListingReader(const std::string& file) : file_(file) {}

  std::vector<Function> read(std::string_view text) {
    std::optional<Error> first_error;
    for (int number = 1; !text.empty(); ++number) {
      try {
        read_line(trim(take_until(text, '\n')));
      } catch (const Error& error) {
        // Until a real instruction shows, this may be any other text.
        if (!first_error) first_error.emplace(Span{.file = file_, .line = number, .column = 1}, error.what());
      }
      if (first_error && is_listing_) throw Error(*first_error);
    }
    finish_function();
    return is_listing_ ? std::move(functions_) : std::vector<Function>();
  }

 private:
  void read_line(std::string_view line) {
    if (line.empty()) return;
    if (line.starts_with("//## File")) return read_source_line(line);
    if (take_prefix(line, "// Function : ")) return read_own_heading(line);
    if (line.starts_with("// PTX of ")) {
      finish_function();
      in_other_section_ = true;
    }
    if (line == "// a device function") current_.info.kind = FunctionInfo::Kind::device_function;
    if (line == "// only a part of it") current_.incomplete = "the listing is only a part of the function";
    if (line.starts_with("//") || line.starts_with('#') || line.starts_with("```")) return;
    if (read_heading(line)) return;
    if (in_other_section_) return;

    if (std::string_view rest = line; const auto label = take_label(rest)) {
      if (rest.starts_with("//")) rest = {};
      if (is_local_label(*label) || rest.empty()) {
        read_label(*label);
        line = rest;
      }
    } else if (line.ends_with(':') && line.find('(') != std::string_view::npos) {
      return read_label(line.substr(0, line.size() - 1));
    }
    if (!line.empty() && !line.starts_with('.')) read_code(line);
  }

  // As `sassert show` writes it: "SYMBOL for sm_90".
  void read_own_heading(std::string_view line) {
    const size_t split = line.rfind(" for ");
    start_function(line.substr(0, split));
    in_other_section_ = false;
    is_tool_output_ = true;
    architecture_ = parse_architecture(line.substr(line.rfind(' ') + 1)).value_or(Architecture{});
  }

  bool read_heading(std::string_view line) {
    if (take_prefix(line, "Function :") || take_prefix(line, "Function:")) {
      start_function(trim(line));
      in_other_section_ = false;
    } else if (take_prefix(line, "code for ") || take_prefix(line, ".target")) {
      set_architecture(parse_architecture(trim(take_until(line, ','))));
    } else if (take_prefix(line, ".headerflags")) {
      read_header_flags(line);
      is_tool_output_ = true;
    } else if (line.starts_with(".section") && line.size() > 8 && is_blank(line[8])) {
      finish_function();
      is_tool_output_ = true;
      in_other_section_ = line.find(".text.") == std::string_view::npos;
    } else if (take_prefix(line, ".other")) {
      if (line.find("STO_CUDA_ENTRY") != std::string_view::npos) entries_.emplace(trim(take_until(line, ',')));
    } else if (take_prefix(line, ".type")) {
      declared_.emplace(trim(take_until(line, ',')));
    } else if (line.starts_with("Fatbin ") || line.starts_with("member ") || line.starts_with("..........")) {
      finish_function();
      // cuobjdump -ptx goes on with the PTX itself.
      in_other_section_ = line.starts_with("Fatbin ptx");
    } else {
      return false;
    }
    return true;
  }

  void read_header_flags(std::string_view flags) {
    std::optional<Architecture> named;
    for (std::string_view flag : split(between(flags, "\"", "\"").value_or(""), ' ')) {
      if (take_prefix(flag, "EF_CUDA_SM")) named = parse_architecture(flag);
    }
    if (named && flags.find("EF_CUDA_ACCELERATORS") != std::string_view::npos) {
      named->variant = Architecture::Variant::specific;
    }
    // The flags may leave out the variant that "code for sm_90a" gave.
    if (named && named->sm != architecture_.sm) set_architecture(named);
  }

  void set_architecture(std::optional<Architecture> architecture) {
    if (!architecture) return;
    if (!current_.instructions.empty()) finish_function();
    architecture_ = *architecture;
  }

  // With -gi, each line that says "inlined at" is followed by a line for that call site.
  void read_source_line(std::string_view line) {
    const auto file = between(line, "\"", "\", line ");
    if (!file) return;
    if (!std::exchange(awaits_call_site_, line.find(" inlined at ") != std::string_view::npos)) pending_places_.clear();
    line.remove_prefix(line.find("\", line ") + 8);
    pending_places_.emplace_back(*file, parse_digits(take_while(line, is_digit)).value_or(0) & INT32_MAX);
  }

  void read_label(std::string_view label) {
    if (is_local_label(label)) {
      pending_labels_.emplace_back(label);
    } else {
      start_function(label);
    }
  }

  void read_code(std::string_view line) {
    const std::string_view whole = line;
    std::optional<uint64_t> offset;
    if (const auto comment = line.starts_with("/*") ? between(line, "/*", "*/") : std::nullopt) {
      line = trim(line.substr(comment->size() + 4));
      if (line.empty()) return read_second_word(trim(*comment));
      offset = parse_digits(trim(*comment), 16);
      // `sassert show` puts its columns in comments.
      while (const auto column = line.starts_with("/*") ? between(line, "/*", "*/") : std::nullopt)
        line = trim(line.substr(column->size() + 4));
    }
    if (line.empty() || line.starts_with('.')) return;  // data
    // Headers come before a function's code. Within it, a line that is dropped could be the one that a check forbids.
    const bool is_known = starts_with_known_opcode(line);
    const bool has_end = line.find(';') != std::string_view::npos;
    if (!is_known && !offset && !line.starts_with('@') && current_.instructions.empty() &&
        !(has_end && is_upper(line[0])))
      return;

    const std::string_view code = line.substr(0, std::min({line.find(';'), line.find("/*"), line.find("//")}));
    if (const std::string_view rest =
            trim(line.substr(code.size() + (line.substr(code.size()).starts_with(';') ? 1 : 0)));
        !rest.empty() && !rest.starts_with('/') && !rest.starts_with('#')) {
      is_listing_ |= is_known && offset;
      throw Error("a listing has one instruction on each line");
    }
    is_listing_ |= is_known && offset;
    Instruction instruction =
        at_place(fmt::format("in '{}'", abridge(whole, 60)), [&] { return parse_instruction(code); });
    is_listing_ |= is_known && (has_end || !instruction.operands.empty());
    is_tool_output_ |= line.find("/* 0x") != std::string_view::npos;
    add(std::move(instruction), offset, between(code, "BRANCH_TARGETS ", "\""));
    constexpr std::string_view mention = " refers to ";
    if (const size_t symbol = line.rfind(mention); symbol != std::string_view::npos)
      current_.relocations[current_.instructions.back().offset] = line.substr(symbol + mention.size());
  }

  void read_second_word(std::string_view comment) {
    if (!take_prefix(comment, "0x") || current_.instructions.empty()) return;
    if (const auto high = parse_digits(comment, 16))
      current_.instructions.back().schedule = Schedule::from_high_word(*high);
  }

  void add(Instruction instruction, std::optional<uint64_t> offset, std::optional<std::string_view> table) {
    const bool is_first = current_.instructions.empty();
    const uint32_t expected = is_first ? 0 : current_.instructions.back().offset + instruction_bytes;
    if (offset && (*offset > INT32_MAX || (!is_first && *offset <= current_.instructions.back().offset))) {
      throw Error("the offsets go backwards; put a 'Function : NAME' line before each function");
    }
    instruction.offset = static_cast<uint32_t>(offset.value_or(expected));
    if (!is_first && instruction.offset != expected) {
      current_.incomplete =
          fmt::format("the listing skips from {:04x} to {:04x}", expected - instruction_bytes, instruction.offset);
    }
    for (std::string& label : std::exchange(pending_labels_, {})) {
      if (label.starts_with('$')) current_.subroutines[instruction.offset] = label;
      labels_[std::move(label)] = instruction.offset;
    }
    SourcePlace::Shared place;
    for (; !pending_places_.empty(); pending_places_.pop_back())
      place = SourcePlace::make(pending_places_.back().first, pending_places_.back().second, place);
    if (place) current_.lines.push_back({.offset = instruction.offset, .place = place});
    if (table) tables_[instruction.offset] = *table;
    require_within_limit(current_.instructions.size() + 1, current_.info.name.symbol);
    current_.instructions.push_back(std::move(instruction));
  }

  void start_function(std::string_view label) {
    finish_function();
    current_.info.name.symbol = label;
    if (declared_.contains(std::string(label)) && !entries_.contains(std::string(label))) {
      current_.info.kind = FunctionInfo::Kind::device_function;
    }
  }

  void resolve_target(Instruction& instruction) {
    // As a number, where BSSY and LEPC point reads as in a binary, however the labels are numbered.
    for (Operand& operand : instruction.operands) {
      if (instruction.flow() == Flow::mention && operand.kind == Operand::Kind::target &&
          labels_.contains(operand.symbol))
        operand.value = labels_[std::exchange(operand.symbol, {})];
    }
    if (instruction.flow() != Flow::jump && instruction.flow() != Flow::call) return;
    const bool is_call = instruction.flow() == Flow::call;
    const std::string label = instruction.operands.empty() ? "" : instruction.operands.back().symbol;
    const bool through_register = instruction.calls_through_operand();
    instruction.target = numeric_target(instruction);
    if (labels_.contains(label) && !through_register) instruction.target = labels_[label];

    if (instruction.target && current_.instruction_at(*instruction.target)) return;
    instruction.target.reset();
    if (!is_call) {
      current_.incomplete = fmt::format("the listing lacks the target of the branch at {:04x}", instruction.offset);
    } else if (!label.empty() && !through_register) {
      current_.relocations[instruction.offset] = label;
    } else if (through_register ? instruction.modifiers.has("ABS")
                                : !current_.relocations.contains(instruction.offset)) {
      current_.unresolved_calls[instruction.offset] = {.kind = Function::MissingCallee::Kind::unnamed};
    }
  }

  void resolve_tables() {
    for (const auto& [offset, table] : tables_) {
      std::vector<uint32_t> targets;
      const std::vector<std::string_view> labels = split(table, ',');
      for (const std::string_view label : labels) {
        std::string_view name = trim(label);
        if (const auto found = labels_.find(std::string(name)); found != labels_.end()) {
          targets.push_back(found->second);
        } else if (const auto number = take_prefix(name, "0x") ? parse_digits(name, 16) : std::nullopt;
                   number && *number <= INT32_MAX && current_.instruction_at(static_cast<uint32_t>(*number))) {
          targets.push_back(static_cast<uint32_t>(*number));
        }
      }
      if (targets.size() == labels.size()) current_.indirect_targets[offset] = std::move(targets);
    }
  }

  void finish_function() {
    const bool is_named = !current_.info.name.symbol.empty();
    if (!current_.instructions.empty()) {
      for (Instruction& instruction : current_.instructions) resolve_target(instruction);
      resolve_tables();
      mark_padding(current_.instructions);
      // A few lines that someone picked are taken as they are, but a tool's own output should reach its end.
      const Instruction& last = current_.instructions.back();
      if (is_named && is_tool_output_ && current_.instructions.front().offset != 0)
        current_.incomplete = "the listing lacks the function's start";
      if (is_named && is_tool_output_ && !last.padding && (last.can_fall_through() || last.flow() == Flow::call)) {
        current_.incomplete = fmt::format("the listing is cut off at {:04x}", last.offset);
      }
      // cuobjdump does not say which functions are kernels, but only the others return and never exit.
      const auto returns = [](const Instruction& i) { return i.flow() == Flow::ret && i.modifiers.has("ABS"); };
      const auto exits = [](const Instruction& i) { return i.opcode == "EXIT"; };
      if (std::ranges::any_of(current_.instructions, returns) && std::ranges::none_of(current_.instructions, exits))
        current_.info.kind = FunctionInfo::Kind::device_function;
      if (!is_named) current_.info.name.symbol = "listing";
      current_.info.architecture = architecture_;
      current_.info.origin = file_;
      functions_.push_back(std::move(current_));
    }
    current_ = {};
    labels_.clear();
    tables_.clear();
    pending_labels_.clear();
  }

  const std::string& file_;
  std::vector<Function> functions_;
  bool is_listing_ = false;
  bool in_other_section_ = false;
  bool is_tool_output_ = false;
  Architecture architecture_;
  std::set<std::string> declared_;
  std::set<std::string> entries_;

  Function current_;

  std::map<std::string, uint32_t> labels_;
  std::map<uint32_t, std::string> tables_;
  std::vector<std::string> pending_labels_;
  std::vector<std::pair<std::string, int>> pending_places_;  // innermost first
  bool awaits_call_site_ = false;
};

}  // namespace

bool is_listing_heading(std::string_view line) {
  constexpr std::string_view starts[] = {
      "Function :",  "Function:",     "Fatbin ",         "code for sm_",    "code version =", "arch = ",    "host = ",
      "producer = ", "identifier = ", "compile_size = ", "ptxasOptions = ", "====",           "..........", "```"};
  if (line == "compressed" || line == "has debug info" ||
      std::ranges::any_of(starts, [&](std::string_view start) { return line.starts_with(start); }))
    return true;
  // Compiler Explorer labels a function with its signature.
  if (line.ends_with("):") || line.ends_with(") const:")) return true;
  return lists(
      ".headerflags .target .elftype .section .sectioninfo .sectionflags .align .global .weak .type .size .other .loc "
      ".reg",
      ' ', take_while(line, [](char c) { return !is_blank(c); }));
}

std::vector<Function> read_listing(std::string_view text, const std::string& file) {
  return ListingReader(file).read(text);
}

}  // namespace sassert
