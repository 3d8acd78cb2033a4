#pragma once

#include <functional>
#include <map>

#include "decode/disassembler.hpp"
#include "decode/encoding_table.hpp"
#include "sass/parser.hpp"
#include "support/bytes.hpp"
#include "support/cache.hpp"

namespace sassert {

// Says what long work is under way. An empty text means that it is over.
using Progress = std::function<void(const std::string&)>;

// The machine code of one function.
struct Code {
  Architecture architecture;
  Bytes bytes;
};

// Turns machine code into text, asking the disassembler as little as it can: a function seen before comes from the
// cache, and of the others no encoding is sent twice.
class Decoder {
 public:
  Decoder(Disassembler& disassembler, Cache& cache, unsigned jobs, Progress progress = {})
      : disassembler_(disassembler), cache_(cache), jobs_(jobs), progress_(std::move(progress)) {}

  // For each function, a line for each instruction. The more functions in one call, the fewer processes start.
  std::vector<std::string> decode(std::span<const Code> functions);

 private:
  struct Dictionary {
    Architecture architecture;
    EncodingTable table;
  };

  void disassemble_new_encodings();

  Disassembler& disassembler_;
  Cache& cache_;
  unsigned jobs_;
  Progress progress_;
  std::map<std::string, Dictionary> dictionaries_;  // by the disassembler's identity
};

// Types the lines that Decoder::decode gave for `code`.
std::vector<Instruction> parse_decoded(std::string_view lines, Bytes code, const InstructionFilter& is_needed = {});

}  // namespace sassert
