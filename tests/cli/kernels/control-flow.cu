// Control flow that a graph builder can get wrong. Compile for sm_80, sm_90 and sm_120.
#define KERNEL extern "C" __global__ void
#define T threadIdx.x

// BRX jump tables: the number after BRX is a displacement, the targets are in .nv.info.
KERNEL jump_table(float* o, const int* a) {
  float v = o[T];
  switch (a[T]) {
    case 0:
      v = __sinf(v);
      o[1] = v;
      break;
    case 1:
      v = __cosf(v);
      o[22] = v;
      o[9] = 1;
      break;
    case 2:
      v = __expf(v);
      atomicAdd(o, v);
      break;
    case 3:
      v = __logf(v);
      o[40] += v;
      break;
    case 4: v = v * v + o[3]; break;
    case 5: v = rsqrtf(v) * o[77]; break;
    case 6: v = o[8] - o[90]; break;
    case 7: v = fmaxf(v, o[5]); break;
    case 8: v = fminf(v, o[55]) + 2; break;
    case 9:
      v = floorf(v);
      o[99] = 3;
      break;
  }
  o[T] = v;
}

// CALL and RET: the callee sits inside the kernel's code, and RET's 0x0 is no branch target. No loop here.
__device__ __noinline__ float callee(float x) { return x * x + 1.f; }
KERNEL call(float* o) { o[T] = callee(o[T]) + callee(o[T + 32]); }
KERNEL divide(float* o, const float* a) { o[T] = o[T] / a[T]; }

// sm_120 closes this loop with BRA.U !UP0, which has no @ guard yet falls through.
KERNEL uniform_loop(float* o, int n) {
#pragma unroll 1
  for (int i = 0; i < n; i++) o[T + i * 32] += 1.f;
}

// BRA.DIV falls through as well.
KERNEL divergent_shuffle(int* o) {
  for (int i = 0, n = o[T]; i < n; i++) {
    int x = o[i];
    for (int d = 16; d; d /= 2) x += __shfl_xor_sync(~0u, x, d);
    o[T + i] = x;
  }
}

// PREEXIT is not EXIT.
KERNEL early_launch(float* o) {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
  o[T] = 1;
}
