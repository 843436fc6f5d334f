// Cuts a reduction into blocks of results, and each block's elements into tiles. The cuts depend on
// shapes, strides and dtypes alone, never on the number of threads.
#pragma once

#include "ops/reduce/reducer.hpp"
#include "ops/reduce/split_nest.hpp"
#include "ops/reduce/tile_source.hpp"

namespace stridewise {

/// The size of the buffer through which tiles go that the loops cannot read where they lie.
inline constexpr int64_t staged_tile_bytes = 16384;

struct TreePlan {
  /// `operands` are the input and then the outputs. None is empty.
  TreePlan(const Reducer& reducer, std::span<const Tensor* const> operands, AxisMask axes);

  int64_t block_width() const { return blocks.rows * blocks.columns; }

  /// The work of one element, in the units of `parallel_for`.
  int64_t element_work() const;

  const Reducer& reducer;
  SplitNest nest;
  SmallVector<DType, 3> dtypes;  ///< Of the operands, or of their parts.
  bool is_cast;                  ///< Whether the elements change their dtype on the way.
  bool is_along;                 ///< Whether runs lie along the reduced axes, or across them.
  bool is_direct;                ///< Whether the loops read the input where it lies.
  Tiling blocks;                 ///< Of `nest.kept`; a single line if `is_along`.
  Tiling tiles;                  ///< Of `nest.reduced`; a single row unless `is_along`.
  const ComputedInput* computed = nullptr;

 private:
  bool prefers_along() const;
  void plan_along(int64_t max_width);
  void plan_down(int64_t max_width);
};

}  // namespace stridewise
