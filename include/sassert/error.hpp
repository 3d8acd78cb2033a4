#pragma once

#include <stdexcept>

#define SASSERT_API __attribute__((visibility("default")))

// Write sassert::Error, not sassert::v1::Error. The inner namespace keeps these names apart from the library's own.
namespace sassert {
namespace v1 {

// sassert cannot judge: this is the command's exit status 2, with its message. A check that fails is no Error.
class SASSERT_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace v1
#ifndef SASSERT_BUILDING
using namespace v1;
#endif
}  // namespace sassert
