// pow(x, y) = exp(y ln(x)), with enough extra digits that a representable result comes out exact.
#pragma once

#include <numbers>

#include "kernels/math/exp.hpp"
#include "kernels/math/log.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET::math {

/// ln(x) to about 11 bits more than a lane holds, since exp magnifies the error by up to 2^10.
template <class V>
STRIDEWISE_INLINE Sum<V> precise_log(V x) {
  const auto [high, low, r] = reduce_for_log<Base::e>(x);
  const Sum<V> linear = exact_sum(high, r);
  const V half = r * Lane<V>{-0.5};
  const V quadratic = multiply_add(r, half, linear.high);
  const V errors = residual(r, half, linear.high - quadratic) + (linear.low + low);
  const V series = polynomial(r, Coefficients<Lane<V>>::precise_log);
  return exact_sum(quadratic, multiply_add(r * r * r, series, errors));
}

template <class V>
struct Pow {
  static float libm(float x, float y) { return __builtin_powf(x, y); }
  static double libm(double x, double y) { return __builtin_pow(x, y); }

  /// Exponents up to this can be tested for being integers by rounding_shift.
  static constexpr Lane<V> exponent_limit = pick<V>(0x1p22F, 0x1p51);

  /// Errs on the safe side: |y| (|exponent(x)| + 1) bounds the result's exponent. Adding the
  /// factors' bits multiplies them to within an eighth, and raises no flag.
  static STRIDEWISE_INLINE Mask<V> is_rare(V x, V y) {
    constexpr auto limit = static_cast<Lane<V>>(exp_limit<V> * std::numbers::log2e * 7 / 8);
    const Bits<V> product = to_bits(abs(y)) + to_bits(abs(exponent(x)) + 1) - to_bits(splat<V>(1));
    return not_positive_normal(x) | outside(from_bits<V>(product), 0, limit);
  }

  static STRIDEWISE_INLINE V ordinary(V x, V y) { return precise_exp(log_of_result(x, y)); }

  /// y ln(x)
  static STRIDEWISE_INLINE Sum<V> log_of_result(V x, V y) {
    const Sum<V> log = precise_log(x);
    y = drop_tiny(y, tiny<V> / 4);
    const V high = y * log.high;
    return {high, multiply_add(y, log.low, residual(y, log.high, -high))};
  }

  /// exp(t.high + t.low), where only the last addition makes an error of note.
  static STRIDEWISE_INLINE V precise_exp(Sum<V> t) {
    const ExpArgument<V> reduced(t.high);
    const Sum<V> head = exact_sum(splat<V>(1), reduced.high);
    const V low = reduced.low_plus(t.low);
    const V r = drop_tiny_unless_fused(reduced.high + low);
    const V series = polynomial(r, Coefficients<Lane<V>>::exp);
    const V tail = multiply_add(square(r), series, low + head.low);
    return times_power_of_two(head.high + tail, reduced.n.bits);
  }

  /// Takes negative and zero bases, NaN and results that vanish as vectors, and the rest to libm.
  static STRIDEWISE_INLINE V with_rare_lanes(V x, V y) {
    const Mask<V> moderate = ~beyond(y, exponent_limit);
    const Mask<V> rare = not_positive_normal(abs(x)) | ~moderate;
    const V power = opaque(select(moderate, y, V{}));
    const Rounded<V> nearest = nearest_integer(power, 1);
    const Mask<V> fractional = is_nonzero(power - nearest.value);
    const Mask<V> invalid = ~rare & has_sign(x) & fractional;

    const Sum<V> t = log_of_result(opaque(select<V>(rare | invalid, splat<V>(1), abs(x))), power);
    const Mask<V> extreme = beyond(t.high, exp_limit<V>);
    V result =
        precise_exp({opaque(select(extreme, V{}, t.high)), opaque(select(extreme, V{}, t.low))});

    const Partial<V> vanished = zero_below(t.high, exp_saturation<V>);
    const Mask<V> zero = ~is_nonzero(x) & moderate & is_nonzero(y) & ~has_sign(y);
    const Mask<V> missing = is_nan(x) & is_nonzero(y);
    result = select(zero, V{}, select(vanished.known, vanished.value, result));
    result =
        select(fractional, result, flip_sign(result, to_bits(x) & (nearest.bits << sign_bit<V>)));
    result = select(invalid, invalid_in<V>(invalid), result);
    result = select(missing, opaque(select(missing, x, V{})) + 1, result);
    return fill_rare_lanes<Pow, V>((rare | extreme) & ~(vanished.known | zero | missing), result, x,
                                   y);
  }
};

/// x^y, with C's special cases.
template <class V>
STRIDEWISE_INLINE V pow(V x, V y) {
  return evaluate<Pow<V>>(x, y);
}

}  // namespace stridewise::kernels::STRIDEWISE_TARGET::math
