// A timed kernel has one hot loop. Thread t writes the clocks around it to clocks[2t] and clocks[2t + 1].
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#define KERNEL(name) \
  extern "C" __global__ void __launch_bounds__(1024) name(float* out, const float* in, long long* clocks, int n)
#define LOOP                         \
  __syncthreads();                   \
  const long long start = clock64(); \
  _Pragma("unroll 1") for (int i = 0; i < n; ++i)
#define DONE(value)                 \
  const long long stop = clock64(); \
  out[threadIdx.x] = (value);       \
  clocks[2 * threadIdx.x] = start;  \
  clocks[2 * threadIdx.x + 1] = stop;
#define EACH(index, count) _Pragma("unroll") for (int index = 0; index < (count); ++index)
#define REP(count) EACH(r, count)
#define T threadIdx.x
#define LANE (threadIdx.x % 32)
#define BITS(offset) __float_as_uint(in[T + (offset)])
#define FILL(tile, count) \
  for (int k = T; k < (count); k += blockDim.x) reinterpret_cast<float*>(tile)[k] = in[k];

template <class Value, int Count>
__device__ Value sum(const Value (&values)[Count]) {
  Value total = values[0];
  REP(Count - 1) total += values[r + 1];
  return total;
}

__device__ inline unsigned rotate(unsigned x, int bits) { return __funnelshift_l(x, x, bits); }

__device__ inline void mma_f16(float (&d)[4], const unsigned (&a)[4], unsigned b0, unsigned b1) {
  asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
               : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

__device__ inline void load_matrices(unsigned (&to)[4], const void* row) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])
               : "r"(static_cast<unsigned>(__cvta_generic_to_shared(row))));
}
