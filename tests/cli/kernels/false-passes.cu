// Kernels on which a text matcher passes a check that must fail.
#include <cuda_fp16.h>
#define KERNEL extern "C" __global__ void
#define T threadIdx.x

// The stored register has the name of HMNMX2's result, but an add has overwritten it.
KERNEL max_plus_one(__half* o, const __half* a, const __half* b) {
  o[T] = __hadd(__hmax(a[T], b[T]), __float2half(1.f));
}

// The only FP64 instruction is guarded: @P0 DADD.
KERNEL guarded_double(const float* keep, const double* a, double* b) {
  double v = a[T];
  if (keep[T] > 0) v += b[T];
  b[T + 32] = v;
}

// The loop has a 128-bit load and a guarded 32-bit one.
KERNEL mixed_loop(float* o, const float4* a, const float* s, int n) {
  float r = 0;
#pragma unroll 1
  for (int i = T; i < n; i += 32) {
    float4 v = a[i];
    r += v.x + v.y + v.z + v.w;
    if (i & 64) r += s[i];
  }
  o[T] = r;
}
