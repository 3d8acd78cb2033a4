#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "isa/function_info.hpp"
#include "sass/instruction.hpp"

namespace sassert {

// The position of an instruction in its function.
using InstructionId = uint32_t;

// A kernel or device function with its code. Maps are keyed by offset.
struct Function {
  // A callee from another section, whose code has been appended from `offset` on.
  struct Appended {
    uint32_t offset = 0;
    std::string name;
  };

  FunctionInfo info;
  Dialect dialect = Dialect::sass;
  std::vector<Instruction> instructions;  // in order of offset
  std::map<uint32_t, std::vector<uint32_t>> indirect_targets;
  std::map<uint32_t, std::string> subroutines;  // the names of callees, where the input has them
  std::map<uint32_t, std::string> relocations;  // the symbol that an instruction refers to
  std::string literals;                         // the numbers behind c[0x2], which the instructions do not show
  std::vector<SourceLine> lines;
  std::vector<Appended> appended;
  // Calls to code that the input lacks, each with the callee in words. The driver's own routines are not among them.
  std::map<uint32_t, std::string> unresolved_calls;
  // Why some of the function's own instructions are missing, as in a listing that was cut. Empty if none are.
  std::string incomplete;

  std::optional<InstructionId> instruction_at(uint32_t offset) const;
  // Empty if the instruction refers to no symbol.
  std::string_view relocation_at(uint32_t offset) const;
  // ptxas leaves some loops by "@P0 CALL.REL.NOINC past; BRA top; past:", a call that never returns.
  bool is_jump_in_disguise(InstructionId call) const;
  // Null without line information.
  const SourceLine* source_line(uint32_t offset) const;
  // Null within the function's own section.
  const Appended* appended_at(uint32_t offset) const;
};

// Marks the branch to itself and the NOPs that round off a code section.
void mark_padding(std::vector<Instruction>& instructions);

// Appends the callees that `function` reaches through its relocations, and points the calls at them.
// `find` returns a function of the same module, or nothing; a callee that it lacks becomes an unresolved call.
void link_callees(Function& function, const std::function<std::optional<Function>(const std::string& symbol)>& find);

}  // namespace sassert
