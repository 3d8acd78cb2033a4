#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "support/error.hpp"

namespace sassert {

static_assert(std::endian::native == std::endian::little, "CUDA binaries are read with the host's byte order");

// A view of untrusted bytes. Every read is checked, and `what` names the field in the error.
class Bytes {
 public:
  Bytes() = default;
  explicit Bytes(std::string_view data) : data_(data) {}

  size_t size() const { return data_.size(); }
  bool empty() const { return data_.empty(); }
  std::string_view view() const { return data_; }

  Bytes slice(uint64_t offset, uint64_t size, std::string_view what) const {
    if (offset > data_.size() || size > data_.size() - offset) {
      throw Error(
          fmt::format("truncated or damaged: the {} lies past the end of the data; rebuild or copy it again", what));
    }
    return Bytes(data_.substr(offset, size));
  }
  Bytes from(uint64_t offset, std::string_view what) const { return slice(offset, data_.size() - offset, what); }

  uint8_t u8(uint64_t offset, std::string_view what) const { return read<uint8_t>(offset, what); }
  uint16_t u16(uint64_t offset, std::string_view what) const { return read<uint16_t>(offset, what); }
  uint32_t u32(uint64_t offset, std::string_view what) const { return read<uint32_t>(offset, what); }
  uint64_t u64(uint64_t offset, std::string_view what) const { return read<uint64_t>(offset, what); }

  // The text from `offset` to the next NUL or the end.
  std::string_view c_string(uint64_t offset, std::string_view what) const {
    const std::string_view rest = from(offset, what).view();
    return rest.substr(0, rest.find('\0'));
  }

 private:
  template <class T>
  T read(uint64_t offset, std::string_view what) const {
    T value;
    std::memcpy(&value, slice(offset, sizeof(T), what).data_.data(), sizeof(T));
    return value;
  }

  std::string_view data_;
};

}  // namespace sassert
