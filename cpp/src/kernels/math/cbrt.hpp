// The cube root: Newton's method on the reciprocal root, which needs no division.
#pragma once

#include "kernels/math/arithmetic.hpp"
#include "kernels/math/coefficients.hpp"
#include "kernels/math/rare_lanes.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET::math {

template <class V>
struct Cbrt {
  static constexpr Lane<V> harmless = 1;
  // One type wider, because glibc's cbrt is over 3 ULP off.
  static float libm(float x) { return static_cast<float>(__builtin_cbrt(x)); }
  static double libm(double x) { return static_cast<double>(__builtin_cbrtl(x)); }

  static STRIDEWISE_INLINE Mask<V> is_rare(V x) {
    return outside(abs(x), Limits<V>::min(), Limits<V>::max());
  }

  static STRIDEWISE_INLINE Partial<V> shortcut(V x) {
    return {static_cast<Mask<V>>(~is_nonzero(x)), x};
  }

  static STRIDEWISE_INLINE V ordinary(V x) {
    using Terms = Coefficients<Lane<V>>;
    constexpr Lane<V> third = Lane<V>{1} / 3;
    // |x| = 2^(3n) a with 1 <= a < 8
    const V k = exponent(abs(x));
    const Rounded<V> n = nearest_integer(k - 1, third);
    const V a = times_power_of_two(abs(x), -(n.bits + n.bits + n.bits));
    V inverse = polynomial(mantissa(x), Terms::inverse_cbrt) *
                polynomial(multiply_add(n.value, -3, k), Terms::inverse_cbrt_of_power);
    if constexpr (!is_float<V>) {
      const V error = multiply_add(inverse * inverse, -a * inverse, 1);
      inverse =
          multiply_add(inverse * error, multiply_add(error, splat<V>(2.0 / 9), third), inverse);
    }
    // The last step works on the root itself, and lands on it if it is representable.
    const V inverse_square = inverse * inverse;
    const V root = a * inverse_square;
    const V refined = multiply_add(residual(root * root, -root, a), inverse_square * third, root);
    return flip_sign(times_power_of_two(refined, n.bits), to_bits(x));
  }
};

/// The cube root, exact for perfect cubes.
template <class V>
STRIDEWISE_INLINE V cbrt(V x) {
  return evaluate<Cbrt<V>>(x);
}

}  // namespace stridewise::kernels::STRIDEWISE_TARGET::math
