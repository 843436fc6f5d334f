#include "kernels/reducing/pooling.hpp"

#include "kernels/vectors/vector.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {
namespace {

using std::int64_t;

/// Dense runs of `bytes` each: `rows` in a row, and that `layers` times.
struct Runs {
  const char* first;
  int64_t bytes;
  int64_t rows;
  int64_t layers;
  int64_t layer_stride;
};

/// Adds up the runs in registers, `Count` values of type `V` at a time, and stores `finish` of each
/// sum. The last block overlaps the one before it, so there is no scalar tail.
template <class V, int Count, class Finish>
STRIDEWISE_INLINE void sum_blocks(char* to, const Runs& runs, Finish finish) {
  constexpr int64_t block = Count * sizeof(V);
  for (int64_t next = 0; next < runs.bytes; next += block) {
    const int64_t start = next + block <= runs.bytes ? next : runs.bytes - block;
    V sums[Count] = {};
    for (int64_t layer = 0; layer < runs.layers; ++layer) {
      const char* from = runs.first + layer * runs.layer_stride + start;
      for (int64_t row = 0; row < runs.rows; ++row, from += runs.bytes) {
#pragma GCC unroll 4
        for (int i = 0; i < Count; ++i) sums[i] += load<V>(from + i * sizeof(V));
      }
    }
#pragma GCC unroll 4
    for (int i = 0; i < Count; ++i) store(to + start + i * sizeof(V), finish(sums[i]));
  }
}

template <class T, class Finish>
STRIDEWISE_INLINE void sum_runs(char* to, const Runs runs, Finish finish) {
  if (runs.bytes >= 4 * vector_bytes) return sum_blocks<Vector<T>, 4>(to, runs, finish);
  if (runs.bytes >= vector_bytes) return sum_blocks<Vector<T>, 1>(to, runs, finish);
  if (runs.bytes >= 16) return sum_blocks<Vector<T, 16 / sizeof(T)>, 1>(to, runs, finish);
  sum_blocks<T, 1>(to, runs, finish);
}

/// Summing down the rows first uses whole vectors however narrow the windows are.
template <class T>
void average(const PooledRow& given) {
  const PooledRow row = given;
  const int64_t pixel = row.channels * int64_t{sizeof(T)};
  sum_runs<T>(row.sums, {row.from, row.width * pixel, row.rows, row.layers, row.layer_stride},
              [](auto sum) { return sum; });
  for (int64_t i = 0; i < row.window_count; ++i) {
    const Window window = row.windows[i];
    const auto count = static_cast<T>(row.layers * row.rows * window.length);
    const char* first = row.sums + window.begin * pixel;
    if (row.channels == 1) {
      T sum = load<T>(first);
      for (int64_t x = 1; x < window.length; ++x) sum += load<T>(first + x * sizeof(T));
      store(row.to + i * sizeof(T), sum / count);
    } else {
      sum_runs<T>(row.to + i * pixel, {first, pixel, window.length, 1, 0},
                  [count](auto sum) { return sum / count; });
    }
  }
}

}  // namespace

const PoolingKernels& pooling_kernels() {
  static constexpr PoolingKernels table{average<float>, average<double>};
  return table;
}

}  // namespace stridewise::kernels::STRIDEWISE_TARGET
