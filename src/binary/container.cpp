#include "binary/container.hpp"

#include <ar.h>

#include "binary/cubin.hpp"
#include "binary/elf.hpp"
#include "binary/fatbin.hpp"
#include "support/text.hpp"

namespace sassert {
namespace {

bool is_elf(Bytes data) { return data.view().starts_with(ELFMAG); }
bool is_archive(Bytes data) { return data.view().starts_with(ARMAG); }
bool is_thin_archive(Bytes data) { return data.view().starts_with("!<thin>\n"); }

std::vector<Module> elf_modules(Bytes data, const std::string& origin) {
  const ElfFile elf(data);
  if (elf.header().e_machine == EM_CUDA) {
    return {{.kind = Module::Kind::cubin,
             .architecture = cubin_architecture(elf),
             .origin = origin,
             .stored = data,
             .unpacked_size = data.size()}};
  }
  const bool device_linked = elf.header().e_type != ET_REL && elf.find_section(".nv_fatbin") != nullptr;
  std::vector<Module> modules;
  for (const ElfFile::Section& section : elf.sections()) {
    const bool relocatable = section.name == "__nv_relfatbin";
    if (!relocatable && section.name != ".nv_fatbin") continue;
    for (Module& module : read_fatbins(section.contents, origin)) {
      if (relocatable && device_linked) {
        // The cubins that went into the device linker never run, but only their fatbins have the PTX.
        if (module.kind != Module::Kind::ptx) continue;
        module.fatbin = nullptr;
      }
      modules.push_back(std::move(module));
    }
  }
  return modules;
}

std::vector<Module> member_modules(Bytes data, const std::string& origin) {
  return at_place(origin, [&] {
    if (is_archive(data)) throw Error("an archive inside an archive is not read; extract it with `ar x`");
    if (is_fatbin(data)) return read_fatbins(data, origin);
    return is_elf(data) ? elf_modules(data, origin) : std::vector<Module>();
  });
}

std::vector<Module> archive_modules(Bytes data, const std::string& origin) {
  const ElfHandle archive = open_elf(data);
  std::vector<Module> modules;
  uint64_t end = SARMAG;
  for (Elf_Cmd command = ELF_C_READ_MMAP; command != ELF_C_NULL;) {
    const ElfHandle member(elf_begin(-1, command, archive.get()));
    const Elf_Arhdr* header = elf_getarhdr(member.get());
    if (header == nullptr) break;
    const auto start = static_cast<uint64_t>(elf_getbase(member.get()));
    const std::string name = fmt::format("{}({})", origin, header->ar_name);
    // libelf shortens a member that is cut off, so the size is taken from the header's own text.
    const Bytes contents = at_place(name, [&] {
      const Bytes size =
          data.slice(start - sizeof(ar_hdr) + offsetof(ar_hdr, ar_size), sizeof(ar_hdr::ar_size), "size");
      return data.slice(start, parse_digits(trim(size.view())).value_or(UINT64_MAX), "end of this member");
    });
    std::ranges::move(member_modules(contents, name), std::back_inserter(modules));
    end = start + contents.size();
    command = elf_next(member.get());
  }
  if (end + 1 < data.size()) {
    throw Error(
        fmt::format("{}: truncated or damaged: an archive member cannot be read; rebuild or copy it again", origin));
  }
  return modules;
}

}  // namespace

bool is_binary(Bytes data) { return is_elf(data) || is_archive(data) || is_thin_archive(data) || is_fatbin(data); }

std::vector<Module> find_modules(Bytes data, const std::string& origin) {
  if (is_thin_archive(data)) {
    throw Error(fmt::format("{}: a thin archive holds no code itself; pass the objects that `ar t` lists", origin));
  }
  return is_archive(data) ? archive_modules(data, origin) : member_modules(data, origin);
}

}  // namespace sassert
