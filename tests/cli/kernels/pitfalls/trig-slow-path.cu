// In `bad`, cosf brings an argument-reduction slow path with FP64 into a float kernel (a cold path, not a typo in the
// source).
extern "C" __global__ void bad(const float* turns, float* out) {
  out[threadIdx.x] = cosf(6.2831853f * turns[threadIdx.x]);
}
extern "C" __global__ void good(const float* turns, float* out) {
  out[threadIdx.x] = cospif(2.0f * turns[threadIdx.x]);
}
