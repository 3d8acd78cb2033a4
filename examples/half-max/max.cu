// The larger of two half values, three ways. With -DNO_HALF_OVERLOAD the library's maximum still compiles and gives
// the same output, but through FP32.
#include <cuda_fp16.h>

namespace library {

template <class T>
__device__ T max(T a, T b) {
  return T(fmaxf(float(a), float(b)));
}

#ifndef NO_HALF_OVERLOAD
__device__ inline __half max(__half a, __half b) { return __hmax(a, b); }
#endif

}  // namespace library

__global__ void max_intrinsic(__half* out, const __half* a, const __half* b) {
  out[threadIdx.x] = __hmax(a[threadIdx.x], b[threadIdx.x]);
}

__global__ void max_through_float(__half* out, const __half* a, const __half* b) {
  out[threadIdx.x] = __float2half(fmaxf(__half2float(a[threadIdx.x]), __half2float(b[threadIdx.x])));
}

__global__ void max_library(__half* out, const __half* a, const __half* b) {
  out[threadIdx.x] = library::max(a[threadIdx.x], b[threadIdx.x]);
}
