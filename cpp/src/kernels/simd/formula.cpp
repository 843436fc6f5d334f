#include "kernels/elementwise/formula.hpp"

#include "kernels/math/arithmetic.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {
namespace {

using std::int64_t;

/// Enough to outweigh the choice of a term, and to hide an instruction's latency.
constexpr int max_registers = 12;

/// Some blocks side by side in some rows. Offsets are in bytes.
struct Strip {
  int64_t first_row;
  int64_t end_row;
  int64_t begin;
  int64_t end;
};

/// `N` vectors of a row. The last lies at `last`, so that it may overlap the one before it and the
/// end of a row needs no mask.
template <class T, class V, int N>
STRIDEWISE_INLINE void apply_term(Term::Action action, V (&values)[N], char* run, int64_t last) {
  const auto each = [&](auto function) __attribute__((always_inline)) {
#pragma GCC unroll 12
    for (int i = 0; i < N; ++i) function(values[i], run + (i + 1 < N ? i * sizeof(V) : last));
  };
  const auto with = [&](auto function) __attribute__((always_inline)) {
    const V number = load<T>(run) - V{};
    each([&](V& x, char*) { x = function(x, number); });
  };
  switch (action) {
    case Term::load: return each([](V& x, char* at) { x = load<V>(at); });
    case Term::add: return each([](V& x, char* at) { x += load<V>(at); });
    case Term::subtract: return each([](V& x, char* at) { x -= load<V>(at); });
    case Term::subtract_from: return each([](V& x, char* at) { x = load<V>(at) - x; });
    case Term::multiply: return each([](V& x, char* at) { x *= load<V>(at); });
    case Term::divide: return each([](V& x, char* at) { x /= load<V>(at); });
    case Term::divide_into: return each([](V& x, char* at) { x = load<V>(at) / x; });
    case Term::load_number: return with([](V, V y) { return y; });
    case Term::add_number: return with([](V x, V y) { return x + y; });
    case Term::subtract_number: return with([](V x, V y) { return x - y; });
    case Term::subtract_from_number: return with([](V x, V y) { return y - x; });
    case Term::multiply_number: return with([](V x, V y) { return x * y; });
    case Term::divide_number: return with([](V x, V y) { return x / y; });
    case Term::divide_into_number: return with([](V x, V y) { return y / x; });
    case Term::square: return each([](V& x, char*) { x *= x; });
    case Term::sqrt:
      return each([](V& x, char*) {
        if constexpr (std::is_same_v<V, T>) {
          x = math::sqrt(splat<Vector<T>>(x))[0];
        } else {
          x = math::sqrt(x);
        }
      });
    case Term::negative: return each([](V& x, char*) { x = -x; });
    case Term::store: return each([](V& x, char* at) { store(at, x); });
    default: __builtin_unreachable();
  }
}

template <class T, class V, int N>
[[gnu::flatten, gnu::noinline]] void run_strip(const Term* first, const Term* end,
                                               const Plane* planes, const Strip& given) {
  constexpr int64_t block = N * sizeof(V);
  const Strip strip = given;
  const int64_t width = strip.end - strip.begin;
  const int64_t last = (width < block ? width : block) - static_cast<int64_t>(sizeof(V));
  V values[N] = {};
  for (int64_t row = strip.first_row; row < strip.end_row; ++row) {
    for (int64_t at = strip.begin; at < strip.end; at += block) {
      for (const Term* term = first; term != end; ++term) {
        const Plane& plane = planes[term->operand];
        char* const run = plane.data + row * plane.row_stride + (plane.column_stride ? at : 0);
        apply_term<T>(term->action, values, run, last);
      }
    }
  }
}

template <class T, int... N>
STRIDEWISE_INLINE void run_formula_with(const Term* first, const Term* end, const Plane* planes,
                                        int64_t rows, int64_t bytes,
                                        std::integer_sequence<int, N...>) {
  if (bytes < vector_bytes) return run_strip<T, T, 1>(first, end, planes, {0, rows, 0, bytes});
  using Run = void (*)(const Term*, const Term*, const Plane*, const Strip&);
  static constexpr Run by_width[] = {run_strip<T, Vector<T>, N + 1>...};
  const auto run = [&](int64_t row, int64_t end_row, int64_t from, int64_t to) {
    const int64_t vectors = (to - from + vector_bytes - 1) / vector_bytes;
    if (vectors == 0) return;
    by_width[(vectors < max_registers ? vectors : max_registers) - 1](first, end, planes,
                                                                      {row, end_row, from, to});
  };
  constexpr int64_t block = max_registers * vector_bytes;
  const int64_t rest = bytes % block;
  if (bytes <= block || rest == 0) return run(0, rows, 0, bytes);
  // An overlap must stay within one block, or an update in place would be made twice.
  const int64_t whole = bytes - rest - (rest < vector_bytes ? block : 0);
  const int64_t middle = rest < vector_bytes ? whole + block / 2 : whole;
  for (int64_t row = 0; row < rows; ++row) {
    run(row, row + 1, 0, whole);
    run(row, row + 1, whole, middle);
    run(row, row + 1, middle, bytes);
  }
}

template <class T>
void run_formula(const Term* first, const Term* end, const Plane* planes, int64_t rows,
                 int64_t bytes) {
  run_formula_with<T>(first, end, planes, rows, bytes,
                      std::make_integer_sequence<int, max_registers>{});
}

}  // namespace

const FormulaKernels& formula_kernels() {
  static constexpr FormulaKernels table{run_formula<float>, run_formula<double>};
  return table;
}

}  // namespace stridewise::kernels::STRIDEWISE_TARGET
