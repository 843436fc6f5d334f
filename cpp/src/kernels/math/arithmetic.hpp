// Polynomials, exact sums and products, and the parts of a floating-point number.
#pragma once

#include "kernels/math/lanes.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET::math {

#if defined(__AVX2__) || defined(__aarch64__)
inline constexpr bool has_fma = true;
#else
inline constexpr bool has_fma = false;
#endif

/// a * b + c, rounded once where the processor can and twice where it cannot.
template <class V>
STRIDEWISE_INLINE V multiply_add(V a, V b, V c) {
#if defined(__AVX512F__)
  if constexpr (is_float<V>) {
    return _mm512_fmadd_ps(a, b, c);
  } else {
    return _mm512_fmadd_pd(a, b, c);
  }
#elif defined(__AVX2__)
  if constexpr (is_float<V>) {
    return _mm256_fmadd_ps(a, b, c);
  } else {
    return _mm256_fmadd_pd(a, b, c);
  }
#elif defined(__aarch64__)
  if constexpr (is_float<V>) {
    return vfmaq_f32(c, a, b);
  } else {
    return vfmaq_f64(c, a, b);
  }
#else
  return a * b + c;
#endif
}

template <class V>
STRIDEWISE_INLINE V multiply_add(V a, Lane<V> b, V c) {
  return multiply_add(a, splat<V>(b), c);
}

template <class V>
STRIDEWISE_INLINE V multiply_add(V a, V b, Lane<V> c) {
  return multiply_add(a, b, splat<V>(c));
}

template <class V>
STRIDEWISE_INLINE V sqrt(V x) {
#if defined(__AVX512F__)
  // GCC 12 warns of an uninitialized value inside the unmasked forms.
  if constexpr (is_float<V>) {
    return _mm512_maskz_sqrt_ps(0xffff, x);
  } else {
    return _mm512_maskz_sqrt_pd(0xff, x);
  }
#elif defined(__AVX2__)
  if constexpr (is_float<V>) {
    return _mm256_sqrt_ps(x);
  } else {
    return _mm256_sqrt_pd(x);
  }
#elif defined(__SSE2__)
  if constexpr (is_float<V>) {
    return _mm_sqrt_ps(x);
  } else {
    return _mm_sqrt_pd(x);
  }
#elif defined(__aarch64__)
  if constexpr (is_float<V>) {
    return vsqrtq_f32(x);
  } else {
    return vsqrtq_f64(x);
  }
#else
  for (int i = 0; i < lanes<Lane<V> >; ++i) x[i] = static_cast<Lane<V> >(__builtin_sqrt(x[i]));
  return x;
#endif
}

/// The lesser in each lane. Beside a NaN it is `b`, and the invalid flag may be raised.
template <class V>
STRIDEWISE_INLINE V min(V a, V b) {
  // A constant operand would turn GCC's one instruction into a comparison and a blend.
  b = opaque(b);
  return opaque(a < b ? a : b);
}

/// The greater in each lane, likewise.
template <class V>
STRIDEWISE_INLINE V max(V a, V b) {
  b = opaque(b);
  return opaque(a > b ? a : b);
}

/// Far too small to change 1, yet its cube does not underflow.
template <class V>
inline constexpr Lane<V> tiny = pick<V>(0x1p-32F, 0x1p-64);

/// Zeroes the lanes whose higher powers would raise a spurious underflow.
template <class V>
STRIDEWISE_INLINE V drop_tiny(V x, Lane<V> threshold = tiny<V>) {
  return opaque(abs(x) < threshold ? V{} : x);
}

/// As drop_tiny, for a value that only multiply_add will see: a fused product cannot underflow.
template <class V>
STRIDEWISE_INLINE V drop_tiny_unless_fused(V x) {
  if constexpr (has_fma) return x;
  return drop_tiny(x);
}

/// x * x without underflow, off by up to tiny^2.
template <class V>
STRIDEWISE_INLINE V square(V x) {
  if constexpr (has_fma) return multiply_add(x, x, tiny<V> * tiny<V>);
  x = drop_tiny(x);
  return x * x;
}

/// terms[first] + terms[first + step] * x + terms[first + 2 * step] * x^2 + ...
template <int first, int step, class V, int count>
STRIDEWISE_INLINE V horner(V x, const Lane<V> (&terms)[count]) {
  constexpr int last = first + (count - 1 - first) / step * step;
  V sum = splat<V>(terms[last]);
#pragma GCC unroll 16
  for (int k = last - step; k >= first; k -= step) sum = multiply_add(sum, x, terms[k]);
  return sum;
}

/// terms[0] + terms[1] * x + ... A long one runs as two chains, which halves its latency.
template <class V, int count>
STRIDEWISE_INLINE V polynomial(V x, const Lane<V> (&terms)[count]) {
  constexpr int longest_chain = 9;
  if constexpr (count <= longest_chain) {
    return horner<0, 1>(x, terms);
  } else {
    // The constant term comes last, so that only one rounding is of the result's size.
    const V s = has_fma ? square(x) : x * x;
    const V rest = multiply_add(horner<2, 2>(s, terms), x, horner<1, 2>(s, terms));
    return multiply_add(rest, x, terms[0]);
  }
}

/// x + x^3 P(x^2), the form of the odd functions near zero. It turns -0.0 into 0.0.
template <class V, int count>
STRIDEWISE_INLINE V odd_series(V x, const Lane<V> (&terms)[count]) {
  const V s = square(x);
  return multiply_add(x, s * polynomial(s, terms), x);
}

/// A number held as a sum, for more digits than one lane has.
template <class V>
struct Sum {
  V high;
  V low;
};

/// a + b and its rounding error, for |a| >= |b| or a == 0.
template <class V>
STRIDEWISE_INLINE Sum<V> exact_sum(V a, V b) {
  const V high = a + b;
  return {high, (a - high) + b};
}

/// The leading half of the digits and the rest, so that products of the parts are exact.
template <class V>
STRIDEWISE_INLINE Sum<V> halves(V x) {
  constexpr Word<V> unit = Word<V>{1} << (Limits<V>::digits + 1) / 2;
  const V high = from_bits<V>((to_bits(x) + unit / 2) & -unit);
  return {high, x - high};
}

/// a * b + c where the two nearly cancel, which takes the product's every digit.
template <class V>
STRIDEWISE_INLINE V residual(V a, V b, V c) {
  if constexpr (has_fma) return multiply_add(a, b, c);
  const Sum<V> x = halves(a);
  const Sum<V> y = halves(b);
  return (x.high * y.high + c) + x.high * y.low + x.low * y.high + x.low * y.low;
}

/// An integer in each lane, in two forms.
template <class V>
struct Rounded {
  V value;
  Bits<V> bits;  ///< Ends in the integer's two's complement. The top bits mean nothing.
};

/// Adding this pushes the fraction out of a number below 2^(digits - 2), rounding it.
template <class V>
inline constexpr Lane<V> rounding_shift = pick<V>(0x1.8p23F, 0x1.8p52);

/// The integer nearest to x * scale.
template <class V>
STRIDEWISE_INLINE Rounded<V> nearest_integer(V x, Lane<V> scale) {
  const V shifted = multiply_add(drop_tiny_unless_fused(x), splat<V>(scale), rounding_shift<V>);
  return {shifted - rounding_shift<V>, to_bits(shifted)};
}

/// x * 2^n, where both x and the result are normal.
template <class V>
STRIDEWISE_INLINE V times_power_of_two(V x, Bits<V> n) {
  return from_bits<V>(to_bits(x) + (n << fraction_bits<V>));
}

/// floor(log2(x)) for a positive normal x. Any other gives garbage, but no flag.
template <class V>
STRIDEWISE_INLINE V exponent(V x) {
#if defined(__AVX512F__)
  if constexpr (is_float<V>) {
    return _mm512_maskz_getexp_ps(0xffff, x);
  } else {
    return _mm512_maskz_getexp_pd(0xff, x);
  }
#else
  const Bits<V> shifted = (to_bits(x) >> fraction_bits<V>) | to_bits(splat<V>(rounding_shift<V>));
  return from_bits<V>(shifted) - (rounding_shift<V> + (Limits<V>::max_exponent - 1));
#endif
}

/// |x| scaled into [1, 2), for a normal x.
template <class V>
STRIDEWISE_INLINE V mantissa(V x) {
#if defined(__AVX512F__)
  if constexpr (is_float<V>) {
    return _mm512_maskz_getmant_ps(0xffff, x, _MM_MANT_NORM_1_2, _MM_MANT_SIGN_zero);
  } else {
    return _mm512_maskz_getmant_pd(0xff, x, _MM_MANT_NORM_1_2, _MM_MANT_SIGN_zero);
  }
#else
  constexpr Word<V> fraction = (Word<V>{1} << fraction_bits<V>)-1;
  return from_bits<V>((to_bits(x) & fraction) | to_bits(splat<V>(1)));
#endif
}

}  // namespace stridewise::kernels::STRIDEWISE_TARGET::math
