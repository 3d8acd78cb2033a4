// Symptom: explicitly rounded multiply and add are never fused.
// sm_80 bad/good: FMUL 1/0, FADD 1/0, FFMA 0/1
// sm_90 bad/good: FMUL 1/0, FADD 1/0, FFMA 0/1
// sm_120 bad/good: FMUL 1/0, FADD 1/0, FFMA 0/1
// Flags: nvcc 13.0 -cubin -arch=sm_80 or sm_90 or sm_120 and no -fmad=false.
extern "C" __global__ void bad(float* y, const float* x, float a) {
  y[threadIdx.x] = __fadd_rn(__fmul_rn(a, x[threadIdx.x]), y[threadIdx.x]);
}
extern "C" __global__ void good(float* y, const float* x, float a) {
  y[threadIdx.x] = a * x[threadIdx.x] + y[threadIdx.x];
}
