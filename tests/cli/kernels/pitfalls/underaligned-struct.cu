// Symptom: a 16-byte struct aligned to 8 moves as two 64-bit accesses instead of one 128-bit access.
// sm_80 bad/good: LDG.E.64 2/0, LDG.E.128 0/1, STG.E.64 2/0, STG.E.128 0/1
// sm_90 bad/good: LDG.E.64 2/0, LDG.E.128 0/1, STG.E.64 2/0, STG.E.128 0/1
// sm_120 bad/good: LDG.E.64 2/0, LDG.E.128 0/1, STG.E.64 2/0, STG.E.128 0/1
// Flags: nvcc 13.0 -cubin -arch=sm_80 or sm_90 or sm_120.
struct Loose {
  double re, im;
};
struct alignas(16) Tight {
  double re, im;
};
template <class T>
__device__ void conjugate(const T* in, T* out) {
  T v = in[threadIdx.x];
  v.im = -v.im;
  out[threadIdx.x] = v;
}
extern "C" __global__ void bad(const Loose* in, Loose* out) { conjugate(in, out); }
extern "C" __global__ void good(const Tight* in, Tight* out) { conjugate(in, out); }
