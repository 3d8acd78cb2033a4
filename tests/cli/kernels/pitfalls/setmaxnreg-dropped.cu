// Symptom: without launch bounds ptxas drops setmaxnreg, so it is in the PTX but not in the SASS (it prints info
// C7508). sm_90a bad/good: USETMAXREG 0/2, registers 8/168 sm_120a bad/good: USETMAXREG 0/2, registers 8/168 Flags:
// nvcc 13.0 -cubin -arch=sm_90a or sm_120a.
__device__ __forceinline__ void two_roles(float* x) {
  if (threadIdx.x < 128) {
    asm volatile("setmaxnreg.dec.sync.aligned.u32 40;");
    x[threadIdx.x] = 0.0f;
  } else {
    asm volatile("setmaxnreg.inc.sync.aligned.u32 232;");
    x[threadIdx.x] *= 3.0f;
  }
}
extern "C" __global__ void bad(float* x) { two_roles(x); }
extern "C" __global__ void __launch_bounds__(384, 1) good(float* x) { two_roles(x); }
