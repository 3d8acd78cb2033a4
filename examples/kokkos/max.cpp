// The maximum of halves, three ways. With -DBYPASS_OVERLOAD, Kokkos::fmax is given floats.
#include <cuda_fp16.h>

#include <Kokkos_Core.hpp>

enum class Method { intrinsic, through_float, kokkos };

using Half = Kokkos::Experimental::half_t;

template <Method method, class View>
struct FunctorMax {
  View out, a, b;

  __device__ void operator()(int i) const {
    if constexpr (method == Method::intrinsic) {
      out(i) = Half(__hmax(static_cast<__half>(a(i)), static_cast<__half>(b(i))));
    } else if constexpr (method == Method::through_float) {
      out(i) = Half(fmax(static_cast<float>(a(i)), static_cast<float>(b(i))));
    } else {
#ifdef BYPASS_OVERLOAD
      out(i) = Half(Kokkos::fmax(static_cast<float>(a(i)), static_cast<float>(b(i))));
#else
      out(i) = Kokkos::fmax(a(i), b(i));
#endif
    }
  }
};

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard guard(argc, argv);
  constexpr int size = 1024;
  using View = Kokkos::View<Half*>;
  const View out("out", size), a("a", size), b("b", size);
  Kokkos::parallel_for(size, FunctorMax<Method::intrinsic, View>{out, a, b});
  Kokkos::parallel_for(size, FunctorMax<Method::through_float, View>{out, a, b});
  Kokkos::parallel_for(size, FunctorMax<Method::kokkos, View>{out, a, b});
  Kokkos::fence();
}
