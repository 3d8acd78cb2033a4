#include "check/finding.hpp"

#include <filesystem>

namespace sassert {

Site site_of(const Function& function, InstructionId id) {
  const Instruction& instruction = function.instructions[id];
  const Function::Appended* callee = function.appended_at(instruction.offset);
  Site site{.text = instruction.text};
  if (function.dialect == Dialect::sass) site.offset = instruction.offset - (callee != nullptr ? callee->offset : 0);
  if (const SourceLine* line = function.source_line(instruction.offset)) {
    site.where = fmt::format("{}:{}", std::filesystem::path(line->file).filename().string(), line->line);
  }
  if (callee != nullptr) site.where += fmt::format("{}in {}", site.where.empty() ? "" : " ", abridge(callee->name, 40));
  return site;
}

}  // namespace sassert
