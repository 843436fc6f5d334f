// arcsin, arccos, arctan and arctan2: a multiple of pi/4, plus an odd series within [-1/2, 1/2].
#pragma once

#include "kernels/math/arithmetic.hpp"
#include "kernels/math/coefficients.hpp"
#include "kernels/math/rare_lanes.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET::math {

/// octants * pi/4 + head + tail, for a tail much smaller than the head.
template <class V>
STRIDEWISE_INLINE V add_octants(V octants, V head, V tail) {
  const auto& part = Coefficients<Lane<V>>::quarter_pi;
  const Sum<V> sum = exact_sum(octants * part[0], head);
  return sum.high + (multiply_add(octants, part[1], tail) + sum.low);
}

/// What arcsin and arccos share: above 1/2, arccos(a) = 2 arcsin(sqrt((1 - a) / 2)).
template <class V>
struct InverseSine {
  static constexpr Lane<V> harmless = 0;
  static STRIDEWISE_INLINE Mask<V> is_rare(V x) { return beyond(x, 1); }
  static STRIDEWISE_INLINE Mask<V> is_steep(V x) { return beyond(x, 0.5); }

  static STRIDEWISE_INLINE Partial<V> shortcut(V x) {
    const Mask<V> invalid = is_rare(x) & ~is_nan(x);
    return {invalid, invalid_in<V>(invalid)};
  }

  /// octants * pi/4 plus arccos(|x|) in the steep lanes or arcsin(|x|) in the others, signed.
  static STRIDEWISE_INLINE V angle(V x, V octants, Bits<V> sign) {
    const V gap = 1 - abs(x);
    const V head = flip_sign(select(is_steep(x), math::sqrt(gap + gap), abs(x)), sign);
    const V s = select(is_steep(x), gap * Lane<V>{0.5}, square(x));
    const V tail = drop_tiny(head) * s * polynomial(s, Coefficients<Lane<V>>::arcsin);
    return add_octants(octants, head, tail);
  }
};

template <class V>
struct Arcsin : InverseSine<V> {
  STRIDEWISE_LIBM(asin)

  static STRIDEWISE_INLINE V ordinary(V x) {
    const V octants = select(Arcsin::is_steep(x), splat<V>(-2), V{});
    return flip_sign(abs(Arcsin::angle(x, octants, Bits<V>{})), to_bits(x));
  }
};

template <class V>
struct Arccos : InverseSine<V> {
  STRIDEWISE_LIBM(acos)

  static STRIDEWISE_INLINE V ordinary(V x) {
    const V octants =
        select(Arccos::is_steep(x), 2 - flip_sign(splat<V>(2), to_bits(x)), splat<V>(-2));
    return abs(Arccos::angle(x, octants, to_bits(x)));
  }
};

/// A point turned back by 0, 1 or 2 octants, whichever brings its slope within [-1/2, 1/2].
template <class V>
struct Turned {
  V octants;
  V slope;

  /// For x, y >= 0 whose quotient, one way or the other, is normal or zero.
  STRIDEWISE_INLINE Turned(V y, V x) {
    const auto flat = y <= x * Lane<V>{0.5};
    const auto steep = y > x + x;
    octants = flat ? V{} : opaque(steep ? splat<V>(2) : splat<V>(1));
    const V rise = flat ? y : opaque(steep ? -x : y - x);
    const V run = flat ? x : opaque(steep ? y : y + x);
    slope = opaque(rise) / opaque(run);
  }

  [[nodiscard]] STRIDEWISE_INLINE V angle() const {
    const V r = drop_tiny(slope);
    const V s = r * r;
    return add_octants(octants, slope, r * s * polynomial(s, Coefficients<Lane<V>>::arctan));
  }
};

template <class V>
struct Arctan {
  static constexpr Lane<V> harmless = 0;
  STRIDEWISE_LIBM(atan)
  static STRIDEWISE_INLINE Mask<V> is_rare(V x) { return is_nan(x); }

  static STRIDEWISE_INLINE V ordinary(V x) {
    const V height = min(abs(x), splat<V>(1 / tiny<V>));
    return flip_sign(Turned<V>(height, splat<V>(1)).angle(), to_bits(x));
  }
};

template <class V>
struct Arctan2 {
  static constexpr Lane<V> harmless = 1;
  static float libm(float y, float x) { return __builtin_atan2f(y, x); }
  static double libm(double y, double x) { return __builtin_atan2(y, x); }

  /// Between this and its reciprocal, the quotient of two magnitudes is normal.
  static constexpr Lane<V> least = pick<V>(0x1p-62F, 0x1p-510);

  static STRIDEWISE_INLINE Mask<V> is_rare(V y, V x) {
    return (outside(abs(y), least, 1 / least) & is_nonzero(y)) |
           (outside(abs(x), least, 1 / least) & is_nonzero(x));
  }

  static STRIDEWISE_INLINE V ordinary(V y, V x) {
    // The origin has the angle of a point beside it on the x axis.
    const V width = select<V>(is_nonzero(x) | is_nonzero(y), abs(x), splat<V>(1));
    Turned<V> point(abs(y), width);
    point.octants = select(has_sign(x), point.octants - 4, point.octants);
    return flip_sign(abs(point.angle()), to_bits(y));
  }
};

/// The inverse sine, in [-pi/2, pi/2].
template <class V>
STRIDEWISE_INLINE V arcsin(V x) {
  return evaluate<Arcsin<V>>(x);
}

/// The inverse cosine, in [0, pi].
template <class V>
STRIDEWISE_INLINE V arccos(V x) {
  return evaluate<Arccos<V>>(x);
}

/// The inverse tangent, in [-pi/2, pi/2].
template <class V>
STRIDEWISE_INLINE V arctan(V x) {
  return evaluate<Arctan<V>>(x);
}

/// The angle of the point (x, y), in [-pi, pi].
template <class V>
STRIDEWISE_INLINE V arctan2(V y, V x) {
  return evaluate<Arctan2<V>>(y, x);
}

}  // namespace stridewise::kernels::STRIDEWISE_TARGET::math
