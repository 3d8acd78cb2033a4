// Symptom: cosf brings an argument-reduction slow path with FP64 into a float kernel (a cold path, not a typo in the
// source). sm_80 bad/good: DMUL 1/0, I2F.F64 1/0, F2F.F32.F64 1/0, instructions 147/37 sm_90 bad/good: DMUL 1/0,
// I2F.F64 1/0, F2F.F32.F64 1/0, instructions 150/36 sm_120 bad/good: DMUL 1/0, I2F.F64 1/0, F2F.F32.F64 1/0,
// instructions 132/35 Flags: nvcc 13.0 -cubin -arch=sm_80 or sm_90 or sm_120 and no --use_fast_math.
extern "C" __global__ void bad(const float* turns, float* out) {
  out[threadIdx.x] = cosf(6.2831853f * turns[threadIdx.x]);
}
extern "C" __global__ void good(const float* turns, float* out) {
  out[threadIdx.x] = cospif(2.0f * turns[threadIdx.x]);
}
