#pragma once

#include "binary/cubin.hpp"

namespace sassert {

// What tells two functions apart without decoding them.
struct Fingerprint {
  // Of the code, its resources, and the names and data that it may refer to. Empty for a listing.
  std::string digest;
  size_t instructions = 0;
  bool has_callees = false;  // in other sections, which the digest does not cover
};

// In the order of the cubin's functions.
std::vector<Fingerprint> fingerprints_of(const Cubin& cubin);

}  // namespace sassert
