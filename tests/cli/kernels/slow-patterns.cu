// For each NAME, the kernel NAME_bad has a slow pattern and NAME_good is its cure. The kernels named fine_* look like
// a pattern and are not one. test_lint_rules.py says which rule belongs to each.
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cstdio>

#define KERNEL extern "C" __global__ void
__device__ inline unsigned thread() { return blockIdx.x * blockDim.x + threadIdx.x; }

struct Table {
  float weight[40];
};
__device__ __noinline__ float pick(const Table& table, int i) { return table.weight[i]; }
KERNEL parameter_bad(Table table, float* out) { out[thread()] = pick(table, blockIdx.y); }
KERNEL parameter_good(const __grid_constant__ Table table, float* out) { out[thread()] = table.weight[blockIdx.y]; }

__device__ __noinline__ void split(float x, float* whole, float* part) {
  *whole = truncf(x);
  *part = x - *whole;
}
KERNEL escape_bad(float* x) {
  float whole, part;
  split(x[thread()], &whole, &part);
  x[thread()] = whole * part;
}
KERNEL escape_good(float* x) {
  float whole = truncf(x[thread()]);
  x[thread()] = whole * (x[thread()] - whole);
}

KERNEL double_pow_bad(float* x) { x[thread()] = pow(x[thread()], 2.5); }
KERNEL double_pow_good(float* x) { x[thread()] = powf(x[thread()], 2.5f); }
KERNEL double_sqrt_bad(float* x) { x[thread()] = sqrt(x[thread()] + 1.0); }
KERNEL double_sqrt_good(float* x) { x[thread()] = rsqrtf(x[thread()] + 1.0f); }
KERNEL double_sin_bad(float* x) { x[thread()] = sin(M_PI * x[thread()]); }
KERNEL double_sin_good(float* x) { x[thread()] = sinpif(x[thread()]); }
KERNEL double_exp_bad(float* x) { x[thread()] = 1.0 / (1.0 + exp(-1.5 * x[thread()])); }
KERNEL double_exp_good(float* x) { x[thread()] = __fdividef(1.0f, 1.0f + expf(-1.5f * x[thread()])); }
KERNEL double_compare_bad(float* x) {
  if (x[thread()] > 0.1) x[thread()] = 0;
}
KERNEL double_compare_good(float* x) {
  if (x[thread()] > 0.1f) x[thread()] = 0;
}
KERNEL double_index_bad(float* x) { x[thread()] = thread() * 0.01; }
KERNEL double_index_good(float* x) { x[thread()] = thread() * 0.01f; }
KERNEL double_loop_bad(float* x, int n) {
  float v = x[thread()];
  for (int i = 0; i < n; ++i) v = v * 0.9 + 0.1;
  x[thread()] = v;
}
KERNEL double_loop_good(float* x, int n) {
  float v = x[thread()];
  for (int i = 0; i < n; ++i) v = v * 0.9f + 0.1f;
  x[thread()] = v;
}
KERNEL fine_double_sum(const float* x, float* out, int n) {
  double sum = 0;
  for (int i = threadIdx.x; i < n; i += 256) sum += x[i];
  out[thread()] = sum;
}
KERNEL fine_double_output(const float* x, double* out) { out[thread()] = x[thread()] * 0.3; }
KERNEL fine_double_input(const double* x, const float* y, float* out) { out[thread()] = x[thread()] * y[thread()]; }
KERNEL fine_doubles(double* x) { x[thread()] = sqrt(x[thread()]) / exp(x[thread()]) + log(x[thread()]); }

KERNEL half_add_bad(__half* a, const __half* b) {
  a[thread()] = __float2half(__half2float(a[thread()]) + __half2float(b[thread()]));
}
KERNEL half_add_good(__half* a, const __half* b) { a[thread()] = __hadd(a[thread()], b[thread()]); }
KERNEL half_pair_bad(__half2* a, const __half2* b) {
  float2 x = __half22float2(a[thread()]), y = __half22float2(b[thread()]);
  a[thread()] = __floats2half2_rn(x.x * y.x, x.y * y.y);
}
KERNEL half_pair_good(__half2* a, const __half2* b) { a[thread()] = __hmul2(a[thread()], b[thread()]); }
KERNEL half_lanes_bad(__half2* a, const __half2* b) {
  __half2 x = a[thread()], y = b[thread()];
  a[thread()] = __halves2half2(__hfma(x.x, y.y, x.x), __hfma(x.y, y.x, x.y));
}
KERNEL half_lanes_good(__half2* a, const __half2* b) {
  __half2 x = a[thread()];
  a[thread()] = __hfma2(x, b[thread()], x);
}
KERNEL fine_half_scaled(__half* a, float scale) { a[thread()] = __float2half(__half2float(a[thread()]) * scale); }
KERNEL fine_half_sum(const __half* a, __half* out, int n) {
  float sum = 0;
  for (int i = threadIdx.x; i < n; i += 256) sum += __half2float(a[i]);
  out[thread()] = __float2half(sum);
}
#if __CUDA_ARCH__ >= 800
KERNEL bfloat_relu_bad(__nv_bfloat16* a) { a[thread()] = __float2bfloat16(fmaxf(__bfloat162float(a[thread()]), 0.0f)); }
KERNEL bfloat_relu_good(__nv_bfloat16* a) { a[thread()] = __hmax(a[thread()], __nv_bfloat16(0.0f)); }
#endif

KERNEL bytes_bad(const unsigned char* in, unsigned* out) {
  unsigned i = 4 * thread();
  out[thread()] = in[i] + in[i + 1] + in[i + 2] + in[i + 3];
}
KERNEL bytes_good(const uchar4* in, unsigned* out) {
  uchar4 v = in[thread()];
  out[thread()] = v.x + v.y + v.z + v.w;
}
KERNEL copy_loop_bad(const float* __restrict__ in, float* __restrict__ out, size_t n) {
  for (size_t i = 4 * size_t{thread()}; i < n; i += size_t{4} * gridDim.x * blockDim.x) {
    for (int k = 0; k < 4; ++k) out[i + k] = in[i + k];
  }
}
KERNEL copy_loop_good(const float4* __restrict__ in, float4* __restrict__ out, size_t n) {
  for (size_t i = thread(); i < n; i += gridDim.x * blockDim.x) out[i] = in[i];
}
struct Particle {
  float x, y, z, mass;
};
KERNEL particles_bad(const Particle* in, float* out, int n) {
  int i = thread();
  if (i < n) {
    Particle p = in[i];
    out[i] = (p.x + p.y + p.z) * p.mass;
  }
}
KERNEL particles_good(const float4* in, float* out, int n) {
  int i = thread();
  if (i < n) {
    float4 p = in[i];
    out[i] = (p.x + p.y + p.z) * p.w;
  }
}
KERNEL fine_stencil(const float* __restrict__ in, float* __restrict__ out) {
  int i = thread();
  out[i] = in[i] + in[i + 1] + in[i + 2] + in[i + 3];
}
KERNEL fine_triples(const float3* in, float* out) {
  float3 v = in[thread()];
  out[thread()] = v.x + v.y + v.z;
}
KERNEL fine_volatile(const volatile float* in, float* out) {
  int i = 2 * thread();
  out[thread()] = in[i] + in[i + 1];
}

KERNEL modulo_loop_bad(int* x) {
  for (unsigned s = 1; s < blockDim.x; s *= 2) {
    if (threadIdx.x % (2 * s) == 0) x[thread()] += x[thread() + s];
    __syncthreads();
  }
}
KERNEL modulo_loop_good(int* x) {
  for (unsigned s = blockDim.x / 2; s > 0; s /= 2) {
    if (threadIdx.x < s) x[thread()] += x[thread() + s];
    __syncthreads();
  }
}
KERNEL unravel_bad(int* out, int width) {
  int i = thread();
  out[i] = i / width + i % width;
}
KERNEL unravel_good(int* out) {
  int i = thread();
  out[i] = i / 24 + i % 24;
}
KERNEL long_modulo_bad(long long* x, long long m) { x[thread()] %= m; }
KERNEL long_modulo_good(long long* x) { x[thread()] %= 1000003; }
KERNEL normalise_bad(float* x, float norm, int n) {
  for (int i = threadIdx.x; i < n; i += 256) x[i] /= norm;
}
KERNEL normalise_good(float* x, float inverse, int n) {
  for (int i = threadIdx.x; i < n; i += 256) x[i] *= inverse;
}
KERNEL third_bad(double* x) { x[thread()] /= 3.0; }
KERNEL third_good(double* x) { x[thread()] *= 1.0 / 3.0; }
KERNEL root_bad(float* x) { x[thread()] = 1.0f / sqrtf(x[thread()]); }
KERNEL root_good(float* x) { x[thread()] = rsqrtf(x[thread()]); }
KERNEL tangent_bad(float* x) { x[thread()] = tanf(x[thread()]); }
KERNEL tangent_good(float* x) { x[thread()] = __tanf(x[thread()]); }
KERNEL square_bad(float* x) { x[thread()] = powf(x[thread()], 3.0f); }
KERNEL square_good(float* x) {
  float v = x[thread()];
  x[thread()] = v * v * v;
}
KERNEL wrap_bad(float* x) { x[thread()] = fmodf(x[thread()], 360.0f); }
KERNEL wrap_good(float* x) {
  float v = x[thread()];
  x[thread()] = v - 360.0f * floorf(v * (1.0f / 360.0f));
}

KERNEL cas_max_bad(int* best, const int* in) {
  int v = in[thread()];
  for (int old = *best, seen; (seen = atomicCAS(best, old, max(old, v))) != old;) old = seen;
}
KERNEL cas_max_good(int* best, const int* in) { atomicMax(best, in[thread()]); }
KERNEL cas_double_bad(double* sum, const double* in) {
  auto* word = reinterpret_cast<unsigned long long*>(sum);
  double term = in[thread()];
  for (unsigned long long old = *word, seen;
       (seen = atomicCAS(word, old, __double_as_longlong(term + __longlong_as_double(old)))) != old;)
    old = seen;
}
KERNEL cas_double_good(double* sum, const double* in) { atomicAdd(sum, in[thread()]); }
template <class Count>
__device__ void histogram(const unsigned char* in, Count* out) {
  __shared__ Count bins[256];
  bins[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&bins[in[thread()]], Count{1});
  __syncthreads();
  out[thread()] = bins[threadIdx.x];
}
KERNEL shared_count_bad(const unsigned char* in, unsigned long long* out) { histogram(in, out); }
KERNEL shared_count_good(const unsigned char* in, unsigned* out) { histogram(in, out); }
KERNEL shared_float_bad(const unsigned char* in, float* out) { histogram(in, out); }
KERNEL shared_float_good(const unsigned char* in, int* out) { histogram(in, out); }
KERNEL half_atomic_bad(__half* sum, const __half* in) { atomicAdd(&sum[blockIdx.x], in[thread()]); }
KERNEL half_atomic_good(float* sum, const __half* in) { atomicAdd(&sum[blockIdx.x], __half2float(in[thread()])); }
KERNEL fine_cas_product(int* product, const int* in) {
  int v = in[thread()];
  for (int old = *product, seen; (seen = atomicCAS(product, old, old * v)) != old;) old = seen;
}
KERNEL fine_cas_clamp(int* sum, const int* in) {
  int v = in[thread()];
  for (int old = *sum, seen; (seen = atomicCAS(sum, old, min(old + v, 1000))) != old;) old = seen;
}
KERNEL fine_cas_lock(int* lock, int* x) {
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  x[thread()] = 1;
  atomicExch(lock, 0);
}

KERNEL either_bad(float* x, int staged) {
  __shared__ float tile[256];
  tile[threadIdx.x] = x[thread()];
  __syncthreads();
  x[thread()] = (staged ? tile : x)[threadIdx.x ^ 1];
}
KERNEL either_good(float* x) {
  __shared__ float tile[256];
  tile[threadIdx.x] = x[thread()];
  __syncthreads();
  x[thread()] = tile[threadIdx.x ^ 1];
}

KERNEL printf_bad(float* x) {
  if (x[thread()] < 0) printf("%u: %f\n", thread(), x[thread()]);
}
KERNEL printf_good(float* x) {
  if (x[thread()] < 0) __trap();
}
KERNEL heap_bad(int** out, int n) { out[thread()] = new int[n]; }
KERNEL heap_good(int** out, int* pool, int n) { out[thread()] = pool + thread() * n; }
__device__ float twice(float x) { return 2 * x; }
__device__ float (*some_function)(float) = twice;
KERNEL pointer_call_bad(float* x) { x[thread()] = some_function(x[thread()]); }
KERNEL pointer_call_good(float* x) { x[thread()] = twice(x[thread()]); }

KERNEL sum_in_memory_bad(const float* in, float* out, int n) {
  for (int k = 0; k < n; ++k) out[thread()] += in[k * 4096 + thread()];
}
KERNEL sum_in_memory_good(const float* in, float* out, int n) {
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += in[k * 4096 + thread()];
  out[thread()] += sum;
}
KERNEL reload_bad(float* x, const float* scale, int n) {
  for (int i = threadIdx.x; i < n; i += 256) x[i] *= *scale;
}
KERNEL reload_good(float* x, const float* __restrict__ scale, int n) {
  for (int i = threadIdx.x; i < n; i += 256) x[i] *= *scale;
}
KERNEL fine_reload_after_barrier(float* x, float* y) {
  y[thread()] = x[thread()];
  __syncthreads();
  y[thread() + 4096] = x[thread()];
}

struct Body {
  float position[3], speed[3], mass, charge;
};
KERNEL field_bad(Body* bodies) { bodies[thread()].mass *= 2; }
KERNEL field_good(float* masses) { masses[thread()] *= 2; }
KERNEL rows_bad(const float* matrix, float* sums, int n) {
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += matrix[int(thread()) * n + k];
  sums[thread()] = sum;
}
KERNEL rows_good(const float* matrix, float* sums, int n) {
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += matrix[k * n + int(thread())];
  sums[thread()] = sum;
}
KERNEL swapped_bad(float* image, int width) { image[thread() * width + blockIdx.y * blockDim.y + threadIdx.y] += 1; }
KERNEL swapped_good(float* image, int width) { image[(blockIdx.y * blockDim.y + threadIdx.y) * width + thread()] += 1; }
KERNEL fine_increment(float* x, int increment) { x[thread() * increment] *= 2; }

template <int padding>
__device__ void transpose(float* x) {
  __shared__ float tile[32][32 + padding];
  tile[threadIdx.y][threadIdx.x] = x[threadIdx.y * 32 + threadIdx.x];
  __syncthreads();
  x[threadIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}
KERNEL transpose_bad(float* x) { transpose<0>(x); }
KERNEL transpose_good(float* x) { transpose<1>(x); }

__constant__ float weights[256];
KERNEL lookup_bad(float* x) { x[thread()] *= weights[threadIdx.x % 16]; }
KERNEL lookup_good(float* x) { x[thread()] *= weights[threadIdx.x / 32]; }

KERNEL scan_bad(int* x) {
  int v = x[thread()];
  for (int d = 1; d < warpSize; d *= 2) v += __shfl_up_sync(~0u, v, d);
  x[thread()] = v;
}
KERNEL scan_good(int* x) {
  int v = x[thread()];
  for (int d = 1; d < 32; d *= 2) v += __shfl_up_sync(~0u, v, d);
  x[thread()] = v;
}
KERNEL fine_shuffle_width(int* x, int width) {
  int v = x[thread()];
  for (int d = 1; d < width; d *= 2) v += __shfl_up_sync(~0u, v, d);
  x[thread()] = v;
}
KERNEL fine_float_math(float* x) {
  float v = x[thread()];
  x[thread()] = logf(v) + erff(v) + tanhf(v) + expf(v) + cbrtf(v);
}
KERNEL tagged_bad(const unsigned long long* handles) { *reinterpret_cast<float*>(handles[thread()] & ~7ull) *= 2; }
KERNEL tagged_good(const unsigned long long* handles) {
  *static_cast<float*>(__cvta_global_to_generic(handles[thread()] & ~7ull)) *= 2;
}
KERNEL quotient_bad(float* x, const float* y) { x[thread()] /= y[thread()]; }
KERNEL quotient_good(float* x, const float* y) { x[thread()] = __fdividef(x[thread()], y[thread()]); }
KERNEL silu_bad(float* x) {
  float v = x[thread()];
#pragma unroll
  for (int i = 0; i < 40; ++i) v = v * v + i;
  x[thread()] = v / (1.0f + expf(-v));
}
KERNEL silu_good(float* x) { x[thread()] = __fdividef(x[thread()], 1.0f + expf(-x[thread()])); }
// An exact division amid exact arithmetic is what the author asked for.
KERNEL fine_rational(float* x) {
  float v = x[thread()];
#pragma unroll
  for (int i = 0; i < 40; ++i) v = v * v + i;
  x[thread()] = v / (1.0f + v);
}
KERNEL sigmoid_bad(float* x, int n) {
  for (int i = threadIdx.x; i < n; i += 256) x[i] = 1.0f / (1.0f + __expf(-x[i]));
}
KERNEL sigmoid_good(float* x, int n) {
  for (int i = threadIdx.x; i < n; i += 256) x[i] = __fdividef(1.0f, 1.0f + __expf(-x[i]));
}

KERNEL gray_bad(const uchar2* in, unsigned char* out) {
  const uchar2 pixel = in[thread()];
  out[thread()] = 0.3 * pixel.x + 0.7 * pixel.y;
}
KERNEL gray_good(const uchar2* in, unsigned char* out) {
  const uchar2 pixel = in[thread()];
  out[thread()] = 0.3f * pixel.x + 0.7f * pixel.y;
}
// A float would round an int of over 24 bits.
KERNEL fine_scaled_int(int* x) { x[thread()] *= 0.3; }

template <int Pitch>
__device__ void transpose_by_lane(float* x) {
  __shared__ float tile[32][Pitch];
  const unsigned lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  tile[warp][lane] = x[thread()];
  __syncthreads();
  x[thread()] = tile[lane][warp];
}
KERNEL lane_bad(float* x) { transpose_by_lane<32>(x); }
KERNEL lane_good(float* x) { transpose_by_lane<33>(x); }
// Two words are read, each by half of the warp.
KERNEL fine_two_rows(float* x) {
  __shared__ float tile[32][32];
  tile[threadIdx.x / 32][threadIdx.x % 32] = x[thread()];
  __syncthreads();
  x[thread()] = tile[threadIdx.x % 2][0];
}

template <class Half>
__device__ void multiply_arrays(Half* a, const Half* b, int n) {
  for (int i = thread(); i < n; i += blockDim.x * gridDim.x) a[i] = a[i] * b[i];
}
KERNEL half_array_bad(__half* a, const __half* b, int n) { multiply_arrays(a, b, n); }
KERNEL half_array_good(__half2* a, const __half2* b, int n) { multiply_arrays(a, b, n); }

KERNEL cas_half_bad(unsigned* word, __half x, bool is_high) {
  unsigned old = *word, assumed;
  do {
    assumed = old;
    const unsigned sum = __half_as_ushort(__ushort_as_half(is_high ? old >> 16 : old & 0xffff) + x);
    old = atomicCAS(word, assumed, is_high ? (old & 0xffff) | sum << 16 : (old & 0xffff0000) | sum);
  } while (old != assumed);
}
KERNEL cas_half_good(float* sum, __half x) { atomicAdd(sum, __half2float(x)); }

KERNEL fine_matrix_vector(const float* a, const float* x, float* y, int n) {
  float sum = 0;
  for (int k = 0; k < n; ++k) sum += a[k * n + thread()] * x[k];
  y[thread()] = sum;
}

template <class Body>
__device__ void attract(const Body* bodies, float* force, int n) {
  const float own = force[thread()];
  float sum = 0;
  for (int k = 0; k < n; ++k) {
    const Body body = bodies[k];
    sum += (body.x - own) * (body.y - own) * (body.z - own) * body.w;
  }
  force[thread()] = sum;
}
struct LooseBody {
  float x, y, z, w;
};
KERNEL bodies_bad(const LooseBody* bodies, float* force, int n) { attract(bodies, force, n); }
KERNEL bodies_good(const float4* bodies, float* force, int n) { attract(bodies, force, n); }

struct Generator {
  unsigned a, b;
};
KERNEL fine_state_read_once(const Generator* states, unsigned* out, int n) {
  Generator state = states[thread()];
#pragma unroll 16
  for (int i = 0; i < n; ++i) out[i * n + thread()] = state.a = state.a * state.a + state.b;
}
