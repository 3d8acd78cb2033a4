// a * b + c on half values. With -DROUND_TWICE the product is rounded on its own, and ptxas may no longer fuse.
#include <cuda_fp16.h>

__global__ void with_operators(__half* out, const __half* a, const __half* b, const __half* c) {
  const unsigned i = threadIdx.x;
#ifdef ROUND_TWICE
  out[i] = __hmul_rn(a[i], b[i]) + c[i];
#else
  out[i] = a[i] * b[i] + c[i];
#endif
}

__global__ void with_intrinsic(__half* out, const __half* a, const __half* b, const __half* c) {
  const unsigned i = threadIdx.x;
  out[i] = __hfma(a[i], b[i], c[i]);
}
