#pragma once

#include "match/search.hpp"

namespace sassert {

// Whether a pattern is in a region. With no match and no doubt, it certainly is not.
struct Outcome {
  std::vector<Match> matches;  // certain ones
  std::string doubt;           // why there may be others; empty if there cannot be
};

// Stops at the first match.
Outcome match(const Pattern& pattern, const Subject& subject, const Region& region);

// A match from each instruction that starts one.
Outcome match_all(const Pattern& pattern, const Subject& subject, const Region& region);

// Whether `match_all` could look at more of an instruction than its mnemonic.
bool could_concern(const Pattern& pattern, const Instruction& instruction);

// The instructions that fit one line.
struct Census {
  std::vector<InstructionId> certain;
  std::vector<InstructionId> possible;  // unknown opcodes, or local accesses that may be spills
};

// Of the pattern's first line. Padding and filler that never runs are left out.
Census take_census(const Pattern& pattern, const Subject& subject, const Region& region);

// For `every A is B`: whether the instruction, which fits A, fits B with the same names.
bool fits_second_line(const Pattern& pair, const Subject& subject, InstructionId id);

// Why more instructions may fit than the census is certain of. Empty if none can.
std::string doubt_about(const Census& census, const Subject& subject, const Region& region);

// Why the region's code may be more than the input has. Empty if it is all there.
std::string missing_code(const Subject& subject, const Region& region);

}  // namespace sassert
