// Reductions in which each result comes from one dense run. They need no plan, whose making would
// take longer than their loops, and they give the bits that the tree would.
#pragma once

#include "ops/reduce/reducer.hpp"
#include "ops/reduce/split_nest.hpp"

namespace stridewise {

/// As `reduce_in_tree`, for the last axes of a small array in C order. Otherwise it returns false.
bool reduce_dense_rows(const Reducer& reducer, std::span<const Tensor* const> operands,
                       AxisMask axes);

/// As `reduce_segments_in_tree`, for short segments of a dense vector. Otherwise it returns false.
bool reduce_dense_segments(const Reducer& reducer, const Tensor& a, const Segments& segments,
                           const Tensor& result);

}  // namespace stridewise
