// In `bad`, explicitly rounded multiply and add are never fused.
extern "C" __global__ void bad(float* y, const float* x, float a) {
  y[threadIdx.x] = __fadd_rn(__fmul_rn(a, x[threadIdx.x]), y[threadIdx.x]);
}
extern "C" __global__ void good(float* y, const float* x, float a) {
  y[threadIdx.x] = a * x[threadIdx.x] + y[threadIdx.x];
}
