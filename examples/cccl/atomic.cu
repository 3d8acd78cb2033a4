// cuda::atomic_ref at three scopes. With -DSYSTEM_SCOPE each has the default one, which is the widest and slowest.
#include <cuda/atomic>

template <cuda::thread_scope scope>
__device__ int add(int& sum, int value) {
#ifdef SYSTEM_SCOPE
  return cuda::atomic_ref<int>(sum).fetch_add(value, cuda::memory_order_relaxed);
#else
  return cuda::atomic_ref<int, scope>(sum).fetch_add(value, cuda::memory_order_relaxed);
#endif
}

__global__ void add_in_block(int* sum, int* v) { *v = add<cuda::thread_scope_block>(*sum, *v); }
__global__ void add_in_device(int* sum, int* v) { *v = add<cuda::thread_scope_device>(*sum, *v); }
__global__ void add_in_system(int* sum, int* v) { *v = add<cuda::thread_scope_system>(*sum, *v); }
