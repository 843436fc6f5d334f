// Counting small integers.
#pragma once

#include "core/primitive.hpp"
#include "stridewise/sorting.hpp"

namespace stridewise {

struct Bincount {
  static constexpr Declaration declared{.name = "sorting.bincount",
                                        .parameters = "x weights minlength"};
  static constexpr auto run = bincount;

  template <class Array>
  static SpecOf<Array> infer(const Array& x, const std::optional<Array>& weights,
                             const LengthOf<Array>& minlength) {
    if (x.ndim() != 1) {
      fail<ValueError>({"bincount counts a 1-dimensional array, but got shape ", x.shape()});
    }
    if (is_inexact(x.dtype())) fail<TypeError>({"bincount counts integers, not ", x.dtype()});
    if (minlength < 0) fail<ValueError>({"minlength must not be negative, but got ", minlength});
    if (weights && is_complex(weights->dtype())) {
      fail<TypeError>({"the weights of bincount must be real, not ", weights->dtype()});
    }
    if (weights && (weights->ndim() != 1 || weights->size() != x.size())) {
      fail<ValueError>(
          {"the weights have shape ", weights->shape(), ", but the array has shape ", x.shape()});
    }
    return dense_spec(ShapeOf<Array>{unknown_length<LengthOf<Array>>()},
                      weights ? DType::float64 : DType::int64);
  }
};

using BincountPrimitives = Primitives<Bincount>;

}  // namespace stridewise
