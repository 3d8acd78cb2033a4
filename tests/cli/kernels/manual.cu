// The kernels that the manual's commands name, beside those of the half-square example.
__global__ void scale(float4* p, float by) {
  const float4 v = p[threadIdx.x];
  p[threadIdx.x] = {v.x * by, v.y * by, v.z * by, v.w * by};
}

__global__ void scale_v1(float* p) { p[threadIdx.x] *= 0.3; }
__global__ void scale_v2(float* p) { p[threadIdx.x] *= 0.3F; }

__global__ void gemm(float* c, const float* a, const float* b, int n) {
  float sum = 0;
#pragma unroll 1
  for (int k = 0; k < n; ++k) sum += a[blockIdx.x * n + k] * b[k * n + threadIdx.x];
  c[blockIdx.x * n + threadIdx.x] = sum;
}
