// sin, cos and tan: |x| = n pi/2 + r, and a polynomial in r that depends on the quadrant.
//
// One sine polynomial over a half period would be shorter, but it misses 1 at the peaks and can
// exceed it.
#pragma once

#include <numbers>

#include "kernels/math/arithmetic.hpp"
#include "kernels/math/coefficients.hpp"
#include "kernels/math/rare_lanes.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET::math {

/// x - n pi/2, with one rounding error of note however much cancels.
template <class V>
STRIDEWISE_INLINE V subtract_quadrants(V x, V n) {
  if constexpr (has_fma) {
    const auto& part = Coefficients<Lane<V>>::half_pi;
    return multiply_add(n, -part[2], multiply_add(n, -part[1], multiply_add(n, -part[0], x)));
  } else if constexpr (is_float<V>) {
    using Wide = Vector<double, lanes<float>>;
    const auto& part = Coefficients<double>::half_pi_unfused;
    const Wide count = __builtin_convertvector(n, Wide);
    const Wide head = __builtin_convertvector(x, Wide) - count * part[0];
    return __builtin_convertvector(head - count * (part[1] + part[2]), V);
  } else {
    const auto& part = Coefficients<double>::half_pi_unfused;
    const Sum<V> head = exact_sum(x - n * part[0] - n * part[1], n * -part[2]);
    return head.high + (head.low - n * part[3]);
  }
}

/// What the three functions share. Larger arguments need more digits of pi than we carry.
template <class V>
struct Periodic {
  static constexpr Lane<V> harmless = 0;
  static constexpr Lane<V> limit = has_fma ? pick<V>(0x1p17F, 0x1p40) : pick<V>(0x1p15F, 0x1p25);
  static STRIDEWISE_INLINE Mask<V> is_rare(V x) { return beyond(x, limit); }

  struct Reduced {
    Bits<V> quadrant;
    Mask<V> odd;
    V r;
  };

  static STRIDEWISE_INLINE Reduced reduce(V x) {
    const Rounded<V> n = nearest_integer(abs(x), 2 * std::numbers::inv_pi_v<Lane<V>>);
    return {n.bits, has_bit<0>(from_bits<V>(n.bits)), subtract_quadrants(abs(x), n.value)};
  }

  static STRIDEWISE_INLINE V cosine(V r) {
    const V s = square(r);
    return multiply_add(s, polynomial(s, Coefficients<Lane<V>>::cos), 1);
  }
};

template <class V>
struct Sin : Periodic<V> {
  STRIDEWISE_LIBM(sin)

  static STRIDEWISE_INLINE V ordinary(V x) {
    const auto [quadrant, odd, r] = Sin::reduce(x);
    return flip_sign(select(odd, Sin::cosine(r), odd_series(r, Coefficients<Lane<V>>::sin)),
                     to_bits(x) ^ (quadrant << (sign_bit<V> - 1)));
  }
};

template <class V>
struct Cos : Periodic<V> {
  STRIDEWISE_LIBM(cos)

  static STRIDEWISE_INLINE V ordinary(V x) {
    const auto [quadrant, odd, r] = Cos::reduce(x);
    // The sine of a subnormal lane would underflow, though its cosine does not.
    const V s = square(r);
    const V factor = opaque(select(odd, r, V{}));
    const V sine = multiply_add(factor, s * polynomial(s, Coefficients<Lane<V>>::sin), factor);
    return flip_sign(select(odd, sine, Cos::cosine(r)), (quadrant + 1) << (sign_bit<V> - 1));
  }
};

template <class V>
struct Tan : Periodic<V> {
  STRIDEWISE_LIBM(tan)

  static STRIDEWISE_INLINE V ordinary(V x) {
    const auto [quadrant, odd, r] = Tan::reduce(x);
    const V tangent = odd_series(r, Coefficients<Lane<V>>::tan);
    const V cotangent = -1 / opaque(select(odd, tangent, splat<V>(1)));
    return flip_sign(select(odd, cotangent, tangent), to_bits(x));
  }
};

/// The sine of an angle in radians.
template <class V>
STRIDEWISE_INLINE V sin(V x) {
  return evaluate<Sin<V>>(x);
}

/// The cosine of an angle in radians.
template <class V>
STRIDEWISE_INLINE V cos(V x) {
  return evaluate<Cos<V>>(x);
}

/// The tangent of an angle in radians.
template <class V>
STRIDEWISE_INLINE V tan(V x) {
  return evaluate<Tan<V>>(x);
}

}  // namespace stridewise::kernels::STRIDEWISE_TARGET::math
