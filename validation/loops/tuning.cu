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
