#pragma once

#include <atomic>
#include <memory>

namespace sassert {

// A value that the first thread to ask for it makes. Moving is for one thread.
template <class Value>
class Lazy {
 public:
  Lazy() = default;
  Lazy(Lazy&& other) noexcept : value_(other.value_.exchange(nullptr)) {}
  Lazy& operator=(Lazy&& other) noexcept {
    delete value_.exchange(other.value_.exchange(nullptr));
    return *this;
  }
  ~Lazy() { delete value_.load(); }

  // Threads that ask at once may each call `make`, and all get one result.
  template <class Make>
  const Value& get(const Make& make) const {
    const Value* known = value_.load(std::memory_order_acquire);
    if (known != nullptr) return *known;
    auto made = std::make_unique<const Value>(make());
    return value_.compare_exchange_strong(known, made.get()) ? *made.release() : *known;
  }

 private:
  mutable std::atomic<const Value*> value_ = nullptr;
};

}  // namespace sassert
