// In `bad`, without launch bounds ptxas drops setmaxnreg, so it is in the PTX but not in the SASS (it prints info
// C7508).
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
