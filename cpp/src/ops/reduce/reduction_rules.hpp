// The checks, result dtypes and result layouts of reductions and scans, which need no data.
#pragma once

#include <optional>

#include "core/shape_rules.hpp"
#include "kernels/elementwise/table.hpp"
#include "stridewise/scalar.hpp"

namespace stridewise {

/// The loop of `reduce`, whose first dtype is that of the result.
/// Throws ValueError unless the operation is binary, and TypeError if it has no such loop.
const kernels::Loop& reduction_loop(Operation operation, DType input, std::optional<DType> dtype);

/// The loop of `accumulate` and `reduceat`, which has a single dtype.
const kernels::Loop& scan_loop(Operation operation, DType input, std::optional<DType> dtype);

/// What reducing nothing gives, if the operation has such a value.
std::optional<Scalar> identity_of(Operation operation, DType dtype);

/// The dtype of a mean. Throws TypeError if `dtype` is given and is not inexact.
DType mean_dtype(DType input, std::optional<DType> dtype);

/// What a reduction makes of an array's shape.
template <class Dim>
struct ReductionShape {
  AxisMask axes;
  Dim count;                ///< The number of elements behind each result.
  SmallVector<Dim> result;  ///< The result's shape.
  AxisOrder order;          ///< The result's axes lie in memory as the input's do.

  BasicLayout<Dim> layout(DType dtype) const {
    return dense_layout(result, itemsize(dtype), &order);
  }
};

/// The order of axes of a scan's result.
template <class Dim>
AxisOrder order_like(const BasicLayout<Dim>& input) {
  const BasicLayout<Dim>* const operands[] = {&input};
  return common_memory_order<Dim>(operands, input.ndim());
}

/// The rule of means, variances and counts, which the other rules extend.
template <class Dim>
ReductionShape<Dim> reduction_shape(const BasicLayout<Dim>& input, const std::optional<Axes>& axes,
                                    bool keepdims) {
  ReductionShape<Dim> shape{normalize_axes(axes, input.ndim()), 1, {}, {}};
  AxisOrder places;
  for (int axis = 0; axis < input.ndim(); ++axis) {
    const bool is_reduced = has_axis(shape.axes, axis);
    places.push_back(is_reduced && !keepdims ? -1 : shape.result.size());
    if (is_reduced) shape.count = shape.count * input.shape[axis];
    if (places.back() >= 0) shape.result.push_back(is_reduced ? Dim(1) : input.shape[axis]);
  }
  if (shape.result.empty()) return shape;
  for (const int axis : order_like(input)) {
    if (places[axis] >= 0) shape.order.push_back(places[axis]);
  }
  return shape;
}

/// The rule of `reduce`. `where` is null if there is no mask.
template <class Dim>
ReductionShape<Dim> reduce_shape(Operation operation, const BasicLayout<Dim>& input,
                                 const std::optional<Axes>& axes, bool keepdims, bool has_initial,
                                 const SmallVector<Dim>* where) {
  ReductionShape<Dim> shape = reduction_shape(input, axes, keepdims);
  const kernels::OperationInfo& info = kernels::operation_info(operation);
  if (!info.has(kernels::traits::reorderable) && (axes ? axes->size() : input.ndim()) > 1) {
    fail<ValueError>({"reduction operation '", info.name,
                      "' is not reorderable, so at most one axis may be specified"});
  }
  if (where && (where->size() > input.ndim() || !may_fill(*where, input.shape))) {
    fail<ValueError>(
        {"where= of shape ", *where, " does not broadcast to the array's shape ", input.shape});
  }
  if ((where || shape.count == 0) && !has_initial && !identity_of(operation, DType::float64)) {
    if (where) {
      fail<ValueError>({"reduction operation '", info.name,
                        "' does not have an identity, so a where= mask needs initial="});
    }
    fail<ValueError>({"zero-size array to reduction operation ", info.name,
                      " which has no identity: the shape is ", input.shape});
  }
  return shape;
}

inline void check_reduction_mask(DType dtype) {
  if (dtype != DType::bool_) fail<TypeError>({"where= must be an array of bool, not of ", dtype});
}

/// The rule of `argmin` and `argmax`, whose result is int64 in C order.
template <class Dim>
ReductionShape<Dim> position_shape(const char* function, const BasicLayout<Dim>& input,
                                   std::optional<int64_t> axis, bool keepdims) {
  std::optional<Axes> axes;
  if (axis && input.ndim() == 0) normalize_axis(*axis, 1);
  if (axis && input.ndim() > 0) axes = Axes{*axis};
  ReductionShape<Dim> shape = reduction_shape(input, axes, keepdims);
  if (shape.count == 0) {
    fail<ValueError>(
        {"attempt to get ", function, " of an empty sequence: the shape is ", input.shape});
  }
  shape.order = plain_axis_order(shape.result.size());
  return shape;
}

/// The axis of `accumulate` or `reduceat`, counted from the front.
inline int scanned_axis(const char* method, int64_t axis, int ndim) {
  if (ndim == 0) fail<TypeError>({"cannot ", method, " on a scalar"});
  return normalize_axis(axis, ndim);
}

/// The layout of the result of `accumulate`.
template <class Dim>
BasicLayout<Dim> accumulate_layout(const BasicLayout<Dim>& input, DType dtype) {
  const AxisOrder order = order_like(input);
  return dense_layout(input.shape, itemsize(dtype), &order);
}

template <class Dim>
void check_reduceat_indices(const SmallVector<Dim>& indices, DType index_dtype) {
  if (!can_cast(index_dtype, DType::int64)) {
    fail<TypeError>({"the indices of reduceat must fit int64, but have dtype ", index_dtype});
  }
  if (indices.size() != 1) {
    fail<ValueError>({"the indices of reduceat must be a vector, but have shape ", indices});
  }
}

/// The layout of the result of `reduceat`, for an axis from `scanned_axis`.
template <class Dim>
BasicLayout<Dim> reduceat_layout(const BasicLayout<Dim>& input, int axis, const Dim& index_count,
                                 DType dtype) {
  SmallVector<Dim> shape = input.shape;
  shape[axis] = index_count;
  const AxisOrder order = order_like(input);
  return dense_layout(shape, itemsize(dtype), &order);
}

}  // namespace stridewise
