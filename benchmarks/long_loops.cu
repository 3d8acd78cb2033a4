// Loops of about 200 instructions. The last is the slowest kind to explain, since each cure is simulated too.
#include "../validation/loops/timed.cuh"

KERNEL(arithmetic) {
  float v[8];
  REP(8) v[r] = in[T + r];
  LOOP { REP(197) v[r % 8] = v[r % 8] * v[(r + 3) % 8] + 1; }
  DONE(sum(v))
}
KERNEL(shared_memory) {
  __shared__ float s[4096];
  float v[4] = {};
  s[T] = in[T];
  LOOP { REP(65) v[r % 4] = v[r % 4] * s[T + 32 * r + (i & 1)] + v[(r + 1) % 4] * 0.5f; }
  DONE(sum(v))
}
KERNEL(chain_with_barriers) {
  float v = in[T];
  LOOP {
    REP(49) {
      v = v * v + __ldcg(in + static_cast<int>(v));
      if (r % 20 == 0) __syncthreads();
    }
  }
  DONE(v)
}
