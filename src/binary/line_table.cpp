#include "binary/line_table.hpp"

#include <elfutils/libdw.h>

#include <algorithm>

#include "binary/elf.hpp"

namespace sassert {
namespace {

// Every function starts at address 0 until the driver places it. Giving each the address (section << 32) lets one
// line table tell them apart.
std::string with_placed_functions(Bytes cubin, const ElfFile& elf, const ElfFile::Section& lines) {
  std::string image(cubin.view());
  const std::vector<ElfFile::Symbol> symbols = elf.symbols();
  for (size_t index = 0; index < elf.sections().size(); ++index) {
    const std::string_view name = elf.sections()[index].name;
    if (name != ".rel.debug_line" && name != ".rela.debug_line") continue;
    for (const ElfFile::Relocation& relocation : elf.relocations(index)) {
      if (relocation.symbol >= symbols.size()) continue;
      const ElfFile::Symbol& symbol = symbols[relocation.symbol];
      if (symbol.section >= elf.sections().size() || !elf.sections()[symbol.section].name.starts_with(".text."))
        continue;
      const uint64_t stored = lines.contents.u64(relocation.offset, "line table address");
      const uint64_t address = (uint64_t{symbol.section} << 32) + symbol.entry.st_value +
                               (relocation.addend ? static_cast<uint64_t>(*relocation.addend) : stored);
      std::memcpy(&image[lines.header.sh_offset + relocation.offset], &address, sizeof address);
    }
  }
  return image;
}

void add_rows(Dwarf_Lines* rows, size_t count, std::map<size_t, std::vector<SourceLine>>& tables) {
  for (size_t index = 0; index < count; ++index) {
    Dwarf_Line* row = dwarf_onesrcline(rows, index);
    Dwarf_Addr address = 0;
    bool ends_sequence = false;
    dwarf_lineaddr(row, &address);
    dwarf_lineendsequence(row, &ends_sequence);
    if (ends_sequence) continue;

    constexpr int deepest_inlining = 1000;  // a damaged table could form a cycle
    for (int depth = 0; depth < deepest_inlining && dwarf_linecontext(rows, row) != nullptr; ++depth) {
      row = dwarf_linecontext(rows, row);
    }
    const char* file = dwarf_linesrc(row, nullptr, nullptr);
    SourceLine line{.offset = static_cast<uint32_t>(address), .file = file != nullptr ? file : ""};
    dwarf_lineno(row, &line.line);
    tables[address >> 32].push_back(std::move(line));
  }
}

}  // namespace

std::map<size_t, std::vector<SourceLine>> read_line_tables(Bytes cubin) {
  std::map<size_t, std::vector<SourceLine>> tables;
  const ElfFile elf(cubin);
  const ElfFile::Section* lines = elf.find_section(".debug_line");
  if (lines == nullptr) return tables;

  const std::string image = with_placed_functions(cubin, elf, *lines);
  const ElfHandle placed = open_elf(Bytes(image));
  const std::unique_ptr<Dwarf, decltype(&dwarf_end)> dwarf(dwarf_begin_elf(placed.get(), DWARF_C_READ, nullptr),
                                                           dwarf_end);
  Dwarf_CU* unit = nullptr;
  Dwarf_Lines* rows = nullptr;
  size_t count = 0;
  for (Dwarf_Off next = 0; dwarf_next_lines(dwarf.get(), next, &next, &unit, nullptr, nullptr, &rows, &count) == 0;) {
    add_rows(rows, count, tables);
  }
  for (auto& [section, table] : tables) std::ranges::stable_sort(table, {}, &SourceLine::offset);
  return tables;
}

}  // namespace sassert
