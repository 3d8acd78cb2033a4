#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "sass/function.hpp"

namespace sassert {

// The text of a PTX module. A function becomes instructions of the same type as SASS, so flow and matching serve both.
class PtxModule {
 public:
  explicit PtxModule(std::string_view text);

  std::vector<std::string> kernels() const;

  // The function with its callees appended, or nothing if the module does not define it.
  std::optional<Function> function(const std::string& symbol) const;

 private:
  struct Body {
    size_t begin = 0;
    size_t end = 0;
    int line = 0;
    FunctionInfo::Kind kind = FunctionInfo::Kind::kernel;
  };

  // `registers` counts those numbered so far, so that a callee's differ from its caller's.
  std::optional<Function> read(const std::string& symbol, uint32_t& registers) const;

  std::string text_;  // with comments and strings blanked
  std::map<std::string, Body> bodies_;
};

}  // namespace sassert
