// What reductions that leave out NaN do to their input first.
#pragma once

#include "routines/samples.hpp"

namespace stridewise::routines {

template <class Array>
Array without_nan(const Array& a, int64_t replacement) {
  return is_inexact(a.dtype()) ? where(isnan(a), replacement, a) : a;
}

/// `a` with a value that loses in place of NaN. Throws ValueError if a slice holds nothing else.
template <class Array>
Array searchable(const Array& a, std::optional<int64_t> axis, double worst) {
  if (!is_inexact(a.dtype())) return a;
  const Array is_missing = isnan(a);
  const ReducedAxes axes = axis && a.ndim() > 0 ? ReducedAxes(*axis) : all_axes;
  if (holds_anywhere(all(is_missing, axes, {})) && !(a.size() == 0)) fail<ValueError>({all_nan});
  return where(is_missing, number_like(a, worst, a.dtype()), a);
}

/// The mean of no numbers is NaN, which the dtype of a result must be able to hold.
inline DType checked_nan_dtype(DType input, DType result) {
  if (!is_inexact(result)) {
    fail<TypeError>({"the result for an array of ", input, " may be NaN, so cannot be ", result});
  }
  return result;
}

}  // namespace stridewise::routines
