// The loops of a reduction or scan: one nest over the results, and one over what each combines.
#pragma once

#include <span>

#include "loop/nest.hpp"

namespace stridewise {

struct SplitNest {
  /// The input comes first. Each other operand broadcasts to it, or lacks just the reduced axes.
  SplitNest(std::span<const Tensor* const> operands, AxisMask axes);

  /// Orders and merges both nests. Unless it `may_reorder` them, reduced axes stay in C order.
  void simplify(bool may_reorder);

  /// Whether the input's closest neighbours in memory go into the same result.
  bool is_reduced_inside() const { return lies_inside(reduced.axes[0], kept.axes[0]); }

  /// Whether the input takes smaller steps along the first axis. Repeating an element is no step.
  static bool lies_inside(const LoopAxis& first, const LoopAxis& second) {
    return magnitude(first.strides[0]) - 1 < magnitude(second.strides[0]) - 1;
  }

  /// Blocks of up to `count` results in one line: along the innermost kept axis, or along the next
  /// if that gives longer lines where the work on them would be slight.
  Tiling lines_of(int64_t count) const;

  LoopNest kept{Shape{}};
  LoopNest reduced{Shape{}};  ///< Its `data` is set to that of each block of `kept` in turn.
};

/// The step from one element to the next in a tile that is a single row or column.
inline int64_t line_stride(const Tile& tile, int operand) {
  return tile.columns == 1 ? tile.row_strides[operand] : tile.column_strides[operand];
}

/// The slices that `reduceat` reduces, from checked indices that nobody else can change.
struct Segments {
  int axis;
  const int64_t* starts;
  int64_t count;
  int64_t axis_length;
  int64_t longest = 1;
  int64_t total = 0;

  int64_t length(int64_t i) const {
    return larger((i + 1 < count ? starts[i + 1] : axis_length) - starts[i], 1);
  }
};

/// Calls `work` with ranges of segments, on several threads.
void for_each_segment_range(const Segments& segments, int64_t work_per_element,
                            FunctionRef<void(int64_t begin, int64_t end)> work);

/// A view of `length` positions of one axis.
Tensor slice_of(const Tensor& a, int axis, int64_t start, int64_t length);

}  // namespace stridewise
