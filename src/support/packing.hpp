#pragma once

#include <cstring>
#include <string>
#include <type_traits>
#include <vector>

#include "support/bytes.hpp"

// Values as bytes, for the cache. They are laid out as in memory, so a key must name the build that wrote them.
namespace sassert {

class Packer {
 public:
  template <class... Values>
  void operator()(const Values&... values) {
    (put(values), ...);
  }
  std::string take() { return std::move(bytes_); }

 private:
  // A plain value, or a string or vector of them.
  template <class Value>
  void put(const Value& value) {
    if constexpr (std::is_trivially_copyable_v<Value>) {
      bytes_.append(reinterpret_cast<const char*>(&value), sizeof value);
    } else {
      put(static_cast<uint32_t>(value.size()));
      bytes_.append(reinterpret_cast<const char*>(value.data()), value.size() * sizeof value[0]);
    }
  }

  std::string bytes_;
};

class Unpacker {
 public:
  explicit Unpacker(std::string_view bytes) : bytes_(bytes) {}

  bool at_end() const { return used_ == bytes_.size(); }

  template <class Value>
  Value take() {
    Value value{};
    if constexpr (std::is_trivially_copyable_v<Value>) {
      copy(&value, sizeof value);
    } else {
      value.resize(take<uint32_t>());
      if (!value.empty()) copy(value.data(), value.size() * sizeof value[0]);
    }
    return value;
  }

  template <class... Values>
  void operator()(Values&... values) {
    ((values = take<Values>()), ...);
  }

 private:
  void copy(void* to, size_t size) {
    std::memcpy(to, bytes_.slice(used_, size, "cached value").view().data(), size);
    used_ += size;
  }

  Bytes bytes_;
  size_t used_ = 0;
};

}  // namespace sassert
