#include "binary/module_data.hpp"

#include "binary/elf.hpp"
#include "binary/names.hpp"
#include "support/cache.hpp"
#include "support/text.hpp"

namespace sassert {
namespace {

// An assert keeps __FILE__, which has the folder of the build.
std::string_view without_folder(std::string_view text) {
  text = text.substr(0, text.find('\0'));
  const bool is_path = text.find('%') == std::string_view::npos &&
                       lists("cu cuh h hh hpp hxx inl c cc cpp cxx", ' ', text.substr(text.rfind('.') + 1));
  return is_path ? text.substr(text.rfind('/') + 1) : text;
}

class DataReader {
 public:
  explicit DataReader(Bytes cubin) : elf_(cubin), symbols_(elf_.symbols()) {}

  ModuleData read() {
    for (size_t index = 0; index < elf_.sections().size(); ++index) {
      const size_t target = elf_.sections()[index].header.sh_info;
      if (!holds_variables(target)) continue;
      for (const ElfFile::Relocation& relocation : elf_.relocations(index)) {
        if (relocation.symbol >= symbols_.size()) throw Error("damaged: a cubin refers to a symbol that it lacks");
        const int64_t addend = relocation.addend.value_or(0);
        pointers_[target][static_cast<uint32_t>(relocation.offset)] =
            name_of(symbols_[relocation.symbol]) + (addend == 0 ? "" : fmt::format("+{:#x}", addend));
      }
    }
    for (const auto& [section, pointers] : pointers_) {
      if (elf_.sections()[section].name == ".nv.constant4") data_.addresses = pointers;
    }
    for (const ElfFile::Symbol& symbol : symbols_) {
      if (symbol.entry.st_size != 0 && holds_variables(symbol.section)) add_variable(symbol);
    }
    return std::move(data_);
  }

 private:
  bool holds_variables(size_t section) const {
    return section < elf_.sections().size() &&
           lists(".nv.constant3 .nv.constant4 .nv.global.init", ' ', elf_.sections()[section].name);
  }

  std::string_view bytes_of(const ElfFile::Symbol& symbol) const {
    if (!holds_variables(symbol.section)) return {};
    return elf_.sections()[symbol.section]
        .contents.slice(symbol.entry.st_value, symbol.entry.st_size, "variable")
        .view();
  }

  // __unnamed_1 is an assert's __PRETTY_FUNCTION__, which changes with the function's name.
  std::string name_of(const ElfFile::Symbol& symbol) const {
    if (!symbol.name.starts_with("$str")) return stable_symbol(symbol.name);
    return fmt::format("the string \"{}\"", without_folder(bytes_of(symbol)));
  }

  void add_variable(const ElfFile::Symbol& symbol) {
    const std::string& name = data_.names[std::string(symbol.name)] = name_of(symbol);
    const auto start = static_cast<uint32_t>(symbol.entry.st_value);
    if (elf_.sections()[symbol.section].name == ".nv.constant3") data_.constants[start] = name;
    if (symbol.name.starts_with("$str") || symbol.name.starts_with("__unnamed_")) return;
    std::string pointers;
    const ModuleData::Bank& all = pointers_[symbol.section];
    for (auto at = all.lower_bound(start); at != all.end() && at->first - start < symbol.entry.st_size; ++at)
      pointers += fmt::format("{} {}\n", at->first - start, at->second);
    // A linked cubin may have several static variables of one name.
    data_.contents[name] += cache_key({bytes_of(symbol), pointers});
  }

  ElfFile elf_;
  std::vector<ElfFile::Symbol> symbols_;
  std::map<size_t, ModuleData::Bank> pointers_;  // by section
  ModuleData data_;
};

}  // namespace

ModuleData read_module_data(Bytes cubin) { return DataReader(cubin).read(); }

}  // namespace sassert
