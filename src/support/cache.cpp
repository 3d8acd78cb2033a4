#include "support/cache.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>
#include <zstd.h>

#include <memory>
#include <vector>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace sassert {
namespace {

constexpr std::string_view shard_digits = "0123456789abcdef";
constexpr size_t digest_length = 32;

std::string hex_digest(std::string_view data) {
  const XXH128_hash_t hash = XXH3_128bits(data.data(), data.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace

std::string cache_key(std::initializer_list<std::string_view> parts) {
  std::string digests;
  for (const std::string_view part : parts) digests += hex_digest(part);
  return hex_digest(digests);
}

std::optional<std::filesystem::path> Cache::default_folder() {
  if (const auto folder = environment("SASSERT_CACHE_DIR")) return *folder;
  return xdg_folder("XDG_CACHE_HOME", ".cache");
}

uint64_t Cache::default_most_bytes() {
  const std::string setting = environment("SASSERT_CACHE_MAX_MB").value_or("1024");
  const auto megabytes = parse_digits(setting);
  if (!megabytes) throw Error(fmt::format("SASSERT_CACHE_MAX_MB is '{}'; give a whole number of megabytes", setting));
  return std::min<uint64_t>(*megabytes, UINT32_MAX) << 20;
}

// The folder may be shared with other files, and only what is under "v1" is ever removed.
std::filesystem::path Cache::shard_folder(char digit) const { return folder_ / "v1" / std::string(1, digit); }

// A file is a digest of its key and the rest, then the value as a zstd frame.
std::optional<std::string> Cache::get(const std::string& key) const {
  if (folder_.empty()) return std::nullopt;
  const Descriptor file(open((shard_folder(key.front()) / key).c_str(), O_RDONLY | O_CLOEXEC));
  const std::optional<std::string> stored = file.read_all();
  if (!stored || stored->size() < digest_length) return std::nullopt;
  const std::string_view frame = std::string_view(*stored).substr(digest_length);
  if (!stored->starts_with(cache_key({key, frame}))) return std::nullopt;

  const auto size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (size > UINT32_MAX) return std::nullopt;
  std::string value(size, '\0');
  // Making one takes longer than reading a small value.
  thread_local const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (ZSTD_decompressDCtx(context.get(), value.data(), value.size(), frame.data(), frame.size()) != size)
    return std::nullopt;
  futimens(file.number(), nullptr);
  return value;
}

void Cache::put(const std::string& key, std::string_view value) {
  if (folder_.empty()) return;
  const std::filesystem::path shard = shard_folder(key.front());
  std::error_code ignored;
  std::filesystem::create_directories(shard, ignored);
  std::string draft = shard / "draft-XXXXXX";
  const Descriptor file(mkostemp(draft.data(), O_CLOEXEC));
  if (file.number() < 0) return;
  fchmod(file.number(), 0644);

  std::string frame(ZSTD_compressBound(value.size()), '\0');
  const size_t size = ZSTD_compress(frame.data(), frame.size(), value.data(), value.size(), 1);
  if (ZSTD_isError(size) == 0) frame.resize(size);
  if (ZSTD_isError(size) != 0 || !file.write_all(cache_key({key, frame}) + frame) ||
      rename(draft.c_str(), (shard / key).c_str()) != 0) {
    unlink(draft.c_str());
  }
  grown_shards_ |= 1U << shard_digits.find(key.front());
}

void Cache::trim() {
  const uint32_t grown = grown_shards_.exchange(0);
  for (size_t shard = 0; shard < shard_digits.size(); ++shard) {
    if ((grown >> shard & 1) != 0) trim_shard(shard_digits[shard]);
  }
}

// Drafts that a killed run left behind age and go like any other file.
void Cache::trim_shard(char digit) const {
  struct Stored {
    std::pair<int64_t, int64_t> last_use;
    uint64_t bytes;
    std::filesystem::path path;
  };
  std::vector<Stored> files;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(shard_folder(digit), error), end; entry != end;
       entry.increment(error)) {
    struct stat status {};
    if (lstat(entry->path().c_str(), &status) != 0) continue;
    files.push_back({.last_use = {status.st_mtim.tv_sec, status.st_mtim.tv_nsec},
                     .bytes = static_cast<uint64_t>(std::max(status.st_size, status.st_blocks * 512)),
                     .path = entry->path()});
  }
  std::ranges::sort(files, std::greater(), &Stored::last_use);
  uint64_t total = 0;
  for (const Stored& file : files) {
    total += file.bytes;
    if (total > most_bytes_ / shard_digits.size()) unlink(file.path.c_str());
  }
}

}  // namespace sassert
