#include "ops/lines.hpp"

#include <bit>

#include "core/tensor.hpp"
#include "loop/copy.hpp"
#include "loop/nest.hpp"
#include "loop/parallel.hpp"
#include "stridewise/creation.hpp"
#include "stridewise/error.hpp"
#include "stridewise/indexing.hpp"
#include "stridewise/views.hpp"

namespace stridewise {
namespace {

/// A loop may plan anew at each call, so it gets many lines; but they should stay in a core's
/// cache.
constexpr int64_t batch_bytes = 192 << 10;
constexpr int64_t min_batch_lines = 4;
/// Elements that lie a multiple of this apart compete for a few sets of the caches.
constexpr int64_t conflicting_stride = 1024;
/// A NaN that no arithmetic gives, in single or in double precision.
constexpr std::uint64_t unwritten = 0x7FF4D1B37FA5C2E9;

Tensor lines_of(const Tensor& whole, const Plane& first, int64_t count) {
  return borrow(first.data, {count, whole.shape().back()},
                {first.column_stride, whole.strides().back()}, whole.dtype(), true, nullptr,
                nullptr);
}

Plane plane_of(const Tensor& lines) {
  return {lines.bytes(), lines.strides()[0], lines.strides()[1]};
}

bool suits(const Tensor& lines, DType dtype) {
  return lines.dtype() == dtype && lines.strides()[1] % conflicting_stride != 0;
}

/// Its axes lie as those of `lines` do, so that a copy between the two moves whole runs.
Tensor buffer_like(const Tensor& lines, DType dtype) {
  if (magnitude(lines.strides()[1]) <= magnitude(lines.strides()[0]))
    return empty(lines.shape(), dtype);
  constexpr int64_t padding = 4;
  const int64_t count = lines.shape()[0];
  return transpose(
      empty({lines.shape()[1], count + padding}, dtype)(Slice{}, Slice{.stop = count}));
}

void map_batch(const LineLoop& loop, const Tensor& to, const Tensor& from) {
  const bool is_direct = suits(from, loop.from_dtype) && from.bytes() != to.bytes();
  const Tensor input = is_direct ? from : buffer_like(from, loop.from_dtype);
  if (!is_direct) copy_elements(input, from);
  const Tensor output = suits(to, loop.to_dtype) ? to : buffer_like(to, loop.to_dtype);
  const auto mark_bytes = static_cast<std::size_t>(smaller(output.itemsize(), sizeof(unwritten)));
  std::memcpy(output.bytes(), &unwritten, mark_bytes);
  loop.run(plane_of(output), plane_of(input), from.shape()[0]);
  if (std::memcmp(output.bytes(), &unwritten, mark_bytes) == 0)
    fail<MemoryError>({"not enough memory to transform lines of ", from.shape()[1], " elements"});
  if (output.bytes() != to.bytes()) copy_elements(to, output);
}

}  // namespace

void map_lines(const LineLoop& loop, const Tensor& to, const Tensor& from) {
  const auto without_last_axis = [](Layout layout) {
    layout.shape.pop_back();
    layout.strides.pop_back();
    return layout;
  };
  const Layout starts = without_last_axis(to.layout());
  LoopNest nest(starts.shape);
  nest.add(to.bytes(), starts);
  nest.add(from.bytes(), without_last_axis(from.layout()));
  nest.optimize();

  const int64_t line_bytes =
      larger(to.shape().back(), from.shape().back()) * itemsize(loop.to_dtype);
  const int64_t line_work = line_bytes * std::bit_width(static_cast<std::uint64_t>(line_bytes));
  const int64_t share = count_steps(nest.size(), threads_for(total_work(nest.size(), line_work)));
  const int64_t lines = smaller(larger(batch_bytes / line_bytes, min_batch_lines), share);
  const Tiling tiling{1, 1, smaller(lines, nest.axes[0].size)};
  parallel_for(count_tiles(nest, tiling), total_work(tiling.columns, line_work),
               [&](int64_t begin, int64_t end) {
                 for_each_tile(nest, tiling, begin, end, [&](const Tile& tile) {
                   map_batch(loop, lines_of(to, tile[0], tile.columns),
                             lines_of(from, tile[1], tile.columns));
                 });
               });
}

}  // namespace stridewise
