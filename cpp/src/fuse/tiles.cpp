#include "fuse/tiles.hpp"

#include <algorithm>

#include "loop/stream.hpp"

namespace stridewise::fuse {
namespace {

/// Of one value. Half a dozen such buffers stay in the first-level cache. Both are multiples of
/// what a formula holds in registers.
constexpr int64_t cached_tile_bytes = 4608;
/// Longer tiles would let main memory fall idle.
constexpr int64_t streamed_tile_bytes = 3072;
/// Where an operand is transposed, a tile has many rows, which must not be short.
constexpr int64_t crosswise_tile_bytes = 24576;
/// A gather waits for memory at each element.
constexpr int gather_work = 64;

char* start_of(const Tensor& array, const Shape& corner, const Shape& shifts = {}) {
  char* start = array.bytes();
  for (int axis = 0; axis < corner.size(); ++axis) {
    int64_t position = corner[axis];
    if (!shifts.empty()) position = wrap_negative(position - shifts[axis], array.shape()[axis]);
    start += position * broadcast_stride(array.layout(), axis, corner.size());
  }
  return start;
}

int64_t work_of(const Step& step) {
  if (step.kind == Step::gather) return gather_work;
  if (step.kind == Step::constant || step.is_per_row) return 0;
  const int64_t cost = step.loop ? step.loop->cost : 1;
  // The cheapest steps mostly stay in registers, or read what another has just read.
  return cost > 1 ? itemsize(step.dtype) * cost : count_steps(itemsize(step.dtype), 2);
}

/// Whether an input brings memory of its own to each element, unlike the later views of a stencil.
bool is_first_read(const Chain& chain, int source) {
  const Tensor& array = chain.inputs[source].array;
  const auto shares_memory = [&](const Input& other) {
    return other.array.storage() == array.storage();
  };
  return array.shape() == chain.shape &&
         std::none_of(chain.inputs.begin(), chain.inputs.begin() + source, shares_memory);
}

}  // namespace

Tiles::Tiles(const Chain& chain, const Shape& corner, const Shape& shape, bool keeps_order)
    : nest(shape),
      first_input(static_cast<int>(chain.outputs.size())),
      input_count(static_cast<int>(chain.inputs.size())) {
  const int operands = stream_count() + 1;
  nest.data.reserve(operands);
  for (LoopAxis& axis : nest.axes) axis.strides.reserve(operands);

  int64_t bytes = 0;
  for (const Output& output : chain.outputs) {
    nest.add(start_of(output.target, corner), output.target.layout());
    bytes += output.target.size() * output.target.itemsize();
    work += output.target.itemsize();
  }
  SmallVector<bool, 32> is_table(static_cast<int>(chain.inputs.size()), false);
  for (const Step& step : chain.steps) {
    if (step.kind == Step::gather || step.kind == Step::gather_rows) is_table[step.source] = true;
    widest = static_cast<int>(larger(widest, itemsize(step.dtype)));
    work += work_of(step);
  }
  for (int source = 0; source < is_table.size(); ++source) {
    const auto& [array, shifts] = chain.inputs[source];
    if (is_table[source]) {
      nest.add(array.bytes(), {});
    } else {
      nest.add(start_of(array, corner, shifts), array.layout());
      bytes += smaller(array.size() * array.itemsize(), array.storage().size());
      if (is_first_read(chain, source)) work += array.itemsize() / 2;
    }
  }
  is_streamed = bytes >= min_streamed_bytes;
  const int64_t capacity = (is_streamed ? streamed_tile_bytes : cached_tile_bytes) / widest;

  if (chain.has_row_reductions) {
    // An operand that only rows move keeps the last axis apart from the others.
    Shape rows = shape;
    rows.back() = 1;
    nest.add(nullptr, dense_layout(rows, 1));
    nest.merge();
    tiling = tile_in_order(nest, larger(cached_tile_bytes / widest, shape.back()));
  } else if (keeps_order) {
    nest.order_by_stride();
    nest.merge();
    tiling = tile_in_order(nest, capacity);
  } else {
    nest.optimize();
    tiling = tile_for_cache(nest, capacity);
    const bool is_crosswise = tiling.rows > 1 && tiling.columns < nest.axes[0].size;
    if (is_crosswise) tiling = tile_for_cache(nest, crosswise_tile_bytes / widest);
  }
  // An element that has a cache line to itself costs that line.
  for (const int64_t stride : nest.axes[0].strides) {
    if (magnitude(stride) >= kernels::cache_line_bytes) work += kernels::cache_line_bytes;
  }
}

}  // namespace stridewise::fuse
