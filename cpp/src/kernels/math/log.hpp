// Logarithms: x = 2^k (1 + r) / reciprocal, with the reciprocal from a table of 16 and r exact.
#pragma once

#include "kernels/math/arithmetic.hpp"
#include "kernels/math/rare_lanes.hpp"
#include "kernels/math/tables.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET::math {

template <class V>
STRIDEWISE_INLINE Mask<V> not_positive_normal(V x) {
  return outside(x, Limits<V>::min(), Limits<V>::max());
}

/// log(x) = high + low + log(1 + r), where high and r are exact and |r| < 1/24.
template <class V>
struct LogArgument {
  V high;
  V low;
  V r;
};

/// Reduces a positive normal x. Just below 1, the table's entry cancels log(2) exactly.
template <Base base, class V>
STRIDEWISE_INLINE LogArgument<V> reduce_for_log(V x) {
  using Table = LogTable<Lane<V>, base>;
  const V k = exponent(x);
  const V m = mantissa(x);
  const Bits<V> row = to_bits(multiply_add(m, splat<V>(15), rounding_shift<V>));
  const V reciprocal = lookup<V>(log_reciprocals<Lane<V>>, row);
  V r;
  if constexpr (has_fma) {
    r = multiply_add(m, reciprocal, -1);
  } else {
    const Sum<V> parts = halves(m);
    r = (parts.high * reciprocal - 1) + parts.low * reciprocal;
  }
  return {multiply_add(k, Table::of_two[0], lookup<V>(Table::high, row)),
          multiply_add(k, Table::of_two[1], lookup<V>(Table::low, row)), r};
}

/// Adds up a logarithm, its smallest parts first.
template <Base base, class V>
STRIDEWISE_INLINE V finish_log(LogArgument<V> reduced) {
  using Table = LogTable<Lane<V>, base>;
  const auto [high, low, r] = reduced;
  const V series = polynomial(r, Table::series);
  if constexpr (base == Base::e) return high + (r + multiply_add(r * r, series, low));
  const V tail = multiply_add(r, multiply_add(r, series, Table::slope[1]), low);
  return high + multiply_add(r, Table::slope[0], tail);
}

/// ln(x) + correction, for a correction as small as x's rounding error.
template <class V>
STRIDEWISE_INLINE V corrected_log(V x, V correction) {
  LogArgument<V> reduced = reduce_for_log<Base::e>(x);
  reduced.low += correction;
  return finish_log<Base::e>(reduced);
}

/// The logarithms of zero and of negative numbers, with their flags.
template <class V>
STRIDEWISE_INLINE Partial<V> log_of_nonpositive(V x) {
  const Mask<V> zero = ~is_nonzero(x);
  const Mask<V> negative = has_sign(x) & ~zero & ~is_nan(x);
  // Division is slow, and one is enough to raise the flag.
  if (any<V>(zero)) pinned(1 / pinned(Lane<V>{0}));
  return {static_cast<Mask<V>>(zero | negative),
          select(zero, splat<V>(-Limits<V>::infinity()), invalid_in<V>(negative))};
}

template <class V, Base base>
struct Log {
  static constexpr Lane<V> harmless = 1;
  static STRIDEWISE_INLINE Mask<V> is_rare(V x) { return not_positive_normal(x); }
  static STRIDEWISE_INLINE Partial<V> shortcut(V x) { return log_of_nonpositive(x); }
  static STRIDEWISE_INLINE V ordinary(V x) { return finish_log<base>(reduce_for_log<base>(x)); }
};

template <class V>
struct NaturalLog : Log<V, Base::e> {
  STRIDEWISE_LIBM(log)
};

template <class V>
struct Log2 : Log<V, Base::two> {
  STRIDEWISE_LIBM(log2)
};

template <class V>
struct Log10 : Log<V, Base::ten> {
  STRIDEWISE_LIBM(log10)
};

template <class V>
struct Log1p {
  static constexpr Lane<V> harmless = 0;
  STRIDEWISE_LIBM(log1p)
  static STRIDEWISE_INLINE Mask<V> is_rare(V x) { return not_positive_normal(x + 1); }
  static STRIDEWISE_INLINE Partial<V> shortcut(V x) { return log_of_nonpositive(x + 1); }

  static STRIDEWISE_INLINE V ordinary(V x) {
    const V sum = x + 1;
    return flip_sign(abs(corrected_log(sum, (x - (sum - 1)) / sum)), to_bits(x));
  }
};

/// The natural logarithm.
template <class V>
STRIDEWISE_INLINE V log(V x) {
  return evaluate<NaturalLog<V>>(x);
}

/// The logarithm in base 2, exact for powers of 2.
template <class V>
STRIDEWISE_INLINE V log2(V x) {
  return evaluate<Log2<V>>(x);
}

/// The logarithm in base 10, exact for powers of 10.
template <class V>
STRIDEWISE_INLINE V log10(V x) {
  return evaluate<Log10<V>>(x);
}

/// ln(1 + x), accurate near zero.
template <class V>
STRIDEWISE_INLINE V log1p(V x) {
  return evaluate<Log1p<V>>(x);
}

}  // namespace stridewise::kernels::STRIDEWISE_TARGET::math
