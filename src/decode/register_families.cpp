#include "decode/register_families.hpp"

#include <fmt/format.h>

#include <array>
#include <numeric>
#include <utility>

#include "support/text.hpp"

namespace sassert {
namespace {

// With fewer, a second start of nvdisasm would cost more than the families save.
constexpr size_t least_encodings = 50'000;

constexpr std::array field_shifts = {16, 24};
constexpr uint64_t zero_register = 0xff;

uint64_t field_of(Encoding encoding, int shift) { return encoding.low >> shift & 0xff; }

// RZ can change an opcode's spelling, as in IMAD.MOV, so it stays part of the key.
std::pair<uint64_t, uint64_t> family_key(Encoding encoding) {
  Encoding key = without_scheduling(encoding);
  for (const int shift : field_shifts) {
    if (field_of(key, shift) != zero_register) key.low &= ~(uint64_t{0xff} << shift);
  }
  return {key.low, key.high};
}

// A line cut at its general registers: "FADD R", 0, ", R", 2, ", 1".
struct CutLine {
  std::vector<std::string_view> pieces;
  std::vector<uint64_t> numbers;
};

CutLine cut_at_registers(std::string_view line) {
  CutLine cut;
  size_t start = 0;
  for (size_t i = 1; i + 1 < line.size(); ++i) {
    if (line[i] != 'R' || is_word(line[i - 1]) || line[i - 1] == '.' || !is_digit(line[i + 1])) continue;
    std::string_view rest = line.substr(i + 1);
    cut.pieces.push_back(line.substr(start, i + 1 - start));
    cut.numbers.push_back(parse_digits(take_while(rest, is_digit)).value_or(zero_register));
    start = line.size() - rest.size();
  }
  cut.pieces.push_back(line.substr(start));
  return cut;
}

}  // namespace

RegisterFamilies::RegisterFamilies(std::span<const Encoding> encodings)
    : encodings_(encodings), sorted_(encodings.size()), line_of_(encodings.size()) {
  std::iota(sorted_.begin(), sorted_.end(), 0);
  if (encodings.size() < least_encodings) {
    asked_ = sorted_;
    return;
  }
  const auto key = [&](uint32_t position) { return family_key(encodings[position]); };
  std::ranges::stable_sort(sorted_, {}, key);
  for (auto first = sorted_.begin(); first != sorted_.end();) {
    const auto end = std::find_if(first, sorted_.end(), [&](uint32_t other) { return key(other) != key(*first); });
    add_family({std::exchange(first, end), end});
  }
}

// Each byte that varies in the family must vary among its witnesses.
void RegisterFamilies::add_family(std::span<uint32_t> members) {
  Family family{.members = members, .witnesses = 1};
  const auto differs = [&](uint32_t member, int shift) {
    return field_of(encodings_[member], shift) != field_of(encodings_[members.front()], shift);
  };
  const auto call_witness = [&](const auto& is_suitable) {
    const auto found = std::ranges::find_if(members, is_suitable);
    if (found != members.end() && std::cmp_greater_equal(found - members.begin(), family.witnesses)) {
      std::swap(*found, members[family.witnesses++]);
    }
  };
  // One witness can do for both, if its two bytes can be told apart.
  call_witness([&](uint32_t member) {
    return differs(member, field_shifts[0]) && differs(member, field_shifts[1]) &&
           field_of(encodings_[member], field_shifts[0]) != field_of(encodings_[member], field_shifts[1]);
  });
  for (const int shift : field_shifts) call_witness([&](uint32_t member) { return differs(member, shift); });
  asked_.insert(asked_.end(), members.begin(), members.begin() + static_cast<ptrdiff_t>(family.witnesses));
  if (family.witnesses < members.size()) families_.push_back(family);
}

std::vector<Encoding> RegisterFamilies::questions() const {
  std::vector<Encoding> questions;
  questions.reserve(asked_.size());
  for (const uint32_t position : asked_) questions.push_back(encodings_[position]);
  return questions;
}

void RegisterFamilies::answer(const std::string& lines) {
  size_t start = text_.size();
  text_ += lines;
  for (const uint32_t position : std::exchange(asked_, {})) {
    const size_t end = text_.find('\n', start) + 1;
    line_of_[position] = {start, end - start};
    start = end;
  }
  for (const Family& family : std::exchange(families_, {})) {
    if (!derive(family)) std::ranges::copy(family.members.subspan(family.witnesses), std::back_inserter(asked_));
  }
}

bool RegisterFamilies::derive(const Family& family) {
  std::vector<CutLine> cuts;
  for (const uint32_t witness : family.members.first(family.witnesses)) {
    cuts.push_back(cut_at_registers(std::string_view(text_).substr(line_of_[witness].first, line_of_[witness].second)));
    if (cuts.back().pieces != cuts.front().pieces) return false;
  }
  const auto at_all_witnesses = [&](const auto& holds) {
    for (size_t i = 0; i < cuts.size(); ++i) {
      if (!holds(cuts[i], encodings_[family.members[i]])) return false;
    }
    return true;
  };

  // A register that varies must follow exactly one byte, and a byte that varies exactly one register.
  const CutLine& first = cuts.front();
  std::vector<int> followed(first.numbers.size());
  for (size_t place = 0; place < followed.size(); ++place) {
    if (at_all_witnesses([&](const CutLine& cut, Encoding) { return cut.numbers[place] == first.numbers[place]; }))
      continue;
    const auto follows = [&](int shift) {
      return at_all_witnesses(
          [&](const CutLine& cut, Encoding witness) { return cut.numbers[place] == field_of(witness, shift); });
    };
    if (follows(field_shifts[0]) == follows(field_shifts[1])) return false;
    followed[place] = follows(field_shifts[0]) ? field_shifts[0] : field_shifts[1];
  }
  for (const int shift : field_shifts) {
    const uint64_t usual = field_of(encodings_[family.members.front()], shift);
    const bool is_steady =
        at_all_witnesses([&](const CutLine&, Encoding witness) { return field_of(witness, shift) == usual; });
    if (std::ranges::count(followed, shift) != (is_steady ? 0 : 1)) return false;
  }

  std::string derived;
  for (const uint32_t member : family.members.subspan(family.witnesses)) {
    const size_t start = derived.size();
    for (size_t place = 0; place < followed.size(); ++place) {
      derived += first.pieces[place];
      derived +=
          fmt::format_int(followed[place] == 0 ? first.numbers[place] : field_of(encodings_[member], followed[place]))
              .c_str();
    }
    derived += first.pieces.back();
    line_of_[member] = {text_.size() + start, derived.size() - start};
  }
  text_ += derived;
  return true;
}

std::string RegisterFamilies::lines() const {
  std::string lines;
  lines.reserve(text_.size());
  for (const auto& [start, length] : line_of_) lines.append(text_, start, length);
  return lines;
}

}  // namespace sassert
