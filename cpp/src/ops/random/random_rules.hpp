// The checks of random arrays that need no data.
#pragma once

#include "core/shape_rules.hpp"
#include "stridewise/scalar.hpp"

namespace stridewise::random {

inline void check_sample_dtype(DType dtype) {
  if (dtype != DType::float32 && dtype != DType::float64) {
    fail<TypeError>({"random floats are float32 or float64, not ", dtype});
  }
}

inline void check_integer_bounds(const Scalar& lowest, const Scalar& highest, DType dtype) {
  if (is_inexact(dtype)) fail<TypeError>({"random integers cannot have dtype ", dtype});
  for (const Scalar& bound : {lowest, highest}) {
    if (is_inexact(bound.dtype())) {
      fail<TypeError>({"the bounds of random integers are integers, but got ", bound.real()});
    }
    if (dtype == DType::bool_ ? bound.real() < 0 || bound.real() > 1 : !bound.fits(dtype)) {
      fail<ValueError>({"random integers up to or from ", bound.real(), " do not fit ", dtype});
    }
  }
}

template <class Dim>
void check_sample_count(const Dim& length, const Dim& count) {
  if (count < 0 || count > length) {
    fail<ValueError>({"cannot draw ", count, " of ", length, " items without replacement"});
  }
}

inline void check_probability_dtype(DType dtype) {
  if (kind(dtype) != Kind::floating) {
    fail<TypeError>({"probabilities must have a real floating-point dtype, not ", dtype});
  }
}

}  // namespace stridewise::random
