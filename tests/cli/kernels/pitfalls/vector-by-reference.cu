// In `bad`, an aligned vector handled lane by lane through references that may alias is split into scalar accesses.
struct alignas(16) Quad {
  float lane[4];
};
__device__ inline void halve(Quad& to, const Quad& from) {
#pragma unroll
  for (int k = 0; k < 4; ++k) to.lane[k] = 0.5f * from.lane[k];
}
extern "C" __global__ void bad(const Quad* in, Quad* out) { halve(out[threadIdx.x], in[threadIdx.x]); }
extern "C" __global__ void good(const Quad* in, Quad* out) {
  Quad from = in[threadIdx.x], to;
  halve(to, from);
  out[threadIdx.x] = to;
}
