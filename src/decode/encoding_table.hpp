#pragma once

#include <xxhash.h>

#include <deque>
#include <string_view>

#include "decode/disassembler.hpp"

namespace sassert {

// The distinct encodings met on one architecture, numbered in order of arrival, and their text once it is known.
class EncodingTable {
 public:
  uint32_t add(Encoding encoding) {
    if (encodings_.size() * 2 >= buckets_.size()) grow();
    uint32_t& bucket = find(without_scheduling(encoding));
    if (bucket == empty) {
      bucket = static_cast<uint32_t>(encodings_.size());
      encodings_.push_back(encoding);
    }
    return bucket;
  }

  size_t size() const { return encodings_.size(); }
  std::span<const Encoding> without_text() const { return std::span(encodings_).subspan(lines_.size()); }

  // Takes the lines of the next encodings without text.
  void add_lines(std::string lines) {
    for (std::string_view rest = storage_.emplace_back(std::move(lines)); !rest.empty();) {
      lines_.push_back(rest.substr(0, rest.find('\n') + 1));
      rest.remove_prefix(lines_.back().size());
    }
  }

  // With its '\n'.
  std::string_view line(uint32_t number) const { return lines_[number]; }

 private:
  static constexpr uint32_t empty = UINT32_MAX;

  // Open addressing, because a node for each of a library's million encodings costs more than all the parsing.
  uint32_t& find(Encoding key) {
    for (uint64_t probe = XXH3_64bits(&key, sizeof key);; ++probe) {
      uint32_t& bucket = buckets_[probe & (buckets_.size() - 1)];
      if (bucket == empty || without_scheduling(encodings_[bucket]) == key) return bucket;
    }
  }

  void grow() {
    buckets_.assign(std::max<size_t>(1024, buckets_.size() * 4), empty);
    for (uint32_t number = 0; number < encodings_.size(); ++number)
      find(without_scheduling(encodings_[number])) = number;
  }

  // Each is the first of its kind as it stood in the binary: with its scheduling bits cleared it might be illegal.
  std::vector<Encoding> encodings_;
  std::vector<uint32_t> buckets_;
  std::vector<std::string_view> lines_;
  std::deque<std::string> storage_;
};

}  // namespace sassert
