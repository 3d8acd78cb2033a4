#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <sassert/error.hpp>
#include <string>
#include <vector>

namespace sassert::v1 {

// One run of a kernel in a profile.
struct Launch {
  std::string kernel;
  std::vector<std::string> ranges;  // each NVTX range that was open, as "domain@outer/inner"
  // By alias and by Nsight Compute's name, in bytes, nanoseconds and hertz. What was not measured is not here.
  std::map<std::string, double> metrics;
};

// An API call in a trace, or work that the GPU did for one.
struct Event {
  // `unseen` stands for work of the named call that the recording lacks.
  enum class Kind : std::uint8_t { call, kernel, copy, memset, unseen };

  Kind kind = Kind::call;
  std::string name;  // "cudaMalloc", a kernel's name, "copy.h2d" or "memset"
  std::int64_t start_ns = 0;
  std::optional<std::int64_t> end_ns;
  int status = 0;  // what a call returned
  std::optional<std::uint32_t> stream;
  std::optional<std::uint64_t> bytes;
  std::array<std::uint32_t, 3> grid{};
  std::array<std::uint32_t, 3> block{};
  bool after_gap = false;  // calls that were not recorded may come just before it
};

}  // namespace sassert::v1
