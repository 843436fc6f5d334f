// Reductions whose tiles are merged pairwise, in a tree that is the same on any number of threads.
#pragma once

#include "ops/reduce/reducer.hpp"
#include "ops/reduce/split_nest.hpp"
#include "ops/reduce/tile_source.hpp"

namespace stridewise {

/// Reduces `axes` of the first operand, which is not empty, into the others. If it is `computed`,
/// it has a dense layout and its memory is not read.
void reduce_in_tree(const Reducer& reducer, std::span<const Tensor* const> operands, AxisMask axes,
                    const ComputedInput* computed = nullptr);

/// Reduces each segment of `a` into one slice of `result`, which is not empty.
void reduce_segments_in_tree(const Reducer& reducer, const Tensor& a, const Segments& segments,
                             const Tensor& result);

}  // namespace stridewise
