// libcu++ aligns a complex<double> to its 16 bytes. A struct of two doubles, like std::complex, has only 8.
#include <cuda/std/complex>

struct PlainComplex {
  double re, im;
  __device__ double real() const { return re; }
  __device__ double imag() const { return im; }
};

template <class Complex>
__global__ void norms(double* out, const Complex* in) {
  const Complex z = in[threadIdx.x];
  out[threadIdx.x] = z.real() * z.real() + z.imag() * z.imag();
}

template __global__ void norms(double*, const cuda::std::complex<double>*);
template __global__ void norms(double*, const PlainComplex*);
