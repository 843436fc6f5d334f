#include <cstring>

#include "core/tensor.hpp"
#include "kernels/moving/short_copy.hpp"
#include "loop/parallel.hpp"
#include "ops/nn/primitives.hpp"
#include "stridewise/creation.hpp"
#include "stridewise/nn.hpp"

namespace stridewise {
namespace {

/// One side of an image. The result covers its positions [begin, end), which may lie outside it.
struct Side {
  int64_t length;
  int64_t begin;
  int64_t end;

  int64_t reflect(int64_t position) const {
    if (position < 0) return -position;
    return position < length ? position : 2 * (length - 1) - position;
  }
};

/// Dense planes of pixels. A pixel is one element, or all channels where those come last.
struct Planes {
  char* to;
  const char* from;
  Side rows;
  Side columns;
  int64_t pixel_bytes;
};

/// Each row of the result is written once and in order, its middle as one run.
template <class Copy>
void pad_rows(const Planes& planes, int64_t begin, int64_t end, Copy copy_pixel) {
  const Side rows = planes.rows;
  const Side columns = planes.columns;
  const int64_t pixel = planes.pixel_bytes;
  const int64_t height = rows.end - rows.begin;
  const int64_t row_bytes = columns.length * pixel;
  const int64_t middle_begin = smaller(larger(columns.begin, 0), columns.end);
  const int64_t middle_end = larger(smaller(columns.end, columns.length), middle_begin);
  const int64_t middle_bytes = (middle_end - middle_begin) * pixel;
  const char* plane = planes.from + begin / height * rows.length * row_bytes;
  char* to = planes.to + begin * (columns.end - columns.begin) * pixel;
  for (int64_t done = begin, y = rows.begin + begin % height; done < end; ++done) {
    const char* row = plane + rows.reflect(y) * row_bytes;
    for (int64_t x = columns.begin; x < middle_begin; ++x, to += pixel) {
      copy_pixel(to, row - x * pixel);
    }
    if (middle_bytes > 0) std::memcpy(to, row + middle_begin * pixel, middle_bytes);
    to += middle_bytes;
    for (int64_t x = middle_end; x < columns.end; ++x, to += pixel) {
      copy_pixel(to, row + (2 * (columns.length - 1) - x) * pixel);
    }
    if (++y == rows.end) {
      y = rows.begin;
      plane += rows.length * row_bytes;
    }
  }
}

}  // namespace

Tensor reflection_pad2d(const Tensor& a, const Shape& padding) {
  Tensor result = allocate(ReflectionPad2d::infer(a, padding));
  if (result.size() == 0) return result;
  const bool channels_last = has_channels_last(a.layout(), a.itemsize(), 2);
  const Tensor source = channels_last ? a : ascontiguousarray(a);
  const int64_t height = a.shape()[a.ndim() - 2];
  const int64_t width = a.shape()[a.ndim() - 1];
  const int64_t pixel_bytes = a.itemsize() * (channels_last ? a.shape()[a.ndim() - 3] : 1);
  const Planes planes{result.bytes(),
                      source.bytes(),
                      {height, -padding[2], height + padding[3]},
                      {width, -padding[0], width + padding[1]},
                      pixel_bytes};
  const int64_t row_bytes = result.shape()[a.ndim() - 1] * pixel_bytes;
  constexpr int64_t row_work = 256;
  parallel_for(result.size() * a.itemsize() / row_bytes, row_work + 2 * row_bytes,
               [&](int64_t begin, int64_t end) {
                 kernels::baseline::with_copier(
                     pixel_bytes, [&](auto copy) { pad_rows(planes, begin, end, copy); });
               });
  return result;
}

}  // namespace stridewise
