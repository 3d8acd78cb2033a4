// Kernels that are hard to name, checked through their pointers. Each has a number that no other has.
#include <sassert/gtest.hpp>

using sassert::Input;
using sassert::Passes;

__global__ void plain(int* p) { *p = 101; }
extern "C" __global__ void unmangled(int* p) { *p = 102; }
static __global__ void file_local(int* p) { *p = 103; }
static __global__ void namesake(int* p) { *p = 1; }
__global__ void overloaded(int* p) { *p = 104; }
__global__ void overloaded(int** p) { **p = 105; }
template <int Number>
__global__ void numbered(int* p) {
  *p = Number;
}
namespace inner {
__global__ void plain(int* p) { *p = 108; }
__global__ void unmangled(int* p) { *p = 109; }
}  // namespace inner
namespace {
struct Tag {};
template <class>
__global__ void hidden(int* p) {
  *p = 110;
}
}  // namespace
__attribute__((visibility("default"))) __global__ void in_library(int* p);

void on_the_host(int*) {}

auto stores(int number) { return Passes("in ptx { expect mov.* _, " + std::to_string(number) + " }"); }

TEST(Pointer, NamesExactlyItsKernel) {
  EXPECT_THAT(plain, stores(101));
  EXPECT_THAT(&plain, testing::Not(stores(108)));
  EXPECT_THAT(unmangled, stores(102));
  EXPECT_THAT(file_local, stores(103));
  EXPECT_THAT(static_cast<void (*)(int*)>(overloaded), stores(104));
  EXPECT_THAT(static_cast<void (*)(int**)>(overloaded), stores(105));
  EXPECT_THAT(numbered<106>, stores(106));
  EXPECT_THAT(numbered<107>, stores(107));
  EXPECT_THAT(inner::plain, stores(108));
  EXPECT_THAT(inner::unmangled, stores(109));
  EXPECT_THAT(hidden<Tag>, stores(110));
  EXPECT_THAT(in_library, stores(111));
  EXPECT_EQ(Input::of(plain, {{"90"}}).kernels().size(), 1U);
  EXPECT_THROW(Input::of(namesake), sassert::Error);
  EXPECT_THROW(Input::of(on_the_host), sassert::Error);
}

TEST(Name, IsAGlob) {
  EXPECT_THAT("numbered<107>", stores(107));
  EXPECT_THAT(std::string("numbered*"), Passes("count store == 1"));
}

// The test that runs these reads what they print.
TEST(Shown, Failing) { EXPECT_THAT(plain, sassert::PassesFile("wrong.check")); }
TEST(Shown, Unjudged) { EXPECT_THAT("plian", testing::Not(stores(1))); }
TEST(Shown, Skipped) { EXPECT_THAT(plain, Passes("skip \"not yet\"")); }
