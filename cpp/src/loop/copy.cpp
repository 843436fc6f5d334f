#include "loop/copy.hpp"

#include "core/tensor.hpp"
#include "loop/nest.hpp"
#include "loop/overlap.hpp"
#include "loop/parallel.hpp"
#include "loop/stage.hpp"
#include "loop/stream.hpp"
#include "stridewise/creation.hpp"

namespace stridewise {
namespace {

/// A copy without a cast needs no buffer, so its tiles can be larger.
constexpr int64_t plain_tile_bytes = 32768;

}  // namespace

void copy_elements(const Tensor& to, const Tensor& from) {
  const int64_t count = to.size();
  if (count == 0) return;
  const int64_t element_work = to.itemsize() + from.itemsize();
  if (count == from.size() && total_work(count, element_work) < min_parallel_work &&
      to.is_contiguous() && from.is_contiguous()) {
    return kernels::cast_loop(from.dtype(), to.dtype())(to.bytes(), from.bytes(), count);
  }

  LoopNest nest(to.shape());
  nest.add(to);
  nest.add(from);
  nest.optimize();
  const int64_t tile_bytes = to.dtype() == from.dtype() ? plain_tile_bytes : stage_bytes;
  const Tiling tiling = tile_for_cache(nest, tile_bytes / larger(to.itemsize(), from.itemsize()));
  const bool is_streamed = count >= min_streamed_bytes / element_work && tiling.rows == 1 &&
                           nest.axes[0].strides[0] == to.itemsize() &&
                           nest.axes[0].strides[1] == from.itemsize();
  const kernels::CastLoop cast = kernels::cast_loop(from.dtype(), to.dtype());
  const auto copy_tiles = [&](int64_t begin, int64_t end) {
    for_each_tile(nest, tiling, begin, end, [&](const Tile& tile) {
      if (!is_streamed) {
        return convert_tile(tile[0], to.dtype(), tile[1], from.dtype(), tile.rows, tile.columns);
      }
      const Stream streams[] = {{tile.data[0], to.itemsize(), true},
                                {tile.data[1], from.itemsize(), true}};
      run_streaming(streams, 2, tile.columns,
                    [cast](char* const* runs, int64_t length) { cast(runs[0], runs[1], length); });
    });
  };
  (may_overlap_itself(to) ? serial_for : parallel_for)(
      count_tiles(nest, tiling), tiling.rows * tiling.columns * element_work, copy_tiles);
}

Tensor empty(const Shape& shape, DType dtype, Order order) {
  if (order != Order::fortran) return allocate(dense_layout(shape, itemsize(dtype)), dtype);
  const AxisOrder axes = plain_axis_order(shape.size(), order);
  return allocate(dense_layout(shape, itemsize(dtype), &axes), dtype);
}

Tensor empty_like(const Tensor& a, std::optional<DType> dtype, Order order) {
  const DType chosen = dtype.value_or(a.dtype());
  const AxisOrder axes = copy_order(a.layout(), a.itemsize(), order);
  return allocate(dense_layout(a.shape(), itemsize(chosen), &axes), chosen);
}

Tensor astype(const Tensor& a, DType dtype, Order order) {
  Tensor result = empty_like(a, dtype, order);
  copy_elements(result, a);
  return result;
}

Tensor copy(const Tensor& a, Order order) { return astype(a, a.dtype(), order); }

Tensor ascontiguousarray(const Tensor& a, std::optional<DType> dtype) {
  const DType chosen = dtype.value_or(a.dtype());
  return chosen == a.dtype() && a.is_contiguous() && a.is_aligned() ? a
                                                                    : astype(a, chosen, Order::c);
}

void assign(const Tensor& target, const Operand& value) {
  check_writable(target);
  const Tensor source = as_tensor(value, target.dtype());
  check_assignable(source.shape(), target.shape());
  if (must_copy_before_writing(source, target)) {
    return copy_elements(target, copy(source, Order::keep));
  }
  // `a[key] += v` ends by assigning a view to itself.
  if (source.bytes() == target.bytes() && source.dtype() == target.dtype()) return;
  copy_elements(target, source);
}

void Tensor::read_item(DType dtype, void* value) const {
  if (size() != 1) {
    fail<ValueError>({"can only convert an array of size 1 to a scalar, not shape ", shape()});
  }
  kernels::cast_loop(dtype_, dtype)(static_cast<char*>(value), bytes(), 1);
}

}  // namespace stridewise
