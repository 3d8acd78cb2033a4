// Squares half values: one for each thread, and then two. With -DUNPACKED the second kernel takes its two one at a
// time, which gives the same output from twice the loads.
#include <cuda_fp16.h>

__global__ void square_individual(__half* __restrict__ out, const __half* __restrict__ in, unsigned n) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) out[i] = __hmul(in[i], in[i]);
}

__global__ void square_packed(__half* __restrict__ out, const __half* __restrict__ in, unsigned n) {
  const unsigned pair = blockIdx.x * blockDim.x + threadIdx.x, i = 2 * pair;
  if (i + 1 < n) {
#ifdef UNPACKED
    out[i] = __hmul(in[i], in[i]);
    out[i + 1] = __hmul(in[i + 1], in[i + 1]);
#else
    const __half2 v = reinterpret_cast<const __half2*>(in)[pair];
    reinterpret_cast<__half2*>(out)[pair] = __hmul2(v, v);
#endif
  } else if (i < n) {
    out[i] = __hmul(in[i], in[i]);
  }
}
