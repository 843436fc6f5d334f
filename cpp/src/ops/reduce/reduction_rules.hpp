// The rules that the primitives of reductions and scans share with each other, and with fuse/.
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

}  // namespace stridewise
