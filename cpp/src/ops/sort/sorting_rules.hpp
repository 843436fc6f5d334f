// The checks and result shapes of sorting, searching and counting, generic in the dimension.
#pragma once

#include "core/shape_rules.hpp"

namespace stridewise {

/// The shape of `argtop_k` along a normalized axis.
template <class Dim>
SmallVector<Dim> top_k_shape(SmallVector<Dim> shape, const Dim& k, int axis) {
  if (k < 0 || shape[axis] < k) {
    fail<ValueError>({"k must be from 0 to the length of the axis, ", shape[axis], ", not ", k});
  }
  shape[axis] = k;
  return shape;
}

inline void check_kth(DType dtype, int ndim) {
  if (dtype == DType::bool_) fail<ValueError>({"kth must be an integer, not a bool"});
  if (!is_integer(dtype)) fail<TypeError>({"kth must be an integer, not ", dtype});
  if (ndim > 1) fail<ValueError>({"kth has at most 1 dimension, but got ", ndim});
}

/// For each `kth` of an array that is not empty.
template <class Dim>
void check_rank(const Dim& rank, const Dim& length, int axis) {
  if (rank < 0 - length || rank >= length) {
    fail<ValueError>({"kth ", rank, " is out of bounds for axis ", axis, " with size ", length});
  }
}

/// The result of `searchsorted` has the shape of the values, and is int64.
template <class Dim>
void check_searched(const SmallVector<Dim>& shape) {
  if (shape.size() != 1) {
    fail<ValueError>({"searchsorted searches a 1-dimensional array, but got shape ", shape});
  }
}

template <class Dim>
void check_sorter(const SmallVector<Dim>& sorter, DType dtype, const SmallVector<Dim>& searched) {
  if (sorter.size() != 1 || !is_integer(dtype)) {
    fail<TypeError>({"sorter must be a vector of integers, but got ", dtype, " of shape ", sorter});
  }
  if (sorter[0] != searched[0]) {
    fail<ValueError>({"sorter has ", sorter[0], " elements, but the array has ", searched[0]});
  }
}

/// The result of `interp` has the shape of `x`, and is float64.
template <class Dim>
void check_interp(const SmallVector<Dim>& xp, const SmallVector<Dim>& fp,
                  std::initializer_list<DType> dtypes) {
  for (const DType dtype : dtypes) {
    if (is_complex(dtype)) fail<TypeError>({"interp needs real coordinates, not ", dtype});
  }
  if (xp.size() != 1 || fp.size() != 1 || xp[0] != fp[0]) {
    fail<ValueError>({"xp and fp must be vectors of one length, but got shapes ", xp, " and ", fp});
  }
  if (xp[0] == 0) fail<ValueError>({"interp needs at least one point in xp"});
}

/// The length of the result of `bincount` depends on the values.
template <class Dim>
void check_bincount(const SmallVector<Dim>& shape, DType dtype, int64_t minlength) {
  if (shape.size() != 1) {
    fail<ValueError>({"bincount counts a 1-dimensional array, but got shape ", shape});
  }
  if (is_inexact(dtype)) fail<TypeError>({"bincount counts integers, not ", dtype});
  if (minlength < 0) fail<ValueError>({"minlength must not be negative, but got ", minlength});
}

template <class Dim>
void check_bincount_weights(const SmallVector<Dim>& weights, DType dtype,
                            const SmallVector<Dim>& counted) {
  if (is_complex(dtype)) fail<TypeError>({"the weights of bincount must be real, not ", dtype});
  if (weights.size() != 1 || weights[0] != counted[0]) {
    fail<ValueError>({"the weights have shape ", weights, ", but the array has shape ", counted});
  }
}

/// The shape of the uint8 result of `packbits` along a normalized axis.
template <class Dim>
SmallVector<Dim> packed_shape(SmallVector<Dim> shape, DType dtype, int axis) {
  if (is_inexact(dtype)) fail<TypeError>({"packbits needs integers or bools, not ", dtype});
  shape[axis] = count_steps(shape[axis], 8);
  return shape;
}

/// The same for `unpackbits`.
template <class Dim>
SmallVector<Dim> unpacked_shape(SmallVector<Dim> shape, DType dtype, int axis) {
  if (dtype != DType::uint8) fail<TypeError>({"unpackbits needs uint8, not ", dtype});
  check_shape(shape, 8);
  shape[axis] = shape[axis] * 8;
  return shape;
}

}  // namespace stridewise
