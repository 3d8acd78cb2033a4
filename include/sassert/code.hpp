#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <sassert/error.hpp>
#include <string>
#include <vector>

namespace sassert::v1 {

struct Operand {
  enum class Kind : std::uint8_t {
    reg,       // R2, !P0, -UR4
    integer,   // 0x10
    real,      // 0.5
    constant,  // c[bank][registers + value]
    address,   // [registers + value]
    other,     // SR_TID.X, a branch's target, a descriptor
  };
  // `unknown` belongs to an opcode that sassert does not know.
  enum class Role : std::uint8_t { read, written, unknown };

  Kind kind = Kind::other;
  Role role = Role::read;
  std::vector<std::string> registers;  // each one that it covers: R4 to R7 for the R4 of LDG.E.128
  std::int64_t value = 0;
  double real = 0;
  int bank = 0;
  std::string symbol;    // "SR_TID.X"
  std::string suffix;    // "H0_H0"
  bool negated = false;  // by -, ! or ~
  bool absolute = false;
};

struct Instruction {
  std::uint32_t offset = 0;
  std::string text;
  std::string guard;  // "P0", "!P0" or empty
  std::string opcode;
  std::vector<std::string> modifiers;
  std::vector<Operand> operands;
  std::string operation;  // the portable name, such as "load.global.b128"; empty if it has none
  std::string source;     // "scale.cu:14"; empty without -lineinfo
  std::string function;   // set if it is in a separately compiled callee, from whose start `offset` then counts
};

// Instructions that run one after another. All numbers here and in Loop are positions in Code's vectors.
struct Block {
  std::size_t begin = 0;
  std::size_t end = 0;
  std::vector<std::size_t> successors;
};

struct Loop {
  std::size_t header = 0;
  std::vector<std::size_t> blocks;  // with those of inner loops
  std::optional<std::size_t> parent;
};

// A kernel and the functions that it calls, without the padding at their ends.
struct Code {
  std::vector<Instruction> instructions;
  std::vector<Block> blocks;
  std::vector<Loop> loops;
};

struct Match {
  std::string kernel;
  std::string symbol;
  std::string arch;
  std::vector<Instruction> instructions;    // one for each line of the pattern
  std::map<std::string, Operand> captures;  // "x" for $x
};

}  // namespace sassert::v1
