#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace sassert {

// The variables of a cubin, which instructions name only by offset. Names are stable from one build to the next.
struct ModuleData {
  static constexpr int16_t constant_bank = 3;  // holds the __constant__ variables
  static constexpr int16_t address_bank = 4;   // holds the addresses of all other variables, and of printf and assert

  using Bank = std::map<uint32_t, std::string>;  // the name of what starts at each offset

  Bank constants;
  Bank addresses;
  // By name: a digest of what a variable holds or points to at first. A string has none: its text is its name.
  std::map<std::string, std::string> contents;
  std::map<std::string, std::string> names;  // by symbol

  // Null for the other banks.
  const Bank* bank(int16_t number) const {
    return number == constant_bank ? &constants : number == address_bank ? &addresses : nullptr;
  }
};

}  // namespace sassert
