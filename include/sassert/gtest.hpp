#pragma once

#include <gmock/gmock.h>

#include <functional>
#include <ostream>
#include <sassert/input.hpp>

namespace sassert::v1 {
namespace detail {

// What cannot be judged throws, which fails the test: returning false would let Not(Passes(...)) pass.
class CheckMatcher {
 public:
  using is_gtest_matcher = void;

  CheckMatcher(std::string what, std::function<Report(const Input&)> check)
      : what_(std::move(what)), check_(std::move(check)) {}

  bool MatchAndExplain(const Input& input, std::ostream* explanation) const {
    const Report report = check_(input);
    if (report.status == Status::skipped) [&] { GTEST_SKIP() << report.text; }();
    if (explanation != nullptr) *explanation << "\n" << report.text;
    return report.status != Status::failed;
  }
  bool MatchAndExplain(std::string_view kernel, std::ostream* explanation) const {
    return MatchAndExplain(Input::this_program().select(kernel), explanation);
  }
  template <class... Parameters>
  bool MatchAndExplain(void (*kernel)(Parameters...), std::ostream* explanation) const {
    return MatchAndExplain(Input::of(kernel), explanation);
  }

  void DescribeTo(std::ostream* out) const { *out << "passes " << what_; }
  void DescribeNegationTo(std::ostream* out) const { *out << "fails " << what_; }

 private:
  std::string what_;
  std::function<Report(const Input&)> check_;
};

}  // namespace detail

// For EXPECT_THAT on a kernel, a glob that names kernels of this program, or an Input.
inline detail::CheckMatcher Passes(const std::string& text, const CheckOptions& options = {}) {
  return {"the check", [=](const Input& input) { return input.check(text, options); }};
}

inline detail::CheckMatcher PassesFile(const std::filesystem::path& path, const CheckOptions& options = {}) {
  return {path.string(), [=](const Input& input) { return input.check_file(path, options); }};
}

// Or GoogleTest would print its bytes.
inline void PrintTo(const Input&, std::ostream* out) { *out << "an input"; }

}  // namespace sassert::v1
