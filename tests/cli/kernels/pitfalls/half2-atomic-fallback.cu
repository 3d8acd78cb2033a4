// Symptom: atomicAdd on a global half2 gives a generic ATOM plus an unused shared-memory CAS loop instead of one
// reduction. sm_80 bad/good: ATOM.E 1/0, QSPC 1/0, ATOMS.CAST 1/0, RED.E 0/1 sm_90 bad/good: ATOM.E 1/0, QSPC 1/0,
// ATOMS.CAST 1/0, REDG.E 0/1 sm_120 bad/good: ATOM.E 1/0, QSPC 1/0, ATOMS.CAST 1/0, REDG.E 0/1 Flags: nvcc 13.0 -cubin
// -arch=sm_80 or sm_90 or sm_120.
#include <cuda_fp16.h>
extern "C" __global__ void bad(__half2* sum, const __half2* in) { atomicAdd(sum, in[threadIdx.x]); }
extern "C" __global__ void good(__half2* sum, const unsigned* in) {
  asm volatile("red.global.add.noftz.f16x2 [%0], %1;" ::"l"(__cvta_generic_to_global(sum)), "r"(in[threadIdx.x])
               : "memory");
}
