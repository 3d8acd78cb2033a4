// In `bad`, a 16-byte struct aligned to 8 moves as two 64-bit accesses instead of one 128-bit access.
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
