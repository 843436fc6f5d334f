// The checks and results of joining, repeating and reversing, generic in the dimension.
#pragma once

#include <span>

#include "core/shape_rules.hpp"

namespace stridewise {

template <class Dim>
using LayoutList = std::span<const BasicLayout<Dim>* const>;

/// The dtype that holds all of a list's. Promotion is not associative: starting from the last in
/// `DType`'s order makes int8, uint8 and float16 give float16 wherever they stand.
template <class Arrays>
DType joined_dtype(const Arrays& arrays) {
  DType common = DType::bool_;
  for (const auto& array : arrays) common = array.dtype() > common ? array.dtype() : common;
  for (const auto& array : arrays) {
    if (array.dtype() != common) common = promote_types(common, array.dtype());
  }
  return common;
}

template <class Dim>
SmallVector<Dim> concatenated_shape(LayoutList<Dim> parts, int64_t given_axis) {
  if (parts.empty()) fail<ValueError>({"need at least one array to concatenate"});
  const SmallVector<Dim>& first = parts[0]->shape;
  if (first.empty()) fail<ValueError>({"zero-dimensional arrays cannot be concatenated"});
  const int axis = normalize_axis(given_axis, first.size());
  SmallVector<Dim> shape = first;
  for (std::size_t i = 1; i < parts.size(); ++i) {
    const SmallVector<Dim>& other = parts[i]->shape;
    bool differs = other.size() != first.size();
    for (int j = 0; j < first.size() && !differs; ++j) differs = j != axis && other[j] != first[j];
    if (differs) {
      fail<ValueError>({"arrays to concatenate must match in every axis but axis ", axis,
                        ", but array 0 has shape ", first, " and array ", i, " has shape ", other});
    }
    if (shape[axis] > Dim(INT64_MAX) - other[axis]) {
      fail<ValueError>({"array is too big: concatenation gives axis ", axis, " 2**63 elements"});
    }
    shape[axis] = shape[axis] + other[axis];
  }
  return shape;
}

template <class Dim>
void check_stackable(LayoutList<Dim> parts) {
  if (parts.empty()) fail<ValueError>({"need at least one array to stack"});
  const SmallVector<Dim>& first = parts[0]->shape;
  for (std::size_t i = 1; i < parts.size(); ++i) {
    const SmallVector<Dim>& other = parts[i]->shape;
    bool differs = other.size() != first.size();
    for (int j = 0; j < first.size() && !differs; ++j) differs = other[j] != first[j];
    if (differs) {
      fail<ValueError>({"all input arrays must have the same shape, but array 0 has shape ", first,
                        " and array ", i, " has shape ", other});
    }
  }
}

template <class Dim>
void check_repeat_count(const Dim& count) {
  if (count < 0) fail<ValueError>({"repeats may not be negative, but got ", count});
}

template <class Dim>
SmallVector<Dim> repeated_shape(SmallVector<Dim> shape, const Dim& count, int axis) {
  check_repeat_count(count);
  if (!try_multiply(shape[axis], count)) {
    fail<ValueError>({"array is too big: shape ", shape, " repeated ", count, " times"});
  }
  return shape;
}

/// Counts are integers: one for all of `length` slices, or one for each.
template <class Dim>
void check_repeat_counts(const SmallVector<Dim>& counts, DType dtype, const Dim& length) {
  if (is_inexact(dtype)) fail<TypeError>({"repeats must be integers, not ", dtype});
  if (counts.size() > 1 || (counts.size() == 1 && counts[0] != 1 && counts[0] != length)) {
    fail<ValueError>({"repeats of shape ", counts, " do not fit an axis of length ", length});
  }
}

template <class Dim>
BasicLayout<Dim> flipped(BasicLayout<Dim> layout, const std::optional<Axes>& axes) {
  const AxisMask mask = normalize_axes(axes, layout.ndim());
  if (element_count(layout.shape) == 0) return layout;
  for (int axis = 0; axis < layout.ndim(); ++axis) {
    if (!has_axis(mask, axis)) continue;
    layout.offset = layout.offset + layout.strides[axis] * (layout.shape[axis] - 1);
    layout.strides[axis] = Dim(0) - layout.strides[axis];
  }
  return layout;
}

}  // namespace stridewise
