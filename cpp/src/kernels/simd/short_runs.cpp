#include "kernels/elementwise/short_runs.hpp"

#include "kernels/functors/division.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {
namespace {

using std::int64_t;

template <class T, class Functor, class First, class Second>
STRIDEWISE_INLINE void run_dense(char* to, int64_t count, First first, Second second) {
  STRIDEWISE_INDEPENDENT
  for (int64_t i = 0; i < count; ++i) write<T>(to, i, Functor::apply(first(i), second(i)));
}

template <class T, class Functor>
void run_short(Run result, Run a, Run b, int64_t count) {
  const auto dense = [](Run run) { return [run](int64_t i) { return read<T>(run.data, i); }; };
  const auto number = [](Run run) {
    return [value = load<T>(run.data)](int64_t) { return value; };
  };
  constexpr int64_t size = sizeof(T);
  if (result.step == size && a.step == size) {
    if (b.step == size) return run_dense<T, Functor>(result.data, count, dense(a), dense(b));
    if (b.step == 0) return run_dense<T, Functor>(result.data, count, dense(a), number(b));
  } else if (result.step == size && a.step == 0 && b.step == size) {
    return run_dense<T, Functor>(result.data, count, number(a), dense(b));
  }
#pragma GCC unroll 4
  for (int64_t i = 0; i < count; ++i) {
    store(result.data + i * result.step,
          Functor::apply(load<T>(a.data + i * a.step), load<T>(b.data + i * b.step)));
  }
}

}  // namespace

const ShortRunKernels& short_run_kernels() {
  static constexpr ShortRunKernels table{
      {{run_short<float, Add>, run_short<float, Subtract>, run_short<float, Multiply>,
        run_short<float, Divide>},
       {run_short<double, Add>, run_short<double, Subtract>, run_short<double, Multiply>,
        run_short<double, Divide>}}};
  return table;
}

}  // namespace stridewise::kernels::STRIDEWISE_TARGET
