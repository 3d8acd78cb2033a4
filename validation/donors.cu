// Kernels that are never run as they are. The experiments copy their instructions, and overwrite `frame` with them.
#include <cuda_fp16.h>

// Has the parameters of a timed loop, 64 registers, shared memory, a barrier and room for any experiment.
extern "C" __global__ void __launch_bounds__(1024) frame(float* out, const float* in, long long* clocks, int n) {
  __shared__ float tile[8192];
  float values[56];
#pragma unroll
  for (int i = 0; i < 56; ++i) values[i] = in[threadIdx.x + i];
  tile[threadIdx.x] = values[0];
  __syncthreads();
  const long long start = clock64();
#pragma unroll 1
  for (int i = 0; i < n; ++i) {
#pragma unroll
    for (int k = 0; k < 56 * 180; ++k) values[k % 56] += values[(k + 1) % 56];
  }
  clocks[threadIdx.x] = clock64() - start;
#pragma unroll
  for (int i = 0; i < 56; ++i) out[threadIdx.x + 1024 * i] = values[i] + tile[n];
}

#define DONOR(name, Result, result, Input, input, text)                                               \
  extern "C" __global__ void name(Result* out, const Input* in) {                                     \
    Result d;                                                                                         \
    const Input* mine = in + threadIdx.x;                                                             \
    asm volatile(text : "=" result(d) : input(mine[0]), input(mine[32]), input(mine[64]) : "memory"); \
    out[threadIdx.x] = d;                                                                             \
  }
#define WORD(name, text) DONOR(name, unsigned, "r", unsigned, "r", "{ .reg .pred p; .reg .b32 w, x, y, z; " text "; }")
#define PAIR(name, text) DONOR(name, long long, "l", long long, "l", "{ .reg .pred p; " text "; }")
#define WIDEN(name, text) DONOR(name, long long, "l", unsigned, "r", "{ .reg .b64 w; " text "; }")
#define NARROW(name, text) DONOR(name, unsigned, "r", long long, "l", "{ .reg .b32 w, x, y, z; " text "; }")
#define FOLD "lop3.b32 w, w, x, y, 0x96; xor.b32 %0, w, z"

WORD(add_f32, "add.f32 %0, %1, %2")
WORD(add_f32_immediate, "add.f32 %0, %1, 1.0")
WORD(mul_f32, "mul.f32 %0, %1, %2")
WORD(fma_f32, "fma.rn.f32 %0, %1, %2, %3")
WORD(max_f32, "max.f32 %0, %1, %2")
WORD(select_f32, "setp.gt.f32 p, %1, %2; selp.f32 %0, %2, %3, p")
WORD(select_s32, "setp.ne.s32 p, %1, %2; selp.b32 %0, %2, %3, p")
WORD(add_three, "add.s32 w, %1, %2; add.s32 %0, w, %3")
WORD(add_immediate, "add.s32 %0, %1, 1")
WORD(logic_three, "lop3.b32 %0, %1, %2, %3, 0x96")
WORD(logic_immediate, "xor.b32 %0, %1, 1")
WORD(mask_lane, "and.b32 %0, %1, 31")
WORD(funnel, "shf.l.wrap.b32 %0, %1, %2, %3")
WORD(permute, "prmt.b32 %0, %1, %2, %3")
WORD(shift_add, "shl.b32 w, %1, 2; add.s32 %0, w, %2")
WORD(max_s32, "max.s32 %0, %1, %2")
WORD(abs_s32, "abs.s32 %0, %1")
WORD(absolute_difference, "sad.s32 %0, %1, %2, %3")
WORD(mad_s32, "mad.lo.s32 %0, %1, %2, %3")
WORD(mul_high, "mul.hi.u32 %0, %1, %2")
WORD(dot, "dp4a.s32.s32 %0, %1, %2, %3")
WIDEN(mad_wide, "mov.b64 w, {%3, %1}; mad.wide.u32 %0, %1, %2, w")
WORD(fma_f16,
     "fma.rn.f16x2 w, %1, %2, %3; fma.rn.f16x2 x, %2, %3, w; fma.rn.f16x2 y, %3, %1, w; fma.rn.f16x2 %0, x, y, w")
WORD(add_f16, "add.rn.f16x2 w, %1, %2; add.rn.f16x2 x, %2, %3; add.rn.f16x2 y, w, %3; add.rn.f16x2 %0, x, y")
WORD(max_f16, "max.f16x2 %0, %1, %2")
WORD(compare_f16, "set.gt.f16x2.f16x2 %0, %1, %2")
WORD(widen_f16, ".reg .b16 l, h; mov.b32 {l, h}, %1; cvt.f32.f16 %0, l")
WORD(pack_f16, "cvt.rn.f16x2.f32 %0, %1, %2")
PAIR(add_f64, "add.f64 %0, %1, %2")
PAIR(mul_f64, "mul.f64 %0, %1, %2")
PAIR(fma_f64, "fma.rn.f64 %0, %1, %2, %3")
PAIR(select_f64, "setp.gt.f64 p, %1, %2; selp.f64 %0, %2, %3, p")
WORD(exponential, "ex2.approx.ftz.f32 %0, %1")
WORD(divide, "div.rn.f32 %0, %1, %2")
WORD(count_bits, "popc.b32 %0, %1")
WORD(to_integer, "cvt.rzi.s32.f32 %0, %1")
WORD(to_float, "cvt.rn.f32.s32 %0, %1")
WORD(to_float_upwards, "cvt.rp.f32.s32 %0, %1")
WIDEN(to_double, "cvt.f64.f32 %0, %1")
NARROW(from_double, "cvt.rn.f32.f64 %0, %1")
PAIR(round_double, "cvt.rni.f64.f64 %0, %1")
WORD(shuffle, "shfl.sync.bfly.b32 %0, %1, 1, 31, -1")
WORD(shuffle_by_register, "shfl.sync.idx.b32 %0, %1, %2, 31, -1")
WORD(ballot, "setp.ne.s32 p, %1, %2; vote.sync.ballot.b32 %0, p, -1")
WORD(reduce, "redux.sync.add.u32 %0, %1, -1")
WORD(match, "match.any.sync.b32 %0, %1, -1")
WORD(load_shared, "ld.shared.b32 %0, [%1]")
WORD(load_shared_64, "ld.shared.v2.b32 {w, x}, [%1]; xor.b32 %0, w, x")
WORD(load_shared_128, "ld.shared.v4.b32 {w, x, y, z}, [%1]; " FOLD)
WORD(load_matrix, "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {w, x, y, z}, [%1]; " FOLD)
WORD(store_shared, "st.shared.b32 [%1], %2; st.shared.v2.b32 [%2], {%1, %3}; st.shared.v4.b32 [%3], {%1, %2, %3, %1}")
WORD(atomic_shared, "atom.shared.add.u32 %0, [%1], %2")
WORD(load_constant, "ld.const.b32 %0, [%1]")
NARROW(load_global_128, "ld.global.v4.b32 {w, x, y, z}, [%1]; " FOLD "; st.global.v4.b32 [%2], {w, x, y, z}")
NARROW(reduce_global, "mov.b64 {w, x}, %2; red.global.add.u32 [%1], w; atom.global.add.u32 %0, [%3], x")
#define TILE(text)                                                                                   \
  "ld.shared.v4.b32 {w, x, y, z}, [%1]; .reg .b32 a, b, c, d; ld.shared.v4.b32 {a, b, c, d}, [%2]; " \
  "mma.sync.aligned." text "; " FOLD
WORD(mma_f32, TILE("m16n8k16.row.col.f32.f16.f16.f32 {w, x, y, z}, {a, b, c, d}, {%2, %3}, {w, x, y, z}"))
WORD(mma_f16, TILE("m16n8k16.row.col.f16.f16.f16.f16 {w, x}, {a, b, c, d}, {%2, %3}, {w, x}"))
WORD(mma_k8, TILE("m16n8k8.row.col.f32.f16.f16.f32 {w, x, y, z}, {a, b}, {%3}, {w, x, y, z}"))
WORD(mma_tf32, TILE("m16n8k8.row.col.f32.tf32.tf32.f32 {w, x, y, z}, {a, b, c, d}, {%2, %3}, {w, x, y, z}"))
WORD(mma_s8, TILE("m16n8k32.row.col.s32.s8.s8.s32 {w, x, y, z}, {a, b, c, d}, {%2, %3}, {w, x, y, z}"))
PAIR(mma_f64,
     ".reg .b64 x, y; mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {x, y}, {%1}, {%2}, {%3, %1}; add.f64 %0, x, y")

extern "C" __global__ void branches(float* out, const float* in, int n) {
  float value = in[threadIdx.x];
#pragma unroll 1
  for (int i = 0; i < n; ++i) {
    if (value > 0) value = in[static_cast<int>(value)] / value;
    __syncwarp(__activemask());
    out[i * n + 3] = value;
  }
}
