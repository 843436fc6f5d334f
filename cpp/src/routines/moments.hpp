// Means and variances of the elements that a mask chooses.
#pragma once

#include "routines/vocabulary.hpp"

namespace stridewise::routines {

/// What a reduction does with the axes, and the inexact dtype of its means.
struct Averaging {
  ReducedAxes axes;
  bool keepdims;
  DType dtype;

  /// 16-bit floats would overflow in a sum whose mean they hold.
  DType working_dtype() const {
    return is_inexact(dtype) ? promote_types(dtype, DType::float32) : dtype;
  }
};

/// How many elements the mask leaves to each result.
template <class Array>
Array count_chosen(const Array& a, const Array& mask, const ReducedAxes& axes, bool keepdims) {
  const ShapeOf<Array>& shape = a.shape();
  return count_nonzero(mask.shape() == shape ? mask : broadcast_to(mask, shape), axes, keepdims);
}

/// The sum of the chosen elements over `divisor`.
template <class Array>
Array divide_sum(const Array& a, const Array& mask, const Array& divisor, const Averaging& how) {
  return cast(sum_where(a, how.axes, how.working_dtype(), how.keepdims, mask) / divisor, how.dtype);
}

/// The chosen elements' sum of squares about `centre` or their mean, over `divisor`.
template <class Array>
Array divide_squares(const Array& a, const Array& mask, const Array& divisor,
                     const std::optional<Array>& centre, const Averaging& how) {
  const DType working = how.working_dtype();
  const Array middle = centre ? *centre
                              : divide_sum(a, mask, count_chosen(a, mask, how.axes, true),
                                           {how.axes, true, working});
  const Array steps = cast(a, promote_types(a.dtype(), working)) - middle;
  const Array squares =
      is_complex(steps.dtype()) ? square(real(steps)) + square(imag(steps)) : steps * steps;
  return divide_sum(squares, mask, divisor, {how.axes, how.keepdims, real_dtype(working)});
}

/// Where a mask leaves no element, the mean is NaN.
template <class Array>
Array masked_mean(const Array& a, const Array& mask, const Averaging& how) {
  const Array counts = count_chosen(a, mask, how.axes, how.keepdims);
  if (holds_anywhere(counts == 0)) warn_about(a, "Mean of empty slice");
  return divide_sum(a, mask, counts, how);
}

/// In the real working dtype. Too few elements give NaN if `nan_for_few`, and else divide by zero.
template <class Array, class Number>
Array masked_variance(const Array& a, const Array& mask, const std::optional<Array>& centre,
                      const Number& correction, bool nan_for_few, const Averaging& how) {
  const Array freedom = count_chosen(a, mask, how.axes, how.keepdims) - correction;
  if (holds_anywhere(freedom <= 0)) warn_about(a, "Degrees of freedom <= 0 for slice");
  const Array divisor =
      nan_for_few ? where(freedom > 0, freedom, __builtin_nan("")) : maximum(freedom, 0);
  return divide_squares(a, mask, divisor, centre, how);
}

}  // namespace stridewise::routines
