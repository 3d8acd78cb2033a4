// Loops that were written after the model was settled. Change the model for one of them, and it moves to tuning.cu.
#include "timed.cuh"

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
