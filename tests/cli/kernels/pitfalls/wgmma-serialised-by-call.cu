// In `bad`, an assert ahead of the wgmmas makes ptxas wait after every wgmma (it prints info C7510).
#include <cassert>
using u64 = unsigned long long;
__device__ __forceinline__ void mma(float (&d)[4], u64 a, u64 b) {
  asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0,%1,%2,%3}, %4, %5, 1, 1, 1, 0, 0;"
               : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
               : "l"(a), "l"(b));
}
__device__ __forceinline__ void pin(float (&d)[4]) {
  asm volatile("" : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])::"memory");
}
template <bool Slow>
__device__ __forceinline__ void product(float4* out, u64 a, u64 b) {
  float4 c = out[threadIdx.x];
  float d[4] = {c.x, c.y, c.z, c.w};
  if (Slow) assert(a != b);
  pin(d);
  asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
  for (int k = 0; k < 4; ++k) mma(d, a + 2 * k, b + 2 * k);
  asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
  asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
  pin(d);
  out[threadIdx.x] = make_float4(d[0], d[1], d[2], d[3]);
}
extern "C" __global__ void bad(float4* out, u64 a, u64 b) { product<true>(out, a, b); }
extern "C" __global__ void good(float4* out, u64 a, u64 b) { product<false>(out, a, b); }
