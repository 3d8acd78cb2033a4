#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace sassert {

// A digest of everything that a cached value depends on.
std::string cache_key(std::initializer_list<std::string_view> parts);

// Values on disk, one file each. A file appears by rename and carries a checksum, so parallel runs, kills and damage
// cost at most a miss. No failure of the cache is an error.
class Cache {
 public:
  // Stores nothing.
  Cache() = default;
  Cache(std::filesystem::path folder, uint64_t most_bytes) : folder_(std::move(folder)), most_bytes_(most_bytes) {}

  static std::optional<std::filesystem::path> default_folder();
  static uint64_t default_most_bytes();

  bool keeps() const { return !folder_.empty(); }
  std::optional<std::string> get(const std::string& key) const;
  void put(const std::string& key, std::string_view value);

  // Removes the least recently used values, where a put may have gone past the limit.
  void trim();

 private:
  std::filesystem::path shard_folder(char digit) const;
  void trim_shard(char digit) const;

  std::filesystem::path folder_;
  uint64_t most_bytes_ = 0;
  // Values are spread over 16 folders by their key's first digit, so that a small run trims only a small part.
  std::atomic<uint32_t> grown_shards_ = 0;
};

}  // namespace sassert
