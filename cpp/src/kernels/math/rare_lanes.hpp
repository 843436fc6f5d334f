// How a routine keeps special values off its fast path.
//
// A routine is a struct of static members:
//   is_rare(x)    the lanes that `ordinary` cannot take
//   ordinary(x)   the fast path, which raises no flag but inexact
//   harmless      an argument that stands in for the rare ones there
//   libm(x)       the C library's function, which gives a rare lane its value and its flags
//   shortcut(x)   optional: those rare lanes that real data is full of, such as log(0), as a vector
// A routine whose result is not always NaN for a NaN argument has its own with_rare_lanes(x).
// Which of these a lane takes depends on its own value alone, and so does its result.
#pragma once

#include "core/float_flags.hpp"
#include "kernels/math/lanes.hpp"

/// Declares a routine's `libm`. Built-ins stand in for <cmath>, whose inline functions the builds
/// for different instruction sets would share.
#define STRIDEWISE_LIBM(name)                                   \
  static float libm(float x) { return __builtin_##name##f(x); } \
  static double libm(double x) { return __builtin_##name(x); }

namespace stridewise::kernels::STRIDEWISE_TARGET::math {

/// Results for some of the lanes.
template <class V>
struct Partial {
  Mask<V> known;
  V value;
};

/// `value` in the lanes of `mask` and 1 in the others: an operand that raises flags only there.
template <class V>
STRIDEWISE_INLINE V only_in(Mask<V> mask, Lane<V> value) {
  return opaque(select(mask, splat<V>(value), splat<V>(1)));
}

/// Zero in the lanes of `mask`, with the underflow flag if there are any.
template <class V>
STRIDEWISE_INLINE V underflow_in(Mask<V> mask) {
  const V factor = only_in<V>(mask, Limits<V>::min());
  return factor * factor;
}

/// NaN in the lanes of `mask`, with the invalid flag if there are any.
template <class V>
STRIDEWISE_INLINE V invalid_in(Mask<V> mask) {
  const V term = only_in<V>(mask, Limits<V>::infinity());
  return term - opaque(term);
}

/// MinGW's C library returns infinity or NaN without raising a flag. The poles are 0, 1 and -1.
template <class T, class... Ts>
STRIDEWISE_INLINE void raise_missing_flags(T result, T first, Ts... others) {
  if (__builtin_isnan(result) && !(__builtin_isnan(first) || ... || __builtin_isnan(others))) {
    raise_float_flags(FloatFlag::invalid);
  }
  if (__builtin_isinf(result) && !(__builtin_isinf(first) || ... || __builtin_isinf(others))) {
    const bool is_pole = first == 0 || first == 1 || first == -1;
    raise_float_flags(is_pole ? FloatFlag::divide_by_zero : FloatFlag::overflow);
  }
}

/// Replaces the chosen lanes of `result` with scalar(arguments...).
template <class V, class... Vs>
[[gnu::noinline]] V call_each(unsigned chosen, Lane<V> (*scalar)(Lane<Vs>...), V result,
                              Vs... arguments) {
  for (; chosen != 0; chosen &= chosen - 1) {
    const int i = __builtin_ctz(chosen);
    result[i] = scalar(arguments[i]...);
#ifdef __MINGW32__
    raise_missing_flags(Lane<V>(result[i]), arguments[i]...);
#endif
  }
  return result;
}

/// Fills in the rare lanes of `result`: by the routine's shortcut, or else by the C library.
template <class Routine, class V, class... Vs>
STRIDEWISE_INLINE V fill_rare_lanes(Mask<V> rare, V result, Vs... arguments) {
  if constexpr (requires { Routine::shortcut(arguments...); }) {
    const Partial<V> part = Routine::shortcut(arguments...);
    result = select<V>(rare & part.known, part.value, result);
    rare &= ~part.known;
  }
  if (!any<V>(rare)) return result;
  return call_each<V, Vs...>(members<V>(rare), Routine::libm, result, arguments...);
}

/// Runs a routine on a vector that may hold anything.
template <class Routine, class V, class... Vs>
[[gnu::noinline]] V evaluate_with_rare_lanes(Vs... arguments) {
  if constexpr (requires { Routine::with_rare_lanes(arguments...); }) {
    return Routine::with_rare_lanes(arguments...);
  } else {
    const Mask<V> rare = Routine::is_rare(arguments...);
    const V result =
        Routine::ordinary(opaque(select(rare, splat<V>(Routine::harmless), arguments))...);
    // NaN marks missing data, so it is common. Adding to it quiets a signaling one, as C does.
    const Mask<V> missing = (is_nan(arguments) | ...);
    const V nan = (V{} + ... + opaque(select(is_nan(arguments), arguments, V{})));
    return fill_rare_lanes<Routine, V>(rare & ~missing, select(missing, nan, result), arguments...);
  }
}

/// Runs a routine, with one test and no call unless a lane is rare.
template <class Routine, class V, class... Vs>
STRIDEWISE_INLINE V evaluate(V first, Vs... others) {
  if (any<V>(Routine::is_rare(first, others...))) [[unlikely]] {
    return evaluate_with_rare_lanes<Routine, V>(first, others...);
  }
  return Routine::ordinary(pinned(first), pinned(others)...);
}

}  // namespace stridewise::kernels::STRIDEWISE_TARGET::math
