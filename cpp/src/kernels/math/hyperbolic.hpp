// The hyperbolic functions, from the pieces of exp, and their inverses, from those of log.
#pragma once

#include "kernels/math/exp.hpp"
#include "kernels/math/log.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET::math {

/// (exp(a) + sign * exp(-a)) / 2 by the addition theorem on a = n ln(2) + r, with no division.
template <int sign, class V>
STRIDEWISE_INLINE V mean_of_exponentials(V a) {
  const auto& terms = Coefficients<Lane<V>>::exp;
  const ExpArgument<V> reduced(a);
  const V rising = times_power_of_two(splat<V>(0.5), reduced.n.bits);
  const V falling = times_power_of_two(splat<V>(0.5 * sign), -reduced.n.bits);
  const auto [value, value_error] = exact_sum(rising, falling);
  const V slope = rising - falling;
  const V r = drop_tiny(reduced.low_plus(reduced.high));
  const V s = r * r;
  const V cosh_tail = s * horner<0, 2>(s, terms);
  const V sinh_tail = reduced.low_plus(r * s * horner<1, 2>(s, terms));
  const V tail = multiply_add(value, cosh_tail, multiply_add(slope, sinh_tail, value_error));
  return multiply_add(slope, reduced.high, value) + tail;
}

template <class V>
struct Sinh {
  static constexpr Lane<V> harmless = 0;
  STRIDEWISE_LIBM(sinh)
  static STRIDEWISE_INLINE Mask<V> is_rare(V x) { return beyond(x, exp_limit<V>); }
  static STRIDEWISE_INLINE V ordinary(V x) {
    return flip_sign(mean_of_exponentials<-1>(abs(x)), to_bits(x));
  }
};

template <class V>
struct Cosh {
  static constexpr Lane<V> harmless = 0;
  STRIDEWISE_LIBM(cosh)
  static STRIDEWISE_INLINE Mask<V> is_rare(V x) { return beyond(x, exp_limit<V>); }
  static STRIDEWISE_INLINE V ordinary(V x) { return mean_of_exponentials<1>(abs(x)); }
};

template <class V>
struct Tanh {
  static constexpr Lane<V> harmless = 0;
  STRIDEWISE_LIBM(tanh)
  static STRIDEWISE_INLINE Mask<V> is_rare(V x) { return is_nan(x); }

  static STRIDEWISE_INLINE V ordinary(V x) {
    constexpr Lane<V> saturation = pick<V>(10, 20);
    return flip_sign(of_magnitude(min(abs(x), splat<V>(saturation))), to_bits(x));
  }

  static STRIDEWISE_INLINE V of_magnitude(V a) {
#if defined(__AVX512F__)
    // A lookup among 32 floats is one instruction here, so short pieces beat exp and a division.
    if constexpr (is_float<V>) {
      const Bits<V> piece = to_bits(max(a, splat<V>(0x1p-4F))) >> 21;
      const V r = a - lookup(TanhTable::center, piece);
      V sum = lookup(TanhTable::series[5], piece);
#pragma GCC unroll 5
      for (int k = 4; k >= 0; --k) sum = multiply_add(sum, r, lookup(TanhTable::series[k], piece));
      return sum;
    }
#endif
    const V far = 1 - 2 / (Exp<V>::ordinary(a + a) + 1);
    return a < Lane<V>{0.625} ? odd_series(a, Coefficients<Lane<V>>::tanh) : far;
  }
};

/// Up to this, a square does not overflow, nor does its reciprocal underflow a rounding error.
template <class V>
inline constexpr Lane<V> square_limit = pick<V>(0x1p48F, 0x1p480);

template <class V>
struct Arcsinh {
  static constexpr Lane<V> harmless = 0;
  STRIDEWISE_LIBM(asinh)
  static STRIDEWISE_INLINE Mask<V> is_rare(V x) { return beyond(x, square_limit<V>); }

  /// ln(a + sqrt(a^2 + 1)). Near zero the rounding errors of the root and the sum are most of it.
  static STRIDEWISE_INLINE V ordinary(V x) {
    const V a = abs(x);
    const V kept = drop_tiny(a);
    const V s = kept * kept;
    const V root = math::sqrt(s + 1);
    const Sum<V> sum = exact_sum(root, a);
    const V shortfall = multiply_add(1 - root, 1 + root, s);
    const V twice = root + root;
    const V correction = multiply_add(twice, sum.low, shortfall) / (twice * sum.high);
    return flip_sign(corrected_log(sum.high, correction), to_bits(x));
  }
};

template <class V>
struct Arccosh {
  static constexpr Lane<V> harmless = 1;
  STRIDEWISE_LIBM(acosh)
  static STRIDEWISE_INLINE Mask<V> is_rare(V x) { return outside(x, 1, square_limit<V>); }

  /// ln(x + sqrt(x^2 - 1))
  static STRIDEWISE_INLINE V ordinary(V x) {
    const V gap = x - 1;
    const Sum<V> sum = exact_sum(x, math::sqrt(multiply_add(gap, gap, gap + gap)));
    return corrected_log(sum.high, sum.low / sum.high);
  }
};

template <class V>
struct Arctanh {
  static constexpr Lane<V> harmless = 0;
  STRIDEWISE_LIBM(atanh)
  static STRIDEWISE_INLINE Mask<V> is_rare(V x) { return beyond(x, 1 - Limits<V>::epsilon() / 2); }

  /// ln(1 + 2a / (1 - a)) / 2
  static STRIDEWISE_INLINE V ordinary(V x) {
    const V a = abs(x);
    return flip_sign(Log1p<V>::ordinary((a + a) / (1 - a)) * Lane<V>{0.5}, to_bits(x));
  }
};

/// The hyperbolic sine.
template <class V>
STRIDEWISE_INLINE V sinh(V x) {
  return evaluate<Sinh<V>>(x);
}

/// The hyperbolic cosine.
template <class V>
STRIDEWISE_INLINE V cosh(V x) {
  return evaluate<Cosh<V>>(x);
}

/// The hyperbolic tangent.
template <class V>
STRIDEWISE_INLINE V tanh(V x) {
  return evaluate<Tanh<V>>(x);
}

/// The inverse hyperbolic sine.
template <class V>
STRIDEWISE_INLINE V arcsinh(V x) {
  return evaluate<Arcsinh<V>>(x);
}

/// The inverse hyperbolic cosine.
template <class V>
STRIDEWISE_INLINE V arccosh(V x) {
  return evaluate<Arccosh<V>>(x);
}

/// The inverse hyperbolic tangent.
template <class V>
STRIDEWISE_INLINE V arctanh(V x) {
  return evaluate<Arctanh<V>>(x);
}

}  // namespace stridewise::kernels::STRIDEWISE_TARGET::math
