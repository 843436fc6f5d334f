// The C library's functions, overloaded by type. Built-ins stand in for <cmath> and <complex>,
// whose inline functions the builds for different instruction sets would share.
#pragma once

#include "kernels/functors/functor.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET::libm {

// NOLINTBEGIN(bugprone-macro-parentheses)
#define STRIDEWISE_REAL(name)                   \
  template <Floating T, class... Rest>          \
  STRIDEWISE_INLINE T name(T x, Rest... rest) { \
    if constexpr (sizeof(T) == 4)               \
      return __builtin_##name##f(x, rest...);   \
    else                                        \
      return __builtin_##name(x, rest...);      \
  }

#define STRIDEWISE_REAL_AND_COMPLEX(name)                             \
  STRIDEWISE_REAL(name)                                               \
  template <ComplexNumber T, class... Rest>                           \
  STRIDEWISE_INLINE T name(T z, Rest... rest) {                       \
    if constexpr (sizeof(T) == 8)                                     \
      return from_c<T>(__builtin_c##name##f(to_c(z), to_c(rest)...)); \
    else                                                              \
      return from_c<T>(__builtin_c##name(to_c(z), to_c(rest)...));    \
  }
// NOLINTEND(bugprone-macro-parentheses)

STRIDEWISE_INLINE __complex__ float to_c(Complex<float> z) { return load<__complex__ float>(&z); }
STRIDEWISE_INLINE __complex__ double to_c(Complex<double> z) {
  return load<__complex__ double>(&z);
}

template <class T, class C>
STRIDEWISE_INLINE T from_c(C z) {
  return load<T>(&z);
}

STRIDEWISE_REAL(fabs)
STRIDEWISE_REAL(copysign)
STRIDEWISE_REAL(floor)
STRIDEWISE_REAL(ceil)
STRIDEWISE_REAL(trunc)
STRIDEWISE_REAL(rint)
STRIDEWISE_REAL(fmod)
STRIDEWISE_REAL(hypot)
STRIDEWISE_REAL(cbrt)
STRIDEWISE_REAL(exp2)
STRIDEWISE_REAL(expm1)
STRIDEWISE_REAL(log2)
STRIDEWISE_REAL(log10)
STRIDEWISE_REAL(log1p)
STRIDEWISE_REAL(atan2)
STRIDEWISE_REAL_AND_COMPLEX(sqrt)
STRIDEWISE_REAL_AND_COMPLEX(pow)
STRIDEWISE_REAL_AND_COMPLEX(exp)
STRIDEWISE_REAL_AND_COMPLEX(log)
STRIDEWISE_REAL_AND_COMPLEX(sin)
STRIDEWISE_REAL_AND_COMPLEX(cos)
STRIDEWISE_REAL_AND_COMPLEX(tan)
STRIDEWISE_REAL_AND_COMPLEX(asin)
STRIDEWISE_REAL_AND_COMPLEX(acos)
STRIDEWISE_REAL_AND_COMPLEX(atan)
STRIDEWISE_REAL_AND_COMPLEX(sinh)
STRIDEWISE_REAL_AND_COMPLEX(cosh)
STRIDEWISE_REAL_AND_COMPLEX(tanh)
STRIDEWISE_REAL_AND_COMPLEX(asinh)
STRIDEWISE_REAL_AND_COMPLEX(acosh)
STRIDEWISE_REAL_AND_COMPLEX(atanh)

#undef STRIDEWISE_REAL
#undef STRIDEWISE_REAL_AND_COMPLEX

}  // namespace stridewise::kernels::STRIDEWISE_TARGET::libm
