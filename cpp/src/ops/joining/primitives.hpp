// The primitives of stridewise/joining.hpp.
#pragma once

#include <span>

#include "core/primitive.hpp"
#include "core/view_rules.hpp"
#include "ops/checked_elements.hpp"
#include "stridewise/joining.hpp"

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

/// What `concatenate` and `stack` infer.
template <class Dim>
struct Joined {
  SmallVector<Dim> shape;
  AxisOrder order;
  DType dtype;

  Joined(LayoutList<Dim> parts, int64_t axis, DType dtype)
      : shape(concatenated_shape(parts, axis)),
        order(common_memory_order(parts, shape.size())),
        dtype(dtype) {}

  Spec<Dim> spec() const { return dense_spec(shape, dtype, &order); }
};

struct Concatenate {
  static constexpr Declaration declared{
      .name = "joining.concatenate", .parameters = "arrays axis dtype", .reports_as = "cast"};
  static constexpr auto run = concatenate;

  template <class Array>
  static Joined<LengthOf<Array>> infer(const std::vector<Array>& arrays, int64_t axis,
                                       std::optional<DType> dtype) {
    SmallVector<const BasicLayout<LengthOf<Array>>*, 8> parts;
    for (const Array& array : arrays) parts.push_back(&array.layout());
    return {{parts.begin(), parts.end()}, axis, dtype ? *dtype : joined_dtype(arrays)};
  }
};

struct StackArrays {
  static constexpr Declaration declared{
      .name = "joining.stack", .parameters = "arrays axis dtype", .reports_as = "cast"};
  static constexpr auto run = stack;

  /// The arrays with the new axis, along which they are then concatenated.
  template <class Array>
  static std::vector<Array> parts_of(const std::vector<Array>& arrays, int64_t axis) {
    if (arrays.empty()) fail<ValueError>({"need at least one array to stack"});
    const ShapeOf<Array>& first = arrays[0].shape();
    for (std::size_t i = 1; i < arrays.size(); ++i) {
      const ShapeOf<Array>& other = arrays[i].shape();
      bool differs = other.size() != first.size();
      for (int j = 0; j < first.size() && !differs; ++j) differs = other[j] != first[j];
      if (differs) {
        fail<ValueError>({"all input arrays must have the same shape, but array 0 has shape ",
                          first, " and array ", i, " has shape ", other});
      }
    }
    std::vector<Array> parts;
    parts.reserve(arrays.size());
    for (const Array& a : arrays) parts.push_back(with_layout(a, expanded(a.layout(), {axis})));
    return parts;
  }

  template <class Array>
  static Joined<LengthOf<Array>> infer(const std::vector<Array>& arrays, int64_t axis,
                                       std::optional<DType> dtype) {
    return Concatenate::infer(parts_of(arrays, axis), axis, dtype);
  }
};

template <class Dim>
void check_repeat_count(const Dim& count) {
  if (count < 0) fail<ValueError>({"repeats may not be negative, but got ", count});
}

/// Adds a count of repeats to the total of those before it.
inline int64_t add_repeats(int64_t total, int64_t count) {
  check_repeat_count(count);
  if (__builtin_add_overflow(total, count, &total)) {
    fail<ValueError>({"array is too big: the repeats add up to 2**63 or more"});
  }
  return total;
}

/// The shape whose axis is repeated. Without an axis, or with none to choose, that is the flat one.
template <class Array>
ShapeOf<Array> shape_to_repeat(const Array& a, std::optional<int64_t> axis) {
  return axis && a.ndim() > 0 ? a.shape() : ShapeOf<Array>{a.size()};
}

struct Repeat {
  static constexpr Declaration declared{
      .name = "joining.repeat", .parameters = "a count axis", .keeps_class = true};
  static Tensor run(const Tensor& a, int64_t count, std::optional<int64_t> axis) {
    return repeat(a, count, axis);
  }

  template <class Array>
  static SpecOf<Array> infer(const Array& a, const LengthOf<Array>& count,
                             std::optional<int64_t> axis) {
    ShapeOf<Array> shape = shape_to_repeat(a, axis);
    LengthOf<Array>& length = shape[normalize_axis(axis.value_or(0), shape.size())];
    check_repeat_count(count);
    if (!try_multiply(length, count)) {
      fail<ValueError>({"array is too big: shape ", shape, " repeated ", count, " times"});
    }
    return dense_spec(shape, a.dtype());
  }
};

struct RepeatEach {
  static constexpr Declaration declared{
      .name = "joining.repeat_each", .parameters = "a counts axis", .keeps_class = true};
  static Tensor run(const Tensor& a, const Tensor& counts, std::optional<int64_t> axis) {
    return repeat(a, counts, axis);
  }

  template <class Array>
  static SpecOf<Array> infer(const Array& a, const Array& counts, std::optional<int64_t> axis) {
    ShapeOf<Array> shape = shape_to_repeat(a, axis);
    LengthOf<Array>& length = shape[normalize_axis(axis.value_or(0), shape.size())];
    if (is_inexact(counts.dtype()))
      fail<TypeError>({"repeats must be integers, not ", counts.dtype()});
    if (counts.ndim() > 1 || (counts.size() != 1 && counts.size() != length)) {
      fail<ValueError>(
          {"repeats of shape ", counts.shape(), " do not fit an axis of length ", length});
    }
    const Tensor* known = elements_to_check(counts);
    int64_t total = 0;
    for_each_integer(known, [&](int64_t count) { total = add_repeats(total, count); });
    if (known && known->size() == 1) return Repeat::infer(a, total, axis);
    length = known ? total : unknown_length<LengthOf<Array>>();
    return dense_spec(shape, a.dtype());
  }
};

struct Flip {
  static constexpr Declaration declared{
      .name = "joining.flip", .parameters = "a axes", .keeps_class = true};
  static constexpr auto run = flip;

  template <class Array>
  static SpecOf<Array> infer(const Array& a, const std::optional<Axes>& axes) {
    const AxisMask mask = normalize_axes(axes, a.ndim());
    SpecOf<Array> spec{a.layout(), a.dtype()};
    if (a.size() == 0) return spec;
    auto& layout = spec.layout;
    for (int axis = 0; axis < a.ndim(); ++axis) {
      if (!has_axis(mask, axis)) continue;
      layout.offset = layout.offset + layout.strides[axis] * (layout.shape[axis] - 1);
      layout.strides[axis] = 0 - layout.strides[axis];
    }
    return spec;
  }
};

using JoiningPrimitives = Primitives<Concatenate, StackArrays, Repeat, RepeatEach, Flip>;

}  // namespace stridewise
