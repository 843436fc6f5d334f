#include "core/tensor.hpp"
#include "kernels/reducing/pooling.hpp"
#include "loop/parallel.hpp"
#include "ops/nn/primitives.hpp"
#include "stridewise/creation.hpp"
#include "stridewise/nn.hpp"
#include "stridewise/reductions.hpp"

namespace stridewise {
namespace {

using kernels::Window;

/// `count` windows over a side: number i runs from floor(i * length / count) up to
/// ceil((i + 1) * length / count).
class Windows {
 public:
  Windows(int64_t length, int64_t count)
      : length(length), count(count), bounds_(empty({count, 2}, DType::int64)) {
    const int64_t whole = length / count;
    const int64_t part = length % count;
    // Stepping keeps the products, which could overflow, out of it.
    for (int64_t i = 0, begin = 0, remainder = 0; i < count; ++i) {
      const bool carries = remainder >= count - part;
      remainder += carries ? part - count : part;
      data()[i] = {begin, whole + carries + (remainder > 0)};
      begin += whole + carries;
    }
  }

  Window* data() const { return reinterpret_cast<Window*>(bounds_.bytes()); }

  const int64_t length;
  const int64_t count;

 private:
  Tensor bounds_;
};

/// Both arrays are dense float32 or float64, with pixels of `channels` elements.
void average_windows(const Tensor& result, const Tensor& a, int sides, int64_t channels) {
  const auto windows_of = [&](int side) {
    const int axis = a.ndim() - side;
    return side > sides ? Windows(1, 1) : Windows(a.shape()[axis], result.shape()[axis]);
  };
  const Windows layers = windows_of(3);
  const Windows rows = windows_of(2);
  const Windows columns = windows_of(1);
  const int64_t row_bytes = columns.length * channels * a.itemsize();
  const int64_t layer_bytes = rows.length * row_bytes;
  const int64_t result_row_bytes = columns.count * channels * a.itemsize();
  const auto average = a.dtype() == DType::float32 ? kernels::pooling_kernels().average_float32
                                                   : kernels::pooling_kernels().average_float64;
  constexpr int64_t window_work = 128;
  const int64_t work = layers.data()->length * rows.data()->length * row_bytes + result_row_bytes +
                       columns.count * window_work;
  parallel_for(result.size() / (columns.count * channels), work, [&](int64_t begin, int64_t end) {
    const Tensor sums = empty({row_bytes}, DType::uint8);
    int64_t y = begin % rows.count;
    int64_t z = begin / rows.count % layers.count;
    const char* volume =
        a.bytes() + begin / rows.count / layers.count * layers.length * layer_bytes;
    for (int64_t i = begin; i < end; ++i) {
      const Window layer = layers.data()[z];
      const Window row = rows.data()[y];
      average({result.bytes() + i * result_row_bytes,
               volume + layer.begin * layer_bytes + row.begin * row_bytes, layer.length,
               layer_bytes, row.length, columns.length, channels, columns.data(), columns.count,
               sums.bytes()});
      if (++y < rows.count) continue;
      y = 0;
      if (++z < layers.count) continue;
      z = 0;
      volume += layers.length * layer_bytes;
    }
  });
}

Tensor adaptive_avg_pool(const Tensor& a, const Shape& size, int sides) {
  Tensor result = allocate(sides == 2 ? AdaptiveAvgPool<2>::infer(a, size)
                                      : AdaptiveAvgPool<3>::infer(a, size));
  if (result.size() == 0) return result;
  if (element_count(size) == 1) {
    Axes axes;
    for (int side = 1; side <= sides; ++side) axes.push_back(-side);
    assign(result, mean(a, axes, {.keepdims = true}));
  } else if (a.itemsize() == 2) {
    assign(result, adaptive_avg_pool(astype(a, DType::float32), size, sides));
  } else if (has_channels_last(a.layout(), a.itemsize(), sides)) {
    average_windows(result, a, sides, a.shape()[a.ndim() - sides - 1]);
  } else {
    average_windows(result, ascontiguousarray(a), sides, 1);
  }
  return result;
}

}  // namespace

Tensor adaptive_avg_pool2d(const Tensor& a, const Shape& size) {
  return adaptive_avg_pool(a, size, 2);
}

Tensor adaptive_avg_pool3d(const Tensor& a, const Shape& size) {
  return adaptive_avg_pool(a, size, 3);
}

}  // namespace stridewise
