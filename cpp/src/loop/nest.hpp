// The iteration planner: turns operands of one broadcast shape into few, long, well-ordered loops,
// and cuts those into two-dimensional tiles.
#pragma once

#include "core/function_ref.hpp"
#include "core/shape_rules.hpp"
#include "kernels/plane.hpp"
#include "stridewise/tensor.hpp"

namespace stridewise {

/// One value per operand.
template <class T>
using PerOperand = SmallVector<T, 6>;

struct LoopAxis {
  int64_t size;
  PerOperand<int64_t> strides;
};

/// Nested loops that walk several operands in step. `axes[0]` is the innermost.
struct LoopNest {
  /// Loops in C order over `shape`, as yet without operands.
  explicit LoopNest(const Shape& shape);

  /// Adds an operand that broadcasts to the shape.
  void add(const Tensor& operand) { add(operand.bytes(), operand.layout()); }
  /// Adds an operand whose element with all-zero indices is at `start`.
  void add(char* start, const Layout& layout);

  /// Puts the axes with the smallest strides innermost. Earlier operands have the first say.
  void order_by_stride();
  /// Walks forwards those axes along which no operand has a positive stride.
  void flip_backward_axes();
  /// Drops axes of length 1 and joins neighbours that every operand walks evenly. This keeps the
  /// order of visits. Afterwards there are at least two axes; added ones have length 1.
  void merge();
  /// All three, for work whose order does not matter.
  void optimize() {
    flip_backward_axes();
    order_by_stride();
    merge();
  }

  int64_t size() const;

  SmallVector<LoopAxis, 4> axes;
  PerOperand<char*> data;
};

/// A tile takes `columns` steps of the innermost axis and `rows` steps of `row_axis`.
struct Tiling {
  int row_axis;
  int64_t rows;
  int64_t columns;
};

/// Tiles of at most `capacity` elements of a merged, non-empty nest, which are visited in the
/// nest's own order.
Tiling tile_in_order(const LoopNest& nest, int64_t capacity);

/// Tiles for work whose order does not matter: near square where operands disagree on the innermost
/// axis, so that each uses whole cache lines, and along a long axis where the inner ones are short.
Tiling tile_for_cache(const LoopNest& nest, int64_t capacity);

struct Tile {
  int64_t rows;
  int64_t columns;
  char* const* data;
  const int64_t* row_strides;
  const int64_t* column_strides;

  Plane operator[](int operand) const {
    return {data[operand], row_strides[operand], column_strides[operand]};
  }
};

int64_t count_tiles(const LoopNest& nest, const Tiling& tiling);

/// Visits the tiles numbered [begin, end).
void for_each_tile(const LoopNest& nest, const Tiling& tiling, int64_t begin, int64_t end,
                   FunctionRef<void(const Tile&)> visit);

}  // namespace stridewise
