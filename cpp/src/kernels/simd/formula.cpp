#include "kernels/formula.hpp"

#include "kernels/math/arithmetic.hpp"
#include "kernels/prefetch.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {
namespace {

/// Enough to outweigh the choice of a term, and to hide an instruction's latency.
constexpr int registers = 8;
static_assert(formula_block_bytes % (registers * vector_bytes) == 0);

template <class V, class Function>
STRIDEWISE_INLINE void for_each_register(V (&values)[registers], char* run, Function function) {
#pragma GCC unroll 8
  for (int i = 0; i < registers; ++i) function(values[i], run + i * vector_bytes);
}

template <class V>
STRIDEWISE_INLINE void apply_term(Term::Action action, V (&values)[registers], char* run) {
  const auto each = [&](auto function) { for_each_register(values, run, function); };
  constexpr int half = sizeof(values) / 2;
  switch (action) {
    case Term::none: return;
    case Term::load: return each([](V& x, char* at) { x = load<V>(at); });
    case Term::store: return each([](V& x, char* at) { store(at, x); });
    case Term::add: return each([](V& x, char* at) { x += load<V>(at); });
    case Term::subtract: return each([](V& x, char* at) { x -= load<V>(at); });
    case Term::subtract_from: return each([](V& x, char* at) { x = load<V>(at) - x; });
    case Term::multiply: return each([](V& x, char* at) { x *= load<V>(at); });
    case Term::divide: return each([](V& x, char* at) { x /= load<V>(at); });
    case Term::divide_into: return each([](V& x, char* at) { x = load<V>(at) / x; });
    case Term::square: return each([](V& x, char*) { x *= x; });
    case Term::sqrt: return each([](V& x, char*) { x = math::sqrt(x); });
    case Term::negative: return each([](V& x, char*) { x = -x; });
    case Term::prefetch_front: return prefetch(run, formula_bytes_ahead, half);
    case Term::prefetch_back: return prefetch(run, formula_bytes_ahead + half, half);
  }
}

template <class T>
[[gnu::flatten]] void run_formula(const Term* first, const Term* end, char* const* runs,
                                  std::int64_t bytes) {
  Vector<T> values[registers] = {};
  for (std::int64_t done = 0; done < bytes; done += sizeof(values)) {
    for (const Term* term = first; term != end; ++term) {
      apply_term(term->action, values, runs[term->operand] + done);
    }
  }
}

}  // namespace

const FormulaKernels& formula_kernels() {
  static constexpr FormulaKernels table{run_formula<float>, run_formula<double>};
  return table;
}

}  // namespace stridewise::kernels::STRIDEWISE_TARGET
