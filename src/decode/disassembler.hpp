#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "isa/architecture.hpp"

namespace sassert {

struct Encoding {
  uint64_t low = 0;
  uint64_t high = 0;

  bool operator==(const Encoding&) const = default;
};

// Stalls and scoreboards (bits 105 to 121) never show in the text. The yield bit does, by hiding `.reuse`.
inline Encoding without_scheduling(Encoding encoding) {
  constexpr uint64_t scheduling = ((uint64_t{1} << 17) - 1) << (105 - 64);
  constexpr uint64_t yield = uint64_t{1} << (109 - 64);
  const bool reuses = encoding.high >> (122 - 64) != 0;
  encoding.high &= ~scheduling | (reuses ? yield : 0);
  return encoding;
}

// A code address in a Disassembler's text is the distance from the instruction, in decimal, between two of these.
inline constexpr char distance_mark = '\t';

// The authority on what an encoding says.
class Disassembler {
 public:
  virtual ~Disassembler() = default;

  // Equal for two architectures, or two runs, only if every encoding gives the same text.
  virtual std::string identity(Architecture architecture) = 0;

  // One line for each encoding, each ended by '\n'. May be called from several threads.
  virtual std::string disassemble(Architecture architecture, std::span<const Encoding> encodings) = 0;
};

}  // namespace sassert
