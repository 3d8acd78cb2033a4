#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "isa/architecture.hpp"

namespace sassert {

// Each is empty where the input does not say: a listing has none of them.
struct Resources {
  std::optional<uint32_t> registers;
  std::optional<uint32_t> stack;        // bytes per thread
  std::optional<uint32_t> shared;       // static bytes per block, as `cuobjdump -res-usage` counts them
  std::optional<uint32_t> spills;       // spill and refill instructions
  std::optional<uint32_t> max_threads;  // from the launch bounds; 0 if there are none
};

struct FunctionName {
  std::string symbol;     // _ZN2ns5scaleIfEEvPT_
  std::string qualified;  // ns::scale<float>
  std::string signature;  // void ns::scale<float>(float*)
};

// What is known about a function without decoding it.
struct FunctionInfo {
  enum class Kind : uint8_t { kernel, device_function };

  FunctionName name;
  Kind kind = Kind::kernel;
  Architecture architecture;
  std::optional<Version> ptxas;
  Resources resources;
  std::string origin;  // the file, and the member if it is an archive
};

// The instructions from `offset` up to the next entry came from this line.
struct SourceLine {
  uint32_t offset = 0;
  std::string file;
  int line = 0;
};

}  // namespace sassert
