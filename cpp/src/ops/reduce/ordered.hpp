// Scans, and reductions whose order matters. Vectors and threads work across the results.
#pragma once

#include "kernels/elementwise/table.hpp"
#include "ops/reduce/split_nest.hpp"

namespace stridewise {

/// An operation with the loop that `reduction_loop` chose for it.
struct OrderedOperation {
  Operation operation;
  const kernels::Loop& loop;
};

/// Combines the elements of `a` along one axis, starting from the first. `result` has the shape of
/// `a` for a scan, and otherwise that of a reduction. `a` is not empty.
void combine_from_first(OrderedOperation operation, const Tensor& a, int axis,
                        const Tensor& result);

/// Combines the elements of `a` along `axes` into the values that `result` holds, leaving out those
/// where a mask of the shape of `a` is false. `a` is not empty.
void combine_into(OrderedOperation operation, const Tensor& a, AxisMask axes, const Tensor& result,
                  const Tensor* where);

/// Reduces each segment of `a` into one slice of `result`, which is not empty.
void combine_segments(OrderedOperation operation, const Tensor& a, const Segments& segments,
                      const Tensor& result);

}  // namespace stridewise
