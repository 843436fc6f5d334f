#include "core/tensor.hpp"
#include "kernels/moving/move.hpp"
#include "loop/copy.hpp"
#include "loop/parallel.hpp"
#include "ops/joining/primitives.hpp"
#include "stridewise/joining.hpp"

namespace stridewise {
namespace {

/// A tile of the result stays in the first-level cache while the strips fill it in turn.
constexpr int64_t tile_bytes = 16384;
/// Strips narrower than this take at least `narrow_tile_rows` rows a call.
constexpr int64_t narrow_strip_bytes = 256;
constexpr int64_t narrow_tile_rows = 64;

// In memory, the result is a matrix with a row for each position along the axes outside the joined
// one, and every input fills some of its columns.

/// An input whose rows are dense and evenly spaced, and the columns [begin, end) that it fills.
struct Strip {
  char* data;
  int64_t row_stride;
  int64_t begin;
  int64_t end;
};

using Strips = SmallVector<Strip, 8>;

/// The step from row to row of `part`, if it is a strip.
std::optional<int64_t> strip_row_stride(const Tensor& part, const AxisOrder& order, int axis) {
  int64_t expected = part.itemsize();
  std::optional<int64_t> row_stride;
  bool is_in_row = true;
  for (int i = order.size() - 1; i >= 0; --i) {
    const int64_t length = part.shape()[order[i]];
    const int64_t stride = part.strides()[order[i]];
    if (length != 1) {
      if (!is_in_row && !row_stride) row_stride = expected = stride;
      if (stride != expected) return std::nullopt;
      expected *= length;
    }
    is_in_row = is_in_row && order[i] != axis;
  }
  return row_stride.value_or(0);
}

int first_strip_after(const Strips& strips, int64_t column) {
  int low = 0;
  for (int high = strips.size(); low < high;) {
    const int middle = low + (high - low) / 2;
    if (strips[middle].end <= column) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

/// Going by tiles of the result writes each cache line once however narrow the strips are, and
/// shares the work among threads however small they are.
void copy_strips(const Tensor& result, int64_t columns, const Strips& strips) {
  const int size = result.itemsize();
  const int64_t rows = quotient(result.size(), columns);
  const bool is_narrow = columns * size / narrow_strip_bytes < strips.size();
  const int64_t capacity = quotient(tile_bytes, size);
  const int64_t tile_columns =
      smaller(columns, quotient(capacity, is_narrow ? smaller(rows, narrow_tile_rows) : 1));
  const int64_t tile_rows = smaller(rows, quotient(capacity, tile_columns));
  const int64_t tiles_across = count_steps(columns, tile_columns);
  const auto copy_tile = kernels::move_kernels().copy_tile;

  const auto copy_tiles = [&](int64_t begin, int64_t end) {
    for (int64_t tile = begin; tile < end; ++tile) {
      const int64_t band = quotient(tile, tiles_across);
      const int64_t top = band * tile_rows;
      const int64_t left = (tile - band * tiles_across) * tile_columns;
      const int64_t right = left + tile_columns;
      for (int i = first_strip_after(strips, left); i < strips.size(); ++i) {
        const Strip& strip = strips[i];
        if (strip.begin >= right) break;
        const int64_t first = larger(left, strip.begin);
        char* from = strip.data + top * strip.row_stride + (first - strip.begin) * size;
        copy_tile({result.bytes() + (top * columns + first) * size, columns * size, size},
                  {from, strip.row_stride, size}, smaller(tile_rows, rows - top),
                  smaller(right, strip.end) - first, size);
      }
    }
  };
  parallel_for(count_steps(rows, tile_rows) * tiles_across, 2 * tile_rows * tile_columns * size,
               copy_tiles);
}

void fill_from_parts(const Tensor& result, const AxisOrder& order, int axis,
                     const std::vector<Tensor>& parts) {
  const LongWork scope(result.size() * result.itemsize());
  const int64_t step = quotient(result.strides()[axis], result.itemsize());
  Strips strips;
  int64_t column = 0;
  for (const Tensor& part : parts) {
    const int64_t begin = column;
    column += part.shape()[axis] * step;
    if (column == begin) continue;
    const auto row_stride = strip_row_stride(part, order, axis);
    if (row_stride && part.dtype() == result.dtype()) {
      strips.push_back({part.bytes(), *row_stride, begin, column});
    } else {
      const Layout place{part.shape(), result.strides(), begin * result.itemsize()};
      copy_elements(with_layout(result, place), part);
      poll_interrupt();
    }
  }
  if (!strips.empty()) copy_strips(result, column, strips);
}

}  // namespace

Tensor concatenate(const std::vector<Tensor>& arrays, int64_t axis, std::optional<DType> dtype) {
  const Joined joined = Concatenate::infer(arrays, axis, dtype);
  Tensor result = allocate(joined.spec());
  if (result.size() != 0) {
    fill_from_parts(result, joined.order, normalize_axis(axis, result.ndim()), arrays);
  }
  return result;
}

Tensor stack(const std::vector<Tensor>& arrays, int64_t axis, std::optional<DType> dtype) {
  return concatenate(StackArrays::parts_of(arrays, axis), axis, dtype);
}

}  // namespace stridewise
