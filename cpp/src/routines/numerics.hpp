// Rounding to decimal places, and differences of neighbours.
#pragma once

#include <cstdlib>

#include "routines/vocabulary.hpp"

namespace stridewise::routines {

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
  // `pow` need not give the nearest double.
  const double scale = std::strtod(message({"1e", magnitude(decimals)}).c_str(), nullptr);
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
