// exp, exp2 and expm1: x = n ln(2) + r, a polynomial in r, and n added to the exponent.
#pragma once

#include <numbers>

#include "kernels/math/arithmetic.hpp"
#include "kernels/math/coefficients.hpp"
#include "kernels/math/rare_lanes.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET::math {

/// Up to this magnitude, exp(x) and its power of two are normal numbers.
template <class V>
inline constexpr Lane<V> exp_limit = pick<V>(86.5F, 707.0);

/// Beyond this magnitude, exp(x) is zero or infinite.
template <class V>
inline constexpr Lane<V> exp_saturation = pick<V>(104.0F, 746.0);

/// x = n ln(2) + high + low, where high is exact and |high + low| <= ln(2) / 2.
template <class V>
struct ExpArgument {
  Rounded<V> n;
  V high;

  STRIDEWISE_INLINE explicit ExpArgument(V x)
      : n(nearest_integer(x, std::numbers::log2e_v<Lane<V>>)),
        high(multiply_add(n.value, -Coefficients<Lane<V>>::ln2[0], x)) {}

  /// low + addend
  [[nodiscard]] STRIDEWISE_INLINE V low_plus(V addend) const {
    return multiply_add(n.value, -Coefficients<Lane<V>>::ln2[1], addend);
  }
};

/// exp(high + low) - 1 - high, for a reduced argument.
template <class V>
STRIDEWISE_INLINE V exp_tail(V high, V low) {
  const V r = drop_tiny(high + low);
  return multiply_add(r * r, polynomial(r, Coefficients<Lane<V>>::exp), low);
}

/// The lanes below -limit give zero. Of those, -inf alone is exact and does not underflow.
template <class V>
STRIDEWISE_INLINE Partial<V> zero_below(V x, Lane<V> limit) {
  const Mask<V> vanishes = has_sign(x) & beyond(x, limit);
  return {vanishes, select<V>(is_finite(x), underflow_in<V>(vanishes & is_finite(x)), V{})};
}

template <class V>
struct Exp {
  static constexpr Lane<V> harmless = 0;
  STRIDEWISE_LIBM(exp)
  static STRIDEWISE_INLINE Mask<V> is_rare(V x) { return beyond(x, exp_limit<V>); }
  static STRIDEWISE_INLINE Partial<V> shortcut(V x) { return zero_below(x, exp_saturation<V>); }

  static STRIDEWISE_INLINE V ordinary(V x) {
    const ExpArgument<V> reduced(x);
    const V r = drop_tiny_unless_fused(reduced.low_plus(reduced.high));
    const V slope = multiply_add(polynomial(r, Coefficients<Lane<V>>::exp), r, 1);
    return times_power_of_two(multiply_add(slope, r, 1), reduced.n.bits);
  }
};

template <class V>
struct Exp2 {
  static constexpr Lane<V> harmless = 0;
  STRIDEWISE_LIBM(exp2)
  static STRIDEWISE_INLINE Mask<V> is_rare(V x) { return beyond(x, pick<V>(125, 1021)); }
  static STRIDEWISE_INLINE Partial<V> shortcut(V x) { return zero_below(x, pick<V>(150, 1075)); }

  static STRIDEWISE_INLINE V ordinary(V x) {
    const Rounded<V> n = nearest_integer(x, 1);
    const V r = drop_tiny_unless_fused(x - n.value);
    return times_power_of_two(multiply_add(polynomial(r, Coefficients<Lane<V>>::exp2), r, 1),
                              n.bits);
  }
};

template <class V>
struct Expm1 {
  static constexpr Lane<V> harmless = 0;
  STRIDEWISE_LIBM(expm1)
  static STRIDEWISE_INLINE Mask<V> is_rare(V x) { return beyond(x, exp_limit<V>); }
  static STRIDEWISE_INLINE Partial<V> shortcut(V x) { return {has_sign(x), splat<V>(-1)}; }

  static STRIDEWISE_INLINE V ordinary(V x) {
    // The result is -1 well above this, and a smaller power of two could underflow the tail.
    const ExpArgument<V> reduced(max(x, splat<V>(-40)));
    const V power = times_power_of_two(splat<V>(1), reduced.n.bits);
    const V head = multiply_add(power, reduced.high, power - 1);
    const V y = multiply_add(power, exp_tail(reduced.high, reduced.low_plus(V{})), head);
    return flip_sign(abs(y), to_bits(x));
  }
};

/// e^x.
template <class V>
STRIDEWISE_INLINE V exp(V x) {
  return evaluate<Exp<V>>(x);
}

/// 2^x, exact for integers.
template <class V>
STRIDEWISE_INLINE V exp2(V x) {
  return evaluate<Exp2<V>>(x);
}

/// e^x - 1, accurate near zero.
template <class V>
STRIDEWISE_INLINE V expm1(V x) {
  return evaluate<Expm1<V>>(x);
}

}  // namespace stridewise::kernels::STRIDEWISE_TARGET::math
