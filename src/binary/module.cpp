#include "binary/module.hpp"

#include <lz4.h>
#include <zstd.h>

namespace sassert {

std::string unpack(const Module& module) {
  const std::string_view stored = module.stored.view();
  if (std::max<uint64_t>(stored.size(), module.unpacked_size) > most_module_bytes) {
    throw Error(
        fmt::format("a fatbin entry is over the limit of {} MiB; it is probably damaged", most_module_bytes >> 20));
  }
  if (module.packing == Module::Packing::plain) return std::string(stored);

  std::string image(module.unpacked_size, '\0');
  const bool complete = module.packing == Module::Packing::zstd
                            ? ZSTD_decompress(image.data(), image.size(), stored.data(), stored.size()) == image.size()
                            : LZ4_decompress_safe(stored.data(), image.data(), static_cast<int>(stored.size()),
                                                  static_cast<int>(image.size())) == static_cast<int>(image.size());
  if (!complete) throw Error("truncated or damaged: a fatbin entry does not decompress; rebuild or copy it again");
  return image;
}

}  // namespace sassert
