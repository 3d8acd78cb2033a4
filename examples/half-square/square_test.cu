// A test that checks the kernels in its own executable. It needs no GPU.
#include <sassert/gtest.hpp>

#include "square.cu"

TEST(Square, MultipliesPairs) { EXPECT_THAT(square_packed, sassert::Passes("expect mul.f16x2")); }

TEST(Square, StaysInHalfPrecision) { EXPECT_THAT("square_*", sassert::Passes("no any.f32; spills == 0")); }
