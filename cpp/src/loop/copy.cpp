#include "loop/copy.hpp"

#include "kernels/moving/move.hpp"
#include "loop/allocation.hpp"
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

/// An operand of a copy to `ndim` axes, which are one or two, as one tile.
Plane as_plane(const Tensor& a, int ndim) {
  return {a.bytes(), ndim == 2 ? broadcast_stride(a.layout(), 0, 2) : 0,
          broadcast_stride(a.layout(), ndim - 1, ndim)};
}

/// Small copies that are one call of a loop need no planning.
bool try_copy_directly(const Tensor& to, const Tensor& from, int64_t count) {
  const int size = to.itemsize();
  const bool is_dense = to.is_contiguous();
  if (is_dense && count == from.size() && from.is_contiguous()) {
    kernels::cast_loop(from.dtype(), to.dtype())(to.bytes(), from.bytes(), count);
    return true;
  }
  if (to.dtype() != from.dtype()) return false;
  const auto copy_tile = kernels::move_kernels().copy_tile;
  if (is_dense && from.size() == 1) {
    copy_tile({to.bytes(), 0, size}, {from.bytes(), 0, 0}, 1, count, size);
    return true;
  }
  const int ndim = to.ndim();
  if (ndim > 2 || (ndim == 2 && count * size > stage_bytes)) return false;
  copy_tile(as_plane(to, ndim), as_plane(from, ndim), ndim == 2 ? to.shape()[0] : 1,
            to.shape().back(), size);
  return true;
}

}  // namespace

void copy_elements(const Tensor& to, const Tensor& from) {
  const int64_t count = to.size();
  if (count == 0) return;
  const int64_t element_work = to.itemsize() + from.itemsize();
  if (total_work(count, element_work) < min_parallel_work && try_copy_directly(to, from, count))
    return;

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
  return allocate(Empty::infer<Tensor>(shape, dtype, order));
}

Tensor empty_like(const Tensor& a, std::optional<DType> dtype, Order order) {
  return allocate(EmptyLike::infer(a, dtype, order));
}

Tensor astype(const Tensor& a, DType dtype, Order order) {
  Tensor result = allocate(AsType::infer(a, dtype, order));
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
