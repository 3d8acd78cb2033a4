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
