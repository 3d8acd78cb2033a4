// One kernel for two types of argument. With -DNOT_FINAL the compiler no longer knows whose area() to call.
struct Shape {
  __device__ virtual float area() const = 0;
};

#ifdef NOT_FINAL
struct Square : Shape {
#else
struct Square final : Shape {
#endif
  float side = 1;
  __device__ float area() const override { return side * side; }
};

struct Circle final : Shape {
  float radius = 1;
  __device__ float area() const override { return 3.14159265F * radius * radius; }
};

__global__ void make_shapes(Shape** shapes) { shapes[threadIdx.x] = threadIdx.x % 2 ? (Shape*)new Square : new Circle; }

template <class Known>
__global__ void areas(float* out, Known* const* shapes) {
  out[threadIdx.x] = shapes[threadIdx.x]->area();
}

template __global__ void areas(float*, Shape* const*);
template __global__ void areas(float*, Square* const*);
