// Functions that are a few elementwise operations, each as one pass over memory. They give the bits
// of the operations one by one, and leave set whatever floating-point flags those raise.
#pragma once

#include "routines/vocabulary.hpp"

namespace stridewise::routines::fused {

/// `isclose`, for a `b` of floats.
Tensor are_close(const Tensor& a, const Tensor& b, double rtol, double atol);
/// Its `all`.
Tensor are_all_close(const Tensor& a, const Tensor& b, double rtol, double atol);

// These are for arrays of float32 or float64.

/// `nan_to_num` with its defaults.
Tensor made_finite(const Tensor& a);
/// `rint(a * scale) / scale`.
Tensor rounded(const Tensor& a, double scale);
/// `polyval`, for a vector of coefficients that is not empty.
Tensor polynomial_at(const Tensor& coefficients, const Tensor& points);
/// `nansum`.
Tensor sum_of_numbers(const Tensor& a, const ReducedAxes& axes, bool keepdims);
/// `sum(a * b)`.
Tensor sum_of_products(const Tensor& a, const Tensor& b, const ReducedAxes& axes, bool keepdims);
/// `trapezoid` at even steps, along an axis that is counted from the front.
Tensor area_under(const Tensor& a, double step, int axis);
/// `gradient` at even steps, for an array in C order with three samples or more along that axis.
Tensor slopes(const Tensor& a, double step, int axis);

}  // namespace stridewise::routines::fused
