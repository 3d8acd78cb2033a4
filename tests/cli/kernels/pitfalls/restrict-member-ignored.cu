// In `bad`, __restrict__ on struct members is ignored, so the value is loaded again and not through the read-only path.
struct Buffers {
  const float* __restrict__ in;
  float* __restrict__ out;
};
extern "C" __global__ void bad(Buffers b) {
  b.out[threadIdx.x] = b.in[threadIdx.x] + 1.0f;
  b.out[threadIdx.x + 256] = b.in[threadIdx.x] - 1.0f;
}
extern "C" __global__ void good(const float* __restrict__ in, float* __restrict__ out) {
  out[threadIdx.x] = in[threadIdx.x] + 1.0f;
  out[threadIdx.x + 256] = in[threadIdx.x] - 1.0f;
}
