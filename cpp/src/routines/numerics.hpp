// Rounding to decimal places, and differences of neighbours.
#pragma once

#include "routines/vocabulary.hpp"

namespace stridewise::routines {

/// 10 to the magnitude of `exponent`. Beyond 22 it is inexact, with the same errors as NumPy's.
inline double power_of_ten(int64_t exponent) {
  constexpr int64_t largest = 308;
  if (exponent > largest || exponent < -largest) return __builtin_inf();
  double power = 1;
  for (int64_t left = exponent < 0 ? -exponent : exponent; left > 0; --left) power *= 10;
  return power;
}

template <class Array>
Array round(const Array& a, int64_t decimals) {
  const DType dtype = a.dtype();
  if (is_integer(dtype) && decimals >= 0) return copy(a, Order::keep);
  if (decimals == 0) return rint(a);
  if (dtype == DType::bool_) fail<TypeError>({"cannot round bools to decimal places"});
  if (is_complex(dtype)) {
    Array result = copy(a, Order::keep);
    assign_parts(result, routines::round(real(a), decimals), routines::round(imag(a), decimals));
    return result;
  }
  const double scale = power_of_ten(decimals);
  Array rounded = rint_in_place(decimals > 0 ? a * scale : a / scale);
  decimals > 0 ? rounded /= scale : rounded *= scale;
  return cast(rounded, dtype);
}

template <class Array>
Array diff(Array a, int64_t order, int64_t given_axis) {
  if (order == 0) return a;
  if (order < 0)
    fail<ValueError>({"the order of a difference may not be negative, but got ", order});
  const int axis = normalize_axis(given_axis, a.ndim());
  do {
    const Array later = slice_axis(a, axis, {.start = 1});
    const Array earlier = slice_axis(a, axis, {.stop = -1});
    a = a.dtype() == DType::bool_ ? later != earlier : later - earlier;
  } while (--order > 0 && !(a.shape(axis) == 0));
  return a;
}

}  // namespace stridewise::routines
