#include "binary/fatbin.hpp"

namespace sassert {
namespace {

constexpr uint32_t fatbin_magic = 0xBA55ED50;
constexpr uint64_t least_header_bytes = 16;
constexpr uint64_t least_entry_header_bytes = 48;

constexpr uint64_t flag_lz4 = 0x2000;
constexpr uint64_t flag_zstd = 0x8000;
constexpr uint64_t flag_specific = 0x100000;
constexpr uint64_t flag_family = 0x200000;

Error damaged_fatbin(std::string_view what) {
  return Error(fmt::format("truncated or damaged: {}; rebuild or copy it again", what));
}

Module::Kind entry_kind(uint16_t number) {
  switch (number) {
    case 1: return Module::Kind::ptx;
    case 2: return Module::Kind::cubin;
    case 8: return Module::Kind::lto;
    default: return Module::Kind::other;
  }
}

Module read_entry(Bytes header, Bytes payload) {
  Module module{.kind = entry_kind(header.u16(0, "fatbin entry kind")), .stored = payload};
  const uint64_t flags = header.u64(40, "fatbin entry flags");
  module.architecture.sm = static_cast<int>(header.u32(28, "fatbin entry architecture") & 0xffff);
  if ((flags & flag_specific) != 0) module.architecture.variant = Architecture::Variant::specific;
  if ((flags & flag_family) != 0) module.architecture.variant = Architecture::Variant::family;
  module.unpacked_size = payload.size();
  if ((flags & (flag_lz4 | flag_zstd)) != 0) {
    module.packing = (flags & flag_zstd) != 0 ? Module::Packing::zstd : Module::Packing::lz4;
    module.stored = payload.slice(0, header.u32(16, "compressed size"), "end of a compressed fatbin entry");
    module.unpacked_size = header.u64(56, "unpacked size");
  }
  return module;
}

}  // namespace

bool is_fatbin(Bytes data) { return data.size() >= 4 && data.u32(0, "fatbin magic") == fatbin_magic; }

std::vector<Module> read_fatbins(Bytes data, const std::string& origin) {
  std::vector<Module> modules;
  for (size_t start = data.view().find_first_not_of('\0'); start != std::string_view::npos;) {
    const Bytes fatbin = data.from(start, "fatbin");
    if (!is_fatbin(fatbin)) throw damaged_fatbin("a fatbin does not start with its magic number");
    const uint64_t header_size = fatbin.u16(6, "fatbin header");
    if (header_size < least_header_bytes) throw damaged_fatbin("a fatbin's header is too short");
    Bytes entries = fatbin.slice(header_size, fatbin.u64(8, "fatbin header"), "end of a fatbin");
    start = data.view().find_first_not_of('\0', start + header_size + entries.size());

    while (!entries.empty()) {
      const Bytes header = entries.slice(0, entries.u32(4, "fatbin entry header"), "fatbin entry header");
      if (header.size() < least_entry_header_bytes) throw damaged_fatbin("a fatbin entry's header is too short");
      const Bytes payload = entries.slice(header.size(), header.u64(8, "fatbin entry size"), "end of a fatbin entry");
      Module& module = modules.emplace_back(read_entry(header, payload));
      module.origin = origin;
      module.fatbin = fatbin.view().data();
      entries = entries.from(header.size() + payload.size(), "next fatbin entry");
    }
  }
  return modules;
}

}  // namespace sassert
