// Rounding to whole numbers, which leaves integers as they are.
#pragma once

#include "kernels/functors/libm.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {

struct Floor : VectorizesAll {
  template <class T>
  STRIDEWISE_INLINE static T apply(T x) {
    if constexpr (Floating<T>) return libm::floor(x);
    return x;
  }
};

struct Ceil : VectorizesAll {
  template <class T>
  STRIDEWISE_INLINE static T apply(T x) {
    if constexpr (Floating<T>) return libm::ceil(x);
    return x;
  }
};

struct Trunc : VectorizesAll {
  template <class T>
  STRIDEWISE_INLINE static T apply(T x) {
    if constexpr (Floating<T>) return libm::trunc(x);
    return x;
  }
};

struct Rint : VectorizesAll {
  template <class T>
  STRIDEWISE_INLINE static T apply(T x) {
    if constexpr (Floating<T>)
      return libm::rint(x);
    else
      return {libm::rint(x.re), libm::rint(x.im)};
  }
};

}  // namespace stridewise::kernels::STRIDEWISE_TARGET
