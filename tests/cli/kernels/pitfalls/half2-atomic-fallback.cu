// In `bad`, atomicAdd on a global half2 gives a generic ATOM plus an unused shared-memory CAS loop instead of one
// reduction.
#include <cuda_fp16.h>
extern "C" __global__ void bad(__half2* sum, const __half2* in) { atomicAdd(sum, in[threadIdx.x]); }
extern "C" __global__ void good(__half2* sum, const unsigned* in) {
  asm volatile("red.global.add.noftz.f16x2 [%0], %1;" ::"l"(__cvta_generic_to_global(sum)), "r"(in[threadIdx.x])
               : "memory");
}
