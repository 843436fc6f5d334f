#include "kernels/elementwise/short_runs.hpp"

#include "kernels/functors/division.hpp"
#include "kernels/vectors/stepped.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {
namespace {

using std::int64_t;

/// Calls `body` with the quickest function that loads a vector of the run, from an element on.
template <class T, class Body>
STRIDEWISE_INLINE int64_t with_loader(Run run, const Body& body) {
  constexpr int64_t size = sizeof(T);
  const char* const data = run.data;
  if (run.step == size) return body([=](int64_t i) { return load<Vector<T>>(data + i * size); });
  if (run.step == 0) return body([all = splat<Vector<T>>(load<T>(data))](int64_t) { return all; });
  if (run.step == 2 * size)
    return body([=](int64_t i) { return load_alternate<T>(data + 2 * i * size); });
  if (run.step == -size) return body([=](int64_t i) { return load_backwards<T>(data - i * size); });
  return body([=](int64_t i) { return load_stepped<T>(data + i * run.step, run.step); });
}

/// Fills whole vectors of a dense result, and returns how many elements that are.
template <class T, class Functor>
STRIDEWISE_INLINE int64_t run_vectors(char* to, Run a, Run b, int64_t count) {
  return with_loader<T>(a, [&](auto first) __attribute__((always_inline)) {
    return with_loader<T>(b, [&](auto second) __attribute__((always_inline)) {
      int64_t i = 0;
      for (; i + lanes<T> <= count; i += lanes<T>) {
        store(to + i * sizeof(T), Functor::lanewise(first(i), second(i)));
      }
      return i;
    });
  });
}

template <class T, class Functor>
[[gnu::noinline]] void run_short(Run result, Run a, Run b, int64_t count) {
  const bool has_vectors = result.step == sizeof(T) && count >= lanes<T>;
  const int64_t done = has_vectors ? run_vectors<T, Functor>(result.data, a, b, count) : 0;
#pragma GCC unroll 4
  for (int64_t i = done; i < count; ++i) {
    store(result.data + i * result.step,
          Functor::apply(load<T>(a.data + i * a.step), load<T>(b.data + i * b.step)));
  }
}

/// A row's last vector overlaps the one before. It is computed first, as the result may lie on top
/// of an operand.
template <class T, class Functor, bool IsFirstDense, bool IsSecondDense>
void run_dense_rows(Plane result, Plane a, Plane b, int64_t rows, int64_t columns) {
  using V = Vector<T>;
  const int64_t last = columns * sizeof(T) - vector_bytes;
  for (int64_t row = 0; row < rows; ++row) {
    const char* const first = a.data + row * a.row_stride;
    const char* const second = b.data + row * b.row_stride;
    char* const to = result.data + row * result.row_stride;
    const V numbers[] = {splat<V>(load<T>(first)), splat<V>(load<T>(second))};
    const auto at = [&](int64_t byte) __attribute__((always_inline)) {
      return Functor::lanewise(IsFirstDense ? load<V>(first + byte) : numbers[0],
                               IsSecondDense ? load<V>(second + byte) : numbers[1]);
    };
    const V end = at(last);
    for (int64_t byte = 0; byte < last; byte += vector_bytes) store(to + byte, at(byte));
    store(to + last, end);
  }
}

template <class T, class Functor>
void run_plane(const Plane& result, const Plane& a, const Plane& b, int64_t rows, int64_t columns) {
  constexpr int64_t size = sizeof(T);
  const auto has_steps = [&](int64_t first, int64_t second) {
    return result.column_stride == size && columns >= lanes<T> && a.column_stride == first &&
           b.column_stride == second;
  };
  if (has_steps(size, size))
    return run_dense_rows<T, Functor, true, true>(result, a, b, rows, columns);
  if (has_steps(size, 0))
    return run_dense_rows<T, Functor, true, false>(result, a, b, rows, columns);
  if (has_steps(0, size))
    return run_dense_rows<T, Functor, false, true>(result, a, b, rows, columns);
  for (int64_t row = 0; row < rows; ++row) {
    const auto run = [row](const Plane& plane) {
      return Run{plane.data + row * plane.row_stride, plane.column_stride};
    };
    run_short<T, Functor>(run(result), run(a), run(b), columns);
  }
}

}  // namespace

const ShortRunKernels& short_run_kernels() {
  static constexpr ShortRunKernels table{
      {{run_short<float, Add>, run_short<float, Subtract>, run_short<float, Multiply>,
        run_short<float, Divide>},
       {run_short<double, Add>, run_short<double, Subtract>, run_short<double, Multiply>,
        run_short<double, Divide>}},
      {{run_plane<float, Add>, run_plane<float, Subtract>, run_plane<float, Multiply>,
        run_plane<float, Divide>},
       {run_plane<double, Add>, run_plane<double, Subtract>, run_plane<double, Multiply>,
        run_plane<double, Divide>}}};
  return table;
}

}  // namespace stridewise::kernels::STRIDEWISE_TARGET
