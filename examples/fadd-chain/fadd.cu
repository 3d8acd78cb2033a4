// Two kernels of nothing but FADD. Run as `fadd BLOCKS THREADS`, it prints the rate that each reaches.
#include <cstdio>
#include <cstdlib>

__global__ void fadd_chain(float* values, int iterations) {
  float a = values[threadIdx.x];
#pragma unroll 1
  for (int i = 0; i < iterations; ++i) {
#pragma unroll
    for (int r = 0; r < 16; ++r) {
      a += 0.5f;
      a += 1.0f;
    }
  }
  values[threadIdx.x] = a;
}

__global__ void fadd_four_chains(float* values, int iterations) {
  float a = values[threadIdx.x], b = values[threadIdx.x + 1], c = values[threadIdx.x + 2], d = values[threadIdx.x + 3];
#pragma unroll 1
  for (int i = 0; i < iterations; ++i) {
#pragma unroll
    for (int r = 0; r < 16; ++r) {
      a += 0.5f;
      b += 1.5f;
      c += 2.5f;
      d += 3.5f;
    }
  }
  values[threadIdx.x] = a + b + c + d;
}

double teraflops(void (*kernel)(float*, int), int adds, int blocks, int threads, float* values) {
  constexpr int iterations = 200'000;
  cudaEvent_t start, stop;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  kernel<<<blocks, threads>>>(values, iterations);  // brings the clock up
  cudaEventRecord(start);
  kernel<<<blocks, threads>>>(values, iterations);
  cudaEventRecord(stop);
  cudaEventSynchronize(stop);
  float milliseconds = 0;
  cudaEventElapsedTime(&milliseconds, start, stop);
  return 1e-9 * adds * iterations * blocks * threads / milliseconds;
}

int main(int argc, char** argv) {
  if (argc != 3) {
    std::fputs("usage: fadd BLOCKS THREADS\n", stderr);
    return 2;
  }
  const int blocks = std::atoi(argv[1]), threads = std::atoi(argv[2]);
  float* values = nullptr;
  cudaMalloc(&values, 2048 * sizeof(float));
  cudaMemset(values, 0, 2048 * sizeof(float));
  const double one = teraflops(fadd_chain, 32, blocks, threads, values);
  const double four = teraflops(fadd_four_chains, 64, blocks, threads, values);
  if (const cudaError_t error = cudaGetLastError()) {
    std::fprintf(stderr, "fadd: %s\n", cudaGetErrorString(error));
    return 1;
  }
  std::printf("fadd_chain %.2f TFLOP/s\nfadd_four_chains %.2f TFLOP/s\n", one, four);
}
