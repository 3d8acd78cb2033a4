// Loops whose cycles were known while the model was written.
#include "timed.cuh"

KERNEL(fadd_chain) {
  float a = in[T];
  LOOP {
    REP(16) {
      a += 0.5f;
      a += 1.0f;
    }
  }
  DONE(a)
}
KERNEL(fadd_four_chains) {
  float a = in[T], b = in[T + 1], c = in[T + 2], d = in[T + 3];
  LOOP {
    REP(16) {
      a += 0.5f;
      b += 1.5f;
      c += 2.5f;
      d += 3.5f;
    }
  }
  DONE(a + b + c + d)
}
KERNEL(dfma_chain) {
  double a = in[T], b = in[T + 1];
  LOOP { REP(16) a = a * b + b; }
  DONE(a)
}
KERNEL(exp2_four_chains) {
  float v[4];
  REP(4) v[r] = in[T + r];
  LOOP { REP(16) asm volatile("ex2.approx.ftz.f32 %0, %0;" : "+f"(v[r % 4])); }
  DONE(v[0] + v[1] + v[2] + v[3])
}
KERNEL(xorshift) {
  unsigned x = __float_as_uint(in[T]);
  LOOP {
    REP(4) {
      x ^= x << 13;
      x ^= x >> 17;
      x ^= x << 5;
    }
  }
  DONE(x)
}
KERNEL(shared_chase) {
  __shared__ unsigned s[1024];
  for (int k = T; k < 1024; k += blockDim.x) s[k] = ((k + 32 * n) & 1023) * 4;
  unsigned p = T * 4;
  LOOP { REP(8) p = *(unsigned*)((char*)s + p); }
  DONE(p)
}

KERNEL(ffma_eight_chains) {
  float v[8], a = in[T + 9], b = in[T + 10];
  REP(8) v[r] = in[T + r];
  LOOP { REP(64) v[r % 8] = v[r % 8] * a + b; }
  DONE(sum(v))
}
KERNEL(horner_two_points) {
  float x = in[T], y = in[T + 1];
  LOOP {
    float p = 0.01f, q = 0.02f;
    REP(12) {
      p = p * x + 0.03f * r;
      q = q * y + 0.02f * r;
    }
    x = p;
    y = q;
  }
  DONE(x + y)
}
KERNEL(complex_rotation) {
  float re[4], im[4], c = in[T + 8], s = in[T + 9];
  REP(4) {
    re[r] = in[T + r];
    im[r] = in[T + 4 + r];
  }
  LOOP {
    REP(12) {
      const float x = re[r % 4], y = im[r % 4];
      re[r % 4] = x * c - y * s;
      im[r % 4] = x * s + y * c;
    }
  }
  DONE(sum(re) + sum(im))
}
KERNEL(kahan_sum) {
  float total = 0, error = 0, x = in[T];
  LOOP {
    REP(6) {
      const float y = x - error, t = total + y;
      error = (t - total) - y;
      total = t;
      x *= 0.99f;
    }
  }
  DONE(total)
}
KERNEL(clamp_and_scale) {
  float v[6], low = in[T + 7], high = in[T + 8];
  REP(6) v[r] = in[T + r];
  LOOP { REP(18) v[r % 6] = fminf(fmaxf(v[r % 6] * 1.1f + 0.1f, low), high); }
  DONE(sum(v))
}
KERNEL(dfma_six_chains) {
  double v[6], a = in[T + 7], b = in[T + 8];
  REP(6) v[r] = in[T + r];
  LOOP { REP(36) v[r % 6] = v[r % 6] * a + b; }
  DONE(sum(v))
}
KERNEL(double_lorenz) {
  double x = in[T], y = in[T + 1], z = in[T + 2];
  LOOP {
    REP(3) {
      const double dx = 10 * (y - x), dy = x * (28 - z) - y, dz = x * y - 2.5 * z;
      x += 0.001 * dx;
      y += 0.001 * dy;
      z += 0.001 * dz;
    }
  }
  DONE(x + y + z)
}
KERNEL(double_and_float) {
  double d[3];
  float f[4], a = in[T + 9];
  REP(3) d[r] = in[T + r];
  REP(4) f[r] = in[T + 4 + r];
  LOOP {
    REP(12) {
      d[r % 3] = d[r % 3] * 0.5 + d[(r + 1) % 3];
      f[r % 4] = f[r % 4] * a + 1;
      f[(r + 2) % 4] *= a;
    }
  }
  DONE(sum(d) + sum(f))
}
KERNEL(half2_fma) {
  __half2 v[6], a = __float2half2_rn(in[T + 7]), b = __float2half2_rn(in[T + 8]);
  REP(6) v[r] = __float2half2_rn(in[T + r]);
  LOOP { REP(48) v[r % 6] = __hfma2(v[r % 6], a, b); }
  DONE(__low2float(sum(v)) + __high2float(sum(v)))
}
KERNEL(half2_relu_layer) {
  __half2 v[4], w = __floats2half2_rn(in[T + 5], in[T + 6]), top = __float2half2_rn(in[T + 7]);
  REP(4) v[r] = __floats2half2_rn(in[T + r], in[r]);
  LOOP { REP(12) v[r % 4] = __hmin2(__hadd2_rn(__hmul2_rn(v[r % 4], w), v[(r + 1) % 4]), top); }
  DONE(__low2float(sum(v)) + __high2float(sum(v)))
}
KERNEL(half_through_float) {
  __half v[4];
  float a = in[T + 5];
  REP(4) v[r] = in[T + r];
  LOOP { REP(12) v[r % 4] = __float2half(__half2float(v[r % 4]) * a + 0.25f); }
  DONE(__half2float(sum(v)))
}
KERNEL(integer_mad) {
  unsigned v[4], a = BITS(5), b = BITS(6);
  REP(4) v[r] = BITS(r);
  LOOP { REP(32) v[r % 4] = v[r % 4] * (v[(r + 2) % 4] | a) + b; }
  DONE(sum(v))
}
KERNEL(lcg_64) {
  unsigned long long x = BITS(0), y = BITS(1);
  LOOP {
    REP(4) {
      x = x * 6364136223846793005ULL + y;
      y = (y ^ x >> 33) * 2862933555777941757ULL + 1;
    }
  }
  DONE(x ^ y)
}
KERNEL(murmur_hash) {
  unsigned h[2] = {BITS(0), BITS(1)};
  LOOP {
    REP(6) {
      unsigned k = (h[(r + 1) % 2] + i) * 0xcc9e2d51;
      k = rotate(k, 15) * 0x1b873593;
      h[r % 2] = rotate(h[r % 2] ^ k, 13) * 5 + 0xe6546b64;
    }
  }
  DONE(sum(h))
}
KERNEL(chacha_round) {
  unsigned s[16];
  REP(16) s[r] = BITS(r);
  LOOP {
    REP(8) {
      const int turn = r / 4;
      unsigned &a = s[r % 4], &b = s[4 + (r + turn) % 4], &c = s[8 + (r + 2 * turn) % 4],
               &d = s[12 + (r + 3 * turn) % 4];
      a += b;
      d = rotate(d ^ a, 16);
      c += d;
      b = rotate(b ^ c, 12);
      a += b;
      d = rotate(d ^ a, 8);
      c += d;
      b = rotate(b ^ c, 7);
    }
  }
  DONE(sum(s))
}
KERNEL(philox_rounds) {
  unsigned c[4], k0 = BITS(5), k1 = BITS(6);
  REP(4) c[r] = BITS(r);
  LOOP {
    REP(5) {
      const unsigned long long p = 0xD2511F53ULL * c[0], q = 0xCD9E8D57ULL * c[2];
      c[0] = (q >> 32) ^ c[1] ^ k0;
      c[1] = q;
      c[2] = (p >> 32) ^ c[3] ^ k1;
      c[3] = p;
      k0 += 0x9E3779B9;
      k1 += 0xBB67AE85;
    }
  }
  DONE(sum(c))
}
KERNEL(hamming_distance) {
  unsigned v[6], q = BITS(7), total = 0;
  REP(6) v[r] = BITS(r);
  LOOP {
    REP(6) total += __popc(v[r] ^ q);
    q = q * 5 + 1;
  }
  DONE(total)
}
KERNEL(byte_dot_product) {
  int v[4], a[4];
  REP(4) {
    v[r] = BITS(r);
    a[r] = BITS(4 + r);
  }
  LOOP {
    REP(16) v[r % 4] = __dp4a(a[r / 4], a[r % 4], v[r % 4]);
    REP(4) a[r] = __byte_perm(a[r], v[r], 0x4210);
  }
  DONE(sum(v))
}
KERNEL(quantise) {
  float v[4], scale = in[T + 5];
  REP(4) v[r] = in[T + r];
  LOOP { REP(8) v[r % 4] = min(__float2int_rn(v[r % 4] * 100), 127) * scale; }
  DONE(sum(v))
}
KERNEL(accidental_double) {
  float v[3];
  REP(3) v[r] = in[T + r];
  LOOP { REP(6) v[r % 3] = v[r % 3] * 0.7 + 0.1; }
  DONE(sum(v))
}
KERNEL(sigmoid) {
  float v[4];
  REP(4) v[r] = in[T + r];
  LOOP { REP(4) v[r] = __fdividef(1, 1 + __expf(-v[r])); }
  DONE(sum(v))
}
KERNEL(n_body) {
  __shared__ float4 bodies[256];
  FILL(bodies, 1024) float x = in[T], y = in[T + 1], z = in[T + 2], a[3] = {};
  LOOP {
    REP(4) {
      const float4 b = bodies[(i % 64) * 4 + r];
      const float dx = b.x - x, dy = b.y - y, dz = b.z - z;
      const float d = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f), s = b.w * d * d * d;
      a[0] += dx * s;
      a[1] += dy * s;
      a[2] += dz * s;
    }
  }
  DONE(sum(a))
}
KERNEL(sine_and_cosine) {
  float phase = in[T], re = 0, im = 0;
  LOOP {
    REP(4) {
      re += __cosf(phase) * in[0];
      im += __sinf(phase) * 0.5f;
      phase += 0.01f;
    }
  }
  DONE(re + im)
}
KERNEL(warp_reduction) {
  float v = in[T];
  LOOP {
    REP(5) v += __shfl_xor_sync(~0U, v, 1 << r);
    v *= 0.03f;
  }
  DONE(v)
}
KERNEL(four_warp_scans) {
  unsigned v[4];
  REP(4) v[r] = BITS(r);
  LOOP {
    EACH(step, 5) REP(4) {
      const unsigned below = __shfl_up_sync(~0U, v[r], 1 << step);
      if (LANE >= 1 << step) v[r] += below;
    }
  }
  DONE(sum(v))
}
KERNEL(ballot_count) {
  float v[3];
  unsigned total = 0;
  REP(3) v[r] = in[T + r];
  LOOP {
    REP(3) {
      total += __popc(__ballot_sync(~0U, v[r] > 0.5f) << LANE);
      v[r] = 3.9f * v[r] * (1 - v[r]);
    }
  }
  DONE(total)
}
KERNEL(shared_stream) {
  __shared__ float s[2048];
  FILL(s, 2048) float v[4] = {};
  LOOP { REP(12) v[r % 4] += s[T + 32 * r + 32 * (i & 1)]; }
  DONE(sum(v))
}
KERNEL(shared_copy_128) {
  __shared__ float4 s[2400];
  FILL(s, 9600) LOOP {
    const float4 a = s[T + (i & 1) * 32], b = s[T + 64 + (i & 1) * 32];
    s[1200 + T + (i & 1) * 32] = make_float4(a.x + b.x, a.y + b.y, a.z + b.z, a.w + b.w);
  }
  DONE(s[1200 + T].x)
}
KERNEL(stencil_with_barriers) {
  __shared__ float s[1200];
  FILL(s, 1200) LOOP {
    const float* c = s + T + 40;
    const float v = 0.2f * (c[0] + c[-1] + c[1] + c[-34] + c[34]);
    __syncthreads();
    s[T + 40] = v;
    __syncthreads();
  }
  DONE(s[T])
}
KERNEL(gemm_tile) {
  __shared__ float4 a[16][32], b[16][64];
  FILL(a, 2048) FILL(b, 4096) float c[32] = {};
  LOOP {
    EACH(k, 4) {
      const int row = (i % 4) * 4 + k;
      const float4 x = a[row][T / 32], y = b[row][LANE], z = b[row][32 + LANE];
      const float left[4] = {x.x, x.y, x.z, x.w}, right[8] = {y.x, y.y, y.z, y.w, z.x, z.y, z.z, z.w};
      REP(32) c[r] += left[r / 8] * right[r % 8];
    }
  }
  DONE(sum(c))
}
KERNEL(global_dot_product) {
  float v[2] = {};
  LOOP {
    const float* p = in + T + (i & 3) * 32;
    REP(4) v[r % 2] += p[128 * r] * p[2048 + 128 * r];
  }
  DONE(sum(v))
}
KERNEL(constant_division) {
  unsigned v[3];
  REP(3) v[r] = BITS(r);
  LOOP { REP(6) v[r % 3] = v[r % 3] / 7 + v[(r + 1) % 3] % 1000 + i; }
  DONE(sum(v))
}
KERNEL(float_division) {
  float a = in[T], b = in[T + 1];
  LOOP {
    a = 1 + b / a;
    b = 1 + a / b;
  }
  DONE(a + b)
}
KERNEL(mma_chain) {
  float d[4] = {};
  unsigned a[4];
  REP(4) a[r] = BITS(r);
  const unsigned b0 = BITS(4), b1 = BITS(5);
  LOOP { REP(4) mma_f16(d, a, b0, b1); }
  DONE(sum(d))
}
KERNEL(mma_six_tiles) {
  float d[6][4] = {};
  unsigned a[2][4], b[6];
  REP(8) a[r / 4][r % 4] = BITS(r);
  REP(6) b[r] = BITS(8 + r);
  LOOP { REP(12) mma_f16(d[r % 6], a[r % 2], b[r % 3 * 2], b[r % 3 * 2 + 1]); }
  float total = 0;
  REP(6) total += sum(d[r]);
  DONE(total)
}
KERNEL(mma_from_shared) {
  __shared__ uint4 s[512];
  FILL(s, 2048) float d[8][4] = {};
  LOOP {
    unsigned a[2][4], b[2][4];
    REP(2) {
      load_matrices(a[r], s + LANE + 32 * r + (i & 1) * 256);
      load_matrices(b[r], s + LANE + 64 + 32 * r + (i & 1) * 256);
    }
    REP(8) mma_f16(d[r], a[r / 4], b[r % 4 / 2][r % 2 * 2], b[r % 4 / 2][r % 2 * 2 + 1]);
  }
  float total = 0;
  REP(8) total += sum(d[r]);
  DONE(total)
}

KERNEL(mandelbrot_pair) {
  float x[2] = {}, y[2] = {}, cx = in[T] - 0.9f, cy = in[T + 1] * 0.1f;
  LOOP {
    REP(8) {
      const float a = x[r % 2], b = y[r % 2];
      x[r % 2] = a * a - b * b + cx + r % 2 * 0.01f;
      y[r % 2] = 2 * a * b + cy;
    }
  }
  DONE(sum(x) + sum(y))
}
KERNEL(fir_filter) {
  float taps[12], window[12], total = 0;
  REP(12) {
    taps[r] = in[r];
    window[r] = in[T + r];
  }
  LOOP {
    EACH(shift, 4) {
      float y = 0;
      REP(12) y += taps[r] * window[(r + shift) % 12];
      window[shift] = y * 0.1f;
      total += y;
    }
  }
  DONE(total)
}
KERNEL(butterflies) {
  float re[8], im[8], c = in[T + 20], s = in[T + 21];
  REP(8) {
    re[r] = in[T + r];
    im[r] = in[T + 8 + r];
  }
  LOOP {
    EACH(stage, 3) REP(8) {
      const int other = r | 1 << stage;
      if (other == r) continue;
      const float x = re[other] * c - im[other] * s, y = re[other] * s + im[other] * c;
      re[other] = re[r] - x;
      im[other] = im[r] - y;
      re[r] += x;
      im[r] += y;
    }
  }
  DONE(sum(re) + sum(im))
}
KERNEL(double_double_sum) {
  double high = in[T], low = 0, x = in[T + 1];
  LOOP {
    REP(2) {
      const double p = x * x, e = fma(x, x, -p), t = high + p, v = t - high;
      low += (high - (t - v)) + (p - v) + e;
      high = t;
      x *= 0.999;
    }
  }
  DONE(high + low)
}
KERNEL(double_springs) {
  double x[3], v[3];
  REP(3) {
    x[r] = in[T + r];
    v[r] = in[T + 3 + r];
  }
  LOOP {
    const double scale = rsqrt(x[0] * x[0] + x[1] * x[1] + x[2] * x[2] + 1);
    REP(3) {
      v[r] -= 0.01 * scale * x[r];
      x[r] += 0.01 * v[r];
    }
  }
  DONE(sum(x))
}
KERNEL(bfloat_axpy) {
  __nv_bfloat162 y[8], a = __floats2bfloat162_rn(in[T], in[T + 1]);
  REP(8) y[r] = __floats2bfloat162_rn(in[T + 2 + r], in[r]);
  LOOP { REP(16) y[r % 8] = __hmax2(__hfma2(a, y[(r + 3) % 8], y[r % 8]), __hneg2(a)); }
  DONE(__low2float(sum(y)) + __high2float(sum(y)))
}
KERNEL(half_dequantise) {
  unsigned packed = BITS(0);
  __half2 total[4] = {}, scale = __floats2half2_rn(in[T + 1], in[T + 2]);
  LOOP {
    REP(4) {
      const unsigned bits = (packed >> 4 * r & 0x000f000f) | 0x64006400;
      total[r] = __hfma2(__hsub2(reinterpret_cast<const __half2&>(bits), __float2half2_rn(1032)), scale, total[r]);
    }
    packed = packed * 1664525 + 1013904223;
  }
  DONE(__low2float(sum(total)) + __high2float(sum(total)))
}
KERNEL(sha256_rounds) {
  unsigned s[8], w = BITS(8);
  REP(8) s[r] = BITS(r);
  LOOP {
    REP(8) {
      const auto at = [&](int k) -> unsigned& { return s[(k + 8 - r) % 8]; };
      const unsigned a = at(0), e = at(4);
      const unsigned t = at(7) + (rotate(e, 26) ^ rotate(e, 21) ^ rotate(e, 7)) + ((e & at(5)) ^ (~e & at(6))) + w +
                         0x428a2f98 * (r + 1);
      at(3) += t;
      at(7) = t + (rotate(a, 30) ^ rotate(a, 19) ^ rotate(a, 10)) + ((a & at(1)) ^ (a & at(2)) ^ (at(1) & at(2)));
    }
  }
  DONE(sum(s))
}
KERNEL(montgomery_products) {
  unsigned v[4], twiddle = BITS(4);
  REP(4) v[r] = BITS(r);
  LOOP {
    REP(8) {
      const unsigned long long p = 1ULL * v[r % 4] * twiddle;
      const unsigned t = (p >> 32) - __umulhi(static_cast<unsigned>(p) * 0x88000001, 0x78000001);
      v[r % 4] = min(t, t + 0x78000001) + v[(r + 1) % 4];
    }
  }
  DONE(sum(v))
}
KERNEL(sorting_network) {
  int v[8];
  REP(8) v[r] = BITS(r);
  LOOP {
    EACH(pass, 4) REP(7) {
      if (r % 2 != pass % 2) continue;
      const int low = min(v[r], v[r + 1]);
      v[r + 1] = max(v[r], v[r + 1]);
      v[r] = low;
    }
    v[0] += 977 * i;
    v[7] -= 31 * i;
  }
  DONE(sum(v))
}
KERNEL(pixel_conversion) {
  unsigned pixel = BITS(0);
  const float gain = in[T + 1];
  LOOP {
    unsigned next = i;
    REP(4) next += min(__float2uint_rn((pixel >> 8 * r & 255) * gain + 20), 255U) << 8 * r;
    pixel = next;
  }
  DONE(pixel)
}
KERNEL(box_muller) {
  unsigned state = BITS(0);
  float total = 0;
  LOOP {
    REP(2) {
      state = state * 1664525 + 1013904223;
      const float u = (state >> 8) * 0x1p-24f + 1e-7f, angle = (state & 0xffff) * 9.587e-5f;
      total += __fsqrt_rn(-2 * __logf(u) + 1) * (__sinf(angle) + __cosf(angle));
    }
  }
  DONE(total)
}
KERNEL(warp_softmax) {
  float v[4];
  REP(4) v[r] = in[T + r];
  LOOP {
    float top = fmaxf(fmaxf(v[0], v[1]), fmaxf(v[2], v[3]));
    REP(5) top = fmaxf(top, __shfl_xor_sync(~0U, top, 1 << r));
    REP(4) v[r] = __expf(v[r] - top);
    float total = sum(v);
    REP(5) total += __shfl_xor_sync(~0U, total, 1 << r);
    REP(4) v[r] = __fdividef(v[r], total);
  }
  DONE(sum(v))
}
KERNEL(shuffle_stencil) {
  float v[6];
  REP(6) v[r] = in[T + r];
  LOOP { REP(6) v[r] = 0.5f * v[r] + 0.25f * (__shfl_up_sync(~0U, v[r], 1) + __shfl_down_sync(~0U, v[r], 1)); }
  DONE(sum(v))
}
KERNEL(tile_transpose) {
  __shared__ float tile[2][32][33];
  FILL(tile, 2 * 32 * 33) float v = in[T];
  LOOP {
    tile[i & 1][T / 32][LANE] = v;
    __syncthreads();
    v = tile[i & 1][LANE][T / 32] * 0.5f + 1;
  }
  DONE(v)
}
KERNEL(table_crc) {
  __shared__ unsigned table[256][32];
  FILL(table, 8192) unsigned crc[3];
  REP(3) crc[r] = BITS(r);
  LOOP { REP(6) crc[r % 3] = table[(crc[r % 3] ^ i) & 255][LANE] ^ crc[r % 3] >> 8; }
  DONE(sum(crc))
}
KERNEL(convolution_rows) {
  __shared__ float rows[4][1100];
  FILL(rows, 4400) float weights[9], total[2] = {};
  REP(9) weights[r] = in[r];
  LOOP {
    EACH(y, 4) EACH(x, 3) {
      const float pixel = rows[y][T + x + (i & 1) * 32];
      REP(2) if (y - r >= 0 && y - r < 3) total[r] += pixel * weights[(y - r) * 3 + x];
    }
  }
  DONE(sum(total))
}
KERNEL(double_gemm_tile) {
  __shared__ double2 a[8][64], b[8][64];
  FILL(a, 2048) FILL(b, 2048) double c[16] = {};
  LOOP {
    EACH(k, 2) {
      const int row = i % 4 * 2 + k;
      const double2 p = a[row][T / 32], q = a[row][32 + T / 32], s = b[row][LANE], t = b[row][32 + LANE];
      const double left[4] = {p.x, p.y, q.x, q.y}, right[4] = {s.x, s.y, t.x, t.y};
      REP(16) c[r] += left[r / 4] * right[r % 4];
    }
  }
  DONE(sum(c))
}
KERNEL(welford_from_global) {
  float mean = 0, squares = 0;
  LOOP {
    const float4 v = reinterpret_cast<const float4*>(in)[T + (i & 1) * 32];
    const float x[4] = {v.x, v.y, v.z, v.w};
    REP(4) {
      const float delta = x[r] - mean;
      mean += __fdividef(delta, 4 * i + r + 1);
      squares += delta * (x[r] - mean);
    }
  }
  DONE(mean + squares)
}
KERNEL(attention_tile) {
  unsigned q[4], k[4], p[4];
  float o[2][4] = {};
  REP(4) {
    q[r] = BITS(r) & 0x33ff33ff;
    k[r] = BITS(4 + r) & 0x33ff33ff;
  }
  LOOP {
    float s[2][4] = {};
    REP(2) mma_f16(s[r], q, k[2 * r] ^ (i & 1), k[2 * r + 1]);
    REP(4) {
      const __half2 pair = __floats2half2_rn(exp2f(s[r / 2][r % 2 * 2] - 3), exp2f(s[r / 2][r % 2 * 2 + 1] - 3));
      p[r] = reinterpret_cast<const unsigned&>(pair);
    }
    REP(2) mma_f16(o[r], p, k[r], k[r + 2]);
  }
  DONE(sum(o[0]) + sum(o[1]))
}
KERNEL(int8_mma) {
  int d[4][4] = {};
  unsigned a[4], b[4];
  REP(4) {
    a[r] = BITS(r);
    b[r] = BITS(4 + r);
  }
  LOOP {
    REP(4)
    asm volatile("mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                 : "+r"(d[r][0]), "+r"(d[r][1]), "+r"(d[r][2]), "+r"(d[r][3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[r]), "r"(b[(r + 1) % 4]));
    REP(4) b[r] = __byte_perm(b[r], a[r], 0x0541);
  }
  DONE(sum(d[0]) + sum(d[1]) + sum(d[2]) + sum(d[3]))
}
