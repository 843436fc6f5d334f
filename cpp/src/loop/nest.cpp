#include "loop/nest.hpp"

namespace stridewise {
namespace {

/// Under this many elements, the work on a tile no longer outweighs its bookkeeping.
constexpr int64_t min_tile_size = 64;
/// Rows of a tile that some operand walks crosswise: a cache line or more of that operand.
constexpr int64_t crosswise_rows = 32;
constexpr std::uint64_t cache_line = 64;

/// Negative if `a` belongs inside `b`, positive if outside, zero if no operand walks both.
int compare_strides(const LoopAxis& a, const LoopAxis& b) {
  for (int operand = 0; operand < a.strides.size(); ++operand) {
    const auto own = magnitude(a.strides[operand]);
    const auto other = magnitude(b.strides[operand]);
    if (own != 0 && other != 0 && own != other) return own < other ? -1 : 1;
  }
  return 0;
}

bool continues(const LoopAxis& inner, const LoopAxis& outer) {
  for (int operand = 0; operand < inner.strides.size(); ++operand) {
    if (inner.strides[operand] * inner.size != outer.strides[operand]) return false;
  }
  return true;
}

/// The axis that an operand has densest in memory, where its innermost axis skips cache lines.
int crosswise_axis(const LoopNest& nest) {
  for (int operand = 0; operand < nest.data.size(); ++operand) {
    std::uint64_t densest = magnitude(nest.axes[0].strides[operand]);
    if (densest < cache_line) continue;
    int found = 0;
    for (int axis = 1; axis < nest.axes.size(); ++axis) {
      const auto stride = magnitude(nest.axes[axis].strides[operand]);
      if (stride != 0 && stride < densest) {
        densest = stride;
        found = axis;
      }
    }
    if (found && densest < cache_line) return found;
  }
  return 0;
}

Tiling fill_rows(const LoopNest& nest, int row_axis, int64_t max_columns, int64_t capacity) {
  const int64_t columns = smaller(nest.axes[0].size, max_columns);
  return {row_axis, smaller(nest.axes[row_axis].size, quotient(capacity, columns)), columns};
}

int64_t step_of(const Tiling& tiling, int axis) {
  if (axis == 0) return tiling.columns;
  return axis == tiling.row_axis ? tiling.rows : 1;
}

}  // namespace

LoopNest::LoopNest(const Shape& shape) {
  for (int axis = shape.size() - 1; axis >= 0; --axis) axes.emplace_back().size = shape[axis];
}

void LoopNest::add(char* start, const Layout& layout) {
  data.push_back(start);
  const int ndim = axes.size();
  for (int i = 0; i < ndim; ++i) {
    axes[i].strides.push_back(broadcast_stride(layout, ndim - 1 - i, ndim));
  }
}

void LoopNest::order_by_stride() {
  for (int i = 1; i < axes.size(); ++i) {
    int place = i;
    for (int inner = i - 1; inner >= 0; --inner) {
      const int order = compare_strides(axes[i], axes[inner]);
      if (order > 0) break;
      if (order < 0) place = inner;
    }
    for (int j = i; j > place; --j) std::swap(axes[j], axes[j - 1]);
  }
}

void LoopNest::flip_backward_axes() {
  for (LoopAxis& axis : axes) {
    bool forward = axis.size == 0;
    for (const int64_t stride : axis.strides) forward = forward || stride > 0;
    if (forward) continue;
    for (int operand = 0; operand < data.size(); ++operand) {
      data[operand] += axis.strides[operand] * (axis.size - 1);
      axis.strides[operand] = -axis.strides[operand];
    }
  }
}

void LoopNest::merge() {
  int kept = 0;
  for (int i = 0; i < axes.size(); ++i) {
    if (axes[i].size == 1) continue;
    if (kept > 0 && continues(axes[kept - 1], axes[i])) {
      axes[kept - 1].size *= axes[i].size;
    } else {
      axes[kept++] = std::move(axes[i]);
    }
  }
  while (axes.size() > kept) axes.pop_back();
  while (axes.size() < 2) axes.push_back({1, PerOperand<int64_t>(data.size(), 0)});
}

int64_t LoopNest::size() const {
  int64_t count = 1;
  for (const LoopAxis& axis : axes) count *= axis.size;
  return count;
}

Tiling tile_in_order(const LoopNest& nest, int64_t capacity) {
  return fill_rows(nest, 1, capacity, capacity);
}

Tiling tile_for_cache(const LoopNest& nest, int64_t capacity) {
  const int64_t columns = nest.axes[0].size;
  int row_axis = crosswise_axis(nest);
  if (row_axis && columns * nest.axes[row_axis].size >= min_tile_size) {
    const int64_t rows = smaller(smaller(nest.axes[row_axis].size, crosswise_rows), capacity);
    return fill_rows(nest, row_axis, quotient(capacity, rows), capacity);
  }
  row_axis = 1;
  for (int axis = 2; axis < nest.axes.size(); ++axis) {
    if (columns * nest.axes[row_axis].size >= min_tile_size) break;
    if (nest.axes[axis].size > nest.axes[row_axis].size) row_axis = axis;
  }
  return fill_rows(nest, row_axis, capacity, capacity);
}

int64_t count_tiles(const LoopNest& nest, const Tiling& tiling) {
  int64_t count = 1;
  for (int axis = 0; axis < nest.axes.size(); ++axis) {
    count *= count_steps(nest.axes[axis].size, step_of(tiling, axis));
  }
  return count;
}

void for_each_tile(const LoopNest& nest, const Tiling& tiling, int64_t begin, int64_t end,
                   FunctionRef<void(const Tile&)> visit) {
  PerOperand<char*> data = nest.data;
  SmallVector<int64_t, 8> position(nest.axes.size(), 0);
  const auto move = [&](int axis, int64_t steps) {
    position[axis] += steps;
    const int64_t* strides = nest.axes[axis].strides.data();
    for (int operand = 0; operand < data.size(); ++operand) {
      data[operand] += steps * strides[operand];
    }
  };
  for (int64_t axis = 0, rest = begin; rest > 0; ++axis) {
    const int64_t step = step_of(tiling, static_cast<int>(axis));
    const int64_t count = count_steps(nest.axes[axis].size, step);
    const int64_t outer = quotient(rest, count);
    move(static_cast<int>(axis), (rest - outer * count) * step);
    rest = outer;
  }

  const LoopAxis& rows = nest.axes[tiling.row_axis];
  const LoopAxis& columns = nest.axes[0];
  for (int64_t tile = begin; tile < end;) {
    visit({smaller(tiling.rows, rows.size - position[tiling.row_axis]),
           smaller(tiling.columns, columns.size - position[0]), data.data(), rows.strides.data(),
           columns.strides.data()});
    if (++tile == end) break;
    int axis = 0;
    for (; position[axis] + step_of(tiling, axis) >= nest.axes[axis].size; ++axis) {
      move(axis, -position[axis]);
    }
    move(axis, step_of(tiling, axis));
  }
}

}  // namespace stridewise
