// Loops that were written after the model was settled. Change the model for one of them, and it moves to tuning.cu.
#include "timed.cuh"

KERNEL(quaternion_product) {
  float q[4], p[4];
  REP(4) {
    q[r] = in[T + r];
    p[r] = in[T + 4 + r] * 0.5f;
  }
  LOOP {
    REP(3) {
      const float w = q[0], x = q[1], y = q[2], z = q[3];
      q[0] = w * p[0] - x * p[1] - y * p[2] - z * p[3];
      q[1] = w * p[1] + x * p[0] + y * p[3] - z * p[2];
      q[2] = w * p[2] - x * p[3] + y * p[0] + z * p[1];
      q[3] = w * p[3] + x * p[2] - y * p[1] + z * p[0];
    }
  }
  DONE(sum(q))
}
KERNEL(biquad_cascade) {
  float z[3][2] = {}, c[5], x = in[T];
  REP(5) c[r] = in[r] * 0.4f;
  LOOP {
    EACH(sample, 2) REP(3) {
      const float y = c[0] * x + z[r][0];
      z[r][0] = c[1] * x - c[3] * y + z[r][1];
      z[r][1] = c[2] * x - c[4] * y;
      x = y;
    }
  }
  DONE(x)
}
KERNEL(ray_against_boxes) {
  float origin[3], inverse[3], nearest = 9;
  REP(3) {
    origin[r] = in[T + r];
    inverse[r] = in[T + 3 + r];
  }
  LOOP {
    EACH(box, 2) {
      float enter = 0, leave = nearest;
      REP(3) {
        const float a = (box + r * 0.1f - origin[r]) * inverse[r], b = a + inverse[r];
        enter = fmaxf(enter, fminf(a, b));
        leave = fminf(leave, fmaxf(a, b));
      }
      nearest = enter < leave ? enter + 5 : nearest;
      origin[box] += 0.001f;
    }
  }
  DONE(nearest)
}
KERNEL(double_chebyshev) {
  double x[2] = {in[T], in[T + 1]};
  LOOP {
    EACH(point, 2) {
      double next = 0, after = 0;
      REP(8) {
        const double now = 2 * x[point] * next - after + 0.125 / (r + 1);
        after = next;
        next = now;
      }
      x[point] = next * 0.25;
    }
  }
  DONE(sum(x))
}
KERNEL(double_jacobi) {
  __shared__ double grid[1100];
  for (int k = T; k < 1100; k += blockDim.x) grid[k] = in[k];
  double residual = 0;
  LOOP {
    const double* at = grid + T + 34 + (i & 1);
    const double change = 0.25 * (at[-1] + at[1] + at[-33] + at[33]) - at[0];
    residual += change * change;
  }
  DONE(residual)
}
KERNEL(half2_complex_mac) {
  __half2 re[4], im[4], c = __floats2half2_rn(in[T], in[T + 1]), s = __floats2half2_rn(in[T + 2], in[T + 3]);
  REP(4) {
    re[r] = __floats2half2_rn(in[T + 4 + r], in[r]);
    im[r] = __floats2half2_rn(in[T + 8 + r], in[r]);
  }
  LOOP {
    REP(8) {
      const __half2 x = re[r % 4];
      re[r % 4] = __hfma2(x, c, __hmul2(__hneg2(im[r % 4]), s));
      im[r % 4] = __hfma2(x, s, __hmul2(im[r % 4], c));
    }
  }
  DONE(__low2float(sum(re)) + __high2float(sum(im)))
}
KERNEL(half_rms_norm) {
  __half2 v[4];
  REP(4) v[r] = __floats2half2_rn(in[T + r], in[r]);
  LOOP {
    float squares = 1e-3f;
    float2 wide[4];
    REP(4) {
      wide[r] = __half22float2(v[r]);
      squares += wide[r].x * wide[r].x + wide[r].y * wide[r].y;
    }
    const float scale = rsqrtf(squares);
    REP(4) v[r] = __floats2half2_rn(wide[r].x * scale, wide[r].y * scale);
  }
  DONE(__low2float(sum(v)))
}
KERNEL(siphash_rounds) {
  unsigned long long v[4];
  REP(4) v[r] = BITS(r) * 0x100000001ULL;
  const auto turn = [](unsigned long long x, int bits) { return x << bits | x >> (64 - bits); };
  LOOP {
    REP(2) {
      v[0] += v[1];
      v[1] = turn(v[1], 13) ^ v[0];
      v[0] = turn(v[0], 32);
      v[2] += v[3];
      v[3] = turn(v[3], 16) ^ v[2];
      v[0] += v[3];
      v[3] = turn(v[3], 21) ^ v[0];
      v[2] += v[1];
      v[1] = turn(v[1], 17) ^ v[2];
      v[2] = turn(v[2], 32);
    }
  }
  DONE(sum(v))
}
KERNEL(xxhash_stripes) {
  __shared__ uint4 data[1100];
  FILL(data, 4400) unsigned h[4];
  REP(4) h[r] = BITS(r);
  LOOP {
    EACH(stripe, 2) {
      const uint4 d = data[T + 32 * stripe + (i & 1)];
      const unsigned words[4] = {d.x, d.y, d.z, d.w};
      REP(4) h[r] = rotate(h[r] + words[r] * 2246822519U, 13) * 2654435761U;
    }
  }
  DONE(sum(h))
}
KERNEL(alignment_cells) {
  int score[8], gap = 0;
  unsigned query = BITS(8);
  REP(8) score[r] = BITS(r) & 15;
  LOOP {
    int diagonal = 0, left = 0;
    REP(8) {
      const int match = (query >> 2 * r & 3) == (i & 3) ? 2 : -1;
      gap = max(gap - 1, left - 3);
      left = max(max(diagonal + match, gap), max(score[r] - 2, 0));
      diagonal = score[r];
      score[r] = left;
    }
  }
  DONE(sum(score))
}
KERNEL(morton_codes) {
  unsigned v[3];
  REP(3) v[r] = BITS(r);
  LOOP {
    unsigned code = 0;
    REP(3) {
      unsigned x = v[r] & 1023;
      x = (x | x << 16) & 0x030000ff;
      x = (x | x << 8) & 0x0300f00f;
      x = (x | x << 4) & 0x030c30c3;
      x = (x | x << 2) & 0x09249249;
      code |= x << r;
    }
    REP(3) v[r] += __clz(code) + r;
  }
  DONE(sum(v))
}
KERNEL(bilinear_weights) {
  float x = in[T] * 90, y = in[T + 1] * 90, total = 0;
  LOOP {
    REP(2) {
      const int column = __float2int_rd(x), row = __float2int_rd(y);
      const float u = x - column, v = y - row, corner = (column * 7 + row) & 15;
      total += (1 - u) * (1 - v) * corner + u * v;
      x += 0.37f;
      y += 0.11f;
    }
  }
  DONE(total)
}
KERNEL(gelu) {
  float v[6];
  REP(6) v[r] = in[T + r];
  LOOP {
    REP(6) {
      float t = 0.79788f * v[r] * (1 + 0.044715f * v[r] * v[r]);
      asm("tanh.approx.f32 %0, %0;" : "+f"(t));
      v[r] = 0.5f * v[r] * (1 + t) + 0.1f;
    }
  }
  DONE(sum(v))
}
KERNEL(black_scholes) {
  float price = in[T] + 1, years = in[T + 1], total = 0;
  const auto normal = [](float d) {
    const float k = __fdividef(1, 1 + 0.2316419f * fabsf(d));
    const float tail = 0.39894f * __expf(-0.5f * d * d) * k *
                       (0.31938f + k * (-0.35656f + k * (1.78148f + k * (-1.82126f + k * 1.33027f))));
    return d > 0 ? 1 - tail : tail;
  };
  LOOP {
    const float root = rsqrtf(years), d = (__logf(price) + 0.065f * years) * root * 3.3f;
    total += price * normal(d) - __expf(-0.02f * years) * normal(d - 0.3f * years * root);
    price += 0.001f;
    years += 0.0001f;
  }
  DONE(total)
}
KERNEL(bitonic_steps) {
  int key[2] = {static_cast<int>(BITS(0)), static_cast<int>(BITS(1))};
  LOOP {
    EACH(step, 4) REP(2) {
      const int other = __shfl_xor_sync(~0U, key[r], 8 >> step);
      key[r] = (LANE & 8 >> step) != 0 ? max(key[r], other) : min(key[r], other);
    }
    key[0] ^= i;
    key[1] += i;
  }
  DONE(sum(key))
}
KERNEL(block_reduction) {
  __shared__ float partial[2][32];
  FILL(partial, 64) float v = in[T];
  LOOP {
    REP(5) v += __shfl_down_sync(~0U, v, 16 >> r);
    if (LANE == 0) partial[i & 1][T / 32] = v;
    __syncthreads();
    v = partial[i & 1][LANE] * 0.01f;
  }
  DONE(v)
}
KERNEL(private_histogram) {
  __shared__ unsigned bins[64][32];
  FILL(bins, 2048) unsigned x = BITS(0);
  LOOP {
    x = x * 1103515245 + 12345;
    REP(4) atomicAdd(&bins[x >> (8 + 6 * r) & 63][LANE], r + 2);
  }
  DONE(bins[0][LANE])
}
KERNEL(naive_gemm_tile) {
  __shared__ float a[32][32], b[32][32];
  FILL(a, 1024) FILL(b, 1024) float total = 0;
  LOOP {
    REP(16) total += a[T / 32][(i & 1) * 16 + r] * b[(i & 1) * 16 + r][LANE];
    __syncthreads();
  }
  DONE(total)
}
KERNEL(wave_stencil) {
  __shared__ float plane[1400];
  FILL(plane, 1400) float column[5], total = 0;
  REP(5) column[r] = in[T + r];
  LOOP {
    const float* at = plane + T + 100 + (i & 1);
    float value = -7.5f * column[2];
    REP(2)
    value += (r == 0 ? 1.33f : -0.083f) *
             (at[r + 1] + at[-r - 1] + at[40 * (r + 1)] + at[-40 * (r + 1)] + column[3 + r] + column[1 - r]);
    REP(4) column[r] = column[r + 1];
    column[4] = in[T + 32 * (i & 7)];
    total += value;
  }
  DONE(total)
}
KERNEL(nearest_centroid) {
  __shared__ float4 centres[64];
  FILL(centres, 256) const float x = in[T], y = in[T + 1], z = in[T + 2], w = in[T + 3];
  float best = 99;
  int label = 0;
  LOOP {
    REP(4) {
      const float4 c = centres[(i & 15) * 4 + r];
      const float d = (c.x - x) * (c.x - x) + (c.y - y) * (c.y - y) + (c.z - z) * (c.z - z) + (c.w - w) * (c.w - w);
      label = d < best ? 4 * i + r : label;
      best = fminf(best, d);
    }
  }
  DONE(best + label)
}
KERNEL(tf32_mma) {
  __shared__ uint2 tiles[512];
  FILL(tiles, 1024) float d[4][4] = {};
  unsigned a[4];
  REP(4) a[r] = BITS(r);
  LOOP {
    REP(4) {
      const uint2 b = tiles[LANE + 32 * r + 128 * (i & 3)];
      asm volatile(
          "mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
          : "+f"(d[r][0]), "+f"(d[r][1]), "+f"(d[r][2]), "+f"(d[r][3])
          : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b.x), "r"(b.y));
    }
  }
  DONE(sum(d[0]) + sum(d[1]) + sum(d[2]) + sum(d[3]))
}
KERNEL(mma_with_scaling) {
  float total[3][4] = {}, scale = in[T];
  unsigned a[4], b[6];
  REP(4) a[r] = BITS(r);
  REP(6) b[r] = BITS(4 + r);
  LOOP {
    EACH(tile, 3) {
      float d[4] = {};
      mma_f16(d, a, b[2 * tile] + i, b[2 * tile + 1]);
      REP(4) total[tile][r] += scale * d[r];
    }
  }
  DONE(sum(total[0]) + sum(total[1]) + sum(total[2]))
}
