#include "sass/operand_parser.hpp"

#include <bit>
#include <charconv>
#include <limits>
#include <utility>

#include "support/error.hpp"

namespace sassert {
namespace {

using File = Register::File;
using Kind = Operand::Kind;

std::optional<Register> sass_register(std::string_view word) {
  const bool uniform = take_prefix(word, "U");
  if (word.size() < 2) return std::nullopt;
  const char letter = word.front();
  word.remove_prefix(1);
  Register reg;
  if (letter == 'R') reg.file = uniform ? File::uniform : File::general;
  if (letter == 'P') reg.file = uniform ? File::uniform_predicate : File::predicate;
  if (letter == 'B' && !uniform) reg.file = File::convergence;
  if (!reg) return std::nullopt;
  if (word == (letter == 'P' ? "T" : "Z")) {
    reg.index = Register::fixed;
    return reg;
  }
  const auto index = parse_digits(word);
  if (!index || *index > 255) return std::nullopt;
  reg.index = static_cast<uint32_t>(*index);
  return reg;
}

class OperandParser {
 public:
  OperandParser(std::string_view& text, const Syntax& syntax) : text_(text), whole_(text), syntax_(syntax) {}

  Operand parse() {
    operand_.negated = eat('-');
    if (!operand_.negated) eat('+');
    operand_.inverted = eat('!') || eat('~');
    operand_.absolute = eat('|');
    read_body();
    read_suffix();
    if (operand_.absolute) {
      expect('|');
      read_suffix();
    }
    if (operand_.is_number() && operand_.negated) {
      operand_.negated = false;
      operand_.value = wrapping_sum(0, operand_.value, true);
      operand_.real = -operand_.real;
    }
    return std::move(operand_);
  }

 private:
  static int64_t wrapping_sum(int64_t a, int64_t b, bool subtract) {
    return static_cast<int64_t>(static_cast<uint64_t>(a) +
                                (subtract ? -static_cast<uint64_t>(b) : static_cast<uint64_t>(b)));
  }

  [[noreturn]] void fail() const { throw Error(fmt::format("cannot read the operand at '{}'", abridge(whole_, 40))); }

  bool eat(char c) {
    if (!text_.starts_with(c)) return false;
    text_.remove_prefix(1);
    return true;
  }

  void expect(char c) {
    take_while(text_, is_blank);
    if (!eat(c)) fail();
  }

  // Takes "(...)" with whatever it holds.
  std::string_view take_parenthesised() {
    int depth = 0;
    const std::string_view inside = take_while(text_, [&](char c) {
      depth += c == '(' ? 1 : c == ')' ? -1 : 0;
      return depth > 0;
    });
    if (inside.empty()) fail();
    expect(')');
    return inside.substr(1);
  }

  void read_body() {
    if (eat('[')) {
      operand_.kind = Kind::address;
      read_brackets();
    } else if (eat('`')) {
      operand_.kind = Kind::target;
      operand_.symbol = take_parenthesised();
    } else if (text_.starts_with(".L")) {
      operand_.kind = Kind::target;
      operand_.symbol = take_while(text_, [](char c) { return is_name(c) || c == '.'; });
    } else if (take_prefix(text_, "32@lo") || take_prefix(text_, "32@hi")) {
      operand_.kind = Kind::relocated;
      operand_.symbol = take_parenthesised();
    } else if (!read_number(operand_)) {
      read_named();
    }
  }

  void read_named() {
    const std::string_view word = take_word();
    if (const auto reg = as_register(word)) {
      operand_.reg = *reg;
    } else if (syntax_.dialect == Dialect::ptx) {
      operand_.kind = Kind::symbol;
      operand_.symbol = word;
      if (eat('+')) operand_.value = take_integer();
    } else if (eat('[')) {
      read_indexed(word);
    } else if (word == "PR" || word == "UPR") {
      operand_.kind = Kind::predicates;
      operand_.reg = {.file = word == "PR" ? File::predicate : File::uniform_predicate, .count = 7};
    } else if (word == "INF" || word == "QNAN" || word == "SNAN") {
      operand_.kind = Kind::real;
      operand_.real =
          word == "INF" ? std::numeric_limits<double>::infinity() : std::numeric_limits<double>::quiet_NaN();
    } else {
      if (!is_word(word.front())) fail();
      operand_.kind = Kind::symbol;
      operand_.symbol = word;
    }
  }

  std::string_view take_word() {
    const char* start = text_.data();
    const std::string_view word = take_while(text_, is_name);
    if (word.empty()) fail();
    if (word == "from" && syntax_.placeholder && text_.starts_with('(')) take_parenthesised();
    return {start, text_.data()};
  }

  std::optional<Register> as_register(std::string_view word) const {
    // nvcc's PTX labels start with "$L__", and its strings with "$str".
    const bool is_variable = word.starts_with('$') && !word.starts_with("$L__") && !word.starts_with("$str");
    if (syntax_.placeholder && (word == "_" || word.starts_with("from(") || is_variable ||
                                (word.starts_with('$') && syntax_.dialect == Dialect::sass))) {
      return Register{.index = syntax_.placeholder(word), .file = File::placeholder};
    }
    if (syntax_.dialect == Dialect::sass) return sass_register(word);
    const auto index = syntax_.ptx_register(word);
    return index ? std::optional(Register{.index = *index, .file = File::ptx}) : std::nullopt;
  }

  // After "c[", "desc[", "gdesc[" and the like.
  void read_indexed(std::string_view name) {
    const bool any_bank = name == "c" && syntax_.placeholder && take_prefix(text_, "_]");
    if (!any_bank) read_brackets();
    // nvdisasm sometimes prints "c[0x0] [0x16c]".
    if (!take_prefix(text_, "[") && !take_prefix(text_, " [")) {
      if (name == "c") fail();
      operand_.kind = Kind::descriptor;
      operand_.symbol = name;
      return;
    }
    operand_.kind = name == "desc" ? Kind::address : Kind::constant;
    if (name != "desc" && name != "c" && name != "cx") fail();
    operand_.bank = any_bank ? Operand::any_bank : static_cast<int16_t>(operand_.value);
    operand_.descriptor = std::exchange(operand_.uniform, {});
    operand_.reg = {};
    operand_.value = 0;
    operand_.any_value = false;
    read_brackets();
  }

  // After '[': a sum of registers and an offset.
  void read_brackets() {
    take_while(text_, is_blank);
    if (syntax_.placeholder && text_.starts_with("_]")) operand_.any_value = true;
    for (bool first = true; first || !eat(']'); first = false) {
      // A PTX texture address is a list, "[%rd1, {%r1, %r2}]", of which the handle is kept.
      if (!first && syntax_.dialect == Dialect::ptx && eat(',')) {
        take_while(text_, [](char c) { return c != ']'; });
        continue;
      }
      if (!first && !eat('+') && !text_.starts_with('-')) fail();
      take_while(text_, is_blank);
      read_term(first);
      take_while(text_, is_blank);
    }
  }

  void read_term(bool first) {
    if (eat('`') || text_.starts_with('(')) {
      take_parenthesised();
      operand_.any_value = true;
      return;
    }
    if (text_.empty() || text_.front() == '-' || is_digit(text_.front())) {
      operand_.value = wrapping_sum(operand_.value, take_integer(), false);
      return;
    }
    const std::string_view word = take_word();
    const auto reg = as_register(word);
    if (!reg && syntax_.dialect == Dialect::sass) fail();
    if (!reg) {
      operand_.symbol = word;
    } else if (word == "_" && !first) {
      operand_.any_value = true;
    } else if (!reg->is_fixed()) {
      Register& place = reg->file == File::uniform || operand_.reg ? operand_.uniform : operand_.reg;
      place = *reg;
      if (take_prefix(text_, ".64")) place.count = 2;
    } else {
      take_prefix(text_, ".64");
    }
    read_suffix();
  }

  int64_t take_integer() {
    const bool negative = eat('-');
    const bool hexadecimal = take_prefix(text_, "0x");
    const auto digits = parse_digits(take_while(text_, is_word), hexadecimal ? 16 : 10);
    if (!digits) fail();
    return wrapping_sum(0, static_cast<int64_t>(*digits), negative);
  }

  bool read_number(Operand& number) {
    if (text_.empty() || !is_digit(text_.front())) return false;
    std::string_view rest = text_;
    std::string_view word = take_while(rest, is_word);
    const bool ptx = syntax_.dialect == Dialect::ptx;
    if (ptx && word.ends_with('U')) word.remove_suffix(1);
    const bool hexadecimal = take_prefix(word, "0x") || take_prefix(word, "0X");
    // PTX writes the bits of a float as 0f3F800000, and of a double as 0d3FF0000000000000.
    const bool float_bits =
        ptx && !hexadecimal && word.size() > 2 && word[0] == '0' && contains(std::string_view("fFdD"), word[1]);
    const auto digits = parse_digits(word.substr(float_bits ? 2 : 0), hexadecimal || float_bits ? 16 : 10);
    if (hexadecimal || float_bits || (ptx && digits && !rest.starts_with('.'))) {
      if (!digits) fail();
      text_ = rest;
      number.kind = float_bits ? Kind::real : Kind::integer;
      if (!float_bits) number.value = static_cast<int64_t>(*digits);
      if (float_bits && word.size() <= 10) number.real = std::bit_cast<float>(static_cast<uint32_t>(*digits));
      if (float_bits && word.size() > 10) number.real = std::bit_cast<double>(*digits);
      return true;
    }
    const char* end = text_.data() + text_.size();
    const auto [next, error] = std::from_chars(text_.data(), end, number.real);
    if (error != std::errc() || (next != end && is_word(*next))) {
      number.real = 0;
      return false;  // a texture's "2D"
    }
    text_ = {next, end};
    number.kind = Kind::real;
    return true;
  }

  void read_suffix() {
    while (eat('.')) {
      const std::string_view part = take_while(text_, is_word);
      if (part.empty()) fail();
      if (part == "reuse") continue;
      if (!operand_.suffix.empty()) operand_.suffix += '.';
      operand_.suffix += part;
    }
  }

  std::string_view& text_;
  std::string_view whole_;
  const Syntax& syntax_;
  Operand operand_;
};

}  // namespace

Operand take_operand(std::string_view& text, const Syntax& syntax) { return OperandParser(text, syntax).parse(); }

}  // namespace sassert
