// Bits, masks and table lookups: what the math routines need to know of an instruction set.
#pragma once

#include <limits>

#include "kernels/vectors/vector.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET::math {

template <class V>
inline constexpr bool is_float = sizeof(Lane<V>) == 4;

template <class V>
using Limits = std::numeric_limits<Lane<V>>;

template <class V>
inline constexpr int fraction_bits = Limits<V>::digits - 1;

template <class V>
inline constexpr int sign_bit = 8 * sizeof(Lane<V>) - 1;

/// The unsigned integer as wide as a lane, and the vector of those.
template <class V>
using Word = std::conditional_t<is_float<V>, std::uint32_t, std::uint64_t>;
template <class V>
using Bits = Vector<Word<V>>;

/// The constant that goes with the lanes' type.
template <class V>
constexpr Lane<V> pick(float for_float, double for_double) {
  return static_cast<Lane<V>>(is_float<V> ? for_float : for_double);
}

template <class V>
STRIDEWISE_INLINE Bits<V> to_bits(V x) {
  return __builtin_bit_cast(Bits<V>, x);
}

template <class V>
STRIDEWISE_INLINE V from_bits(Bits<V> bits) {
  return __builtin_bit_cast(V, bits);
}

template <class V>
STRIDEWISE_INLINE V abs(V x) {
  return from_bits<V>(to_bits(x) & (~Word<V>{} >> 1));
}

/// Negates the lanes of `x` in which `sign` has its top bit set.
template <class V>
STRIDEWISE_INLINE V flip_sign(V x, Bits<V> sign) {
  return from_bits<V>(to_bits(x) ^ (sign & (Word<V>{1} << sign_bit<V>)));
}

#if defined(__SSE2__)
#define STRIDEWISE_VECTOR_OPERAND "+v"
#elif defined(__aarch64__)
#define STRIDEWISE_VECTOR_OPERAND "+w"
#else
#define STRIDEWISE_VECTOR_OPERAND "+m"
#endif

/// Hides a value's origin. The compiler takes floating-point flags for unobservable, and would
/// otherwise be free to move arithmetic ahead of the selection that makes it safe.
template <class V>
STRIDEWISE_INLINE V opaque(V x) {
  asm("" : STRIDEWISE_VECTOR_OPERAND(x));
  return x;
}

/// As opaque, and also stays behind the branch that guards it, even if its result is unused.
template <class V>
STRIDEWISE_INLINE V pinned(V x) {
  asm volatile("" : STRIDEWISE_VECTOR_OPERAND(x));
  return x;
}

#undef STRIDEWISE_VECTOR_OPERAND

// A Mask is a set of lanes, combined with &, | and ~. Masks are made from bits, because ordered
// comparisons raise the invalid flag on NaN.

#if defined(__AVX512F__)

template <class V>
using Mask = std::conditional_t<is_float<V>, __mmask16, __mmask8>;

template <class V>
STRIDEWISE_INLINE Mask<V> unsigned_above(Bits<V> a, Bits<V> b) {
  const auto left = __builtin_bit_cast(__m512i, a);
  const auto right = __builtin_bit_cast(__m512i, b);
  if constexpr (is_float<V>) return _mm512_cmpgt_epu32_mask(left, right);
  return _mm512_cmpgt_epu64_mask(left, right);
}

/// The lanes that are not within [low, high], for 0 <= low <= high. NaN and -0.0 never are.
template <class V>
STRIDEWISE_INLINE Mask<V> outside(V x, Lane<V> low, Lane<V> high) {
  const Bits<V> start = to_bits(splat<V>(low));
  return unsigned_above<V>(to_bits(x) - start, to_bits(splat<V>(high)) - start);
}

/// The lanes that are NaN or greater than `limit` in magnitude.
template <class V>
STRIDEWISE_INLINE Mask<V> beyond(V x, Lane<V> limit) {
  return unsigned_above<V>(to_bits(abs(x)), to_bits(splat<V>(limit)));
}

/// The lanes in which one bit of the representation is set.
template <int bit, class V>
STRIDEWISE_INLINE Mask<V> has_bit(V x) {
  const auto bits = __builtin_bit_cast(__m512i, x);
  const auto wanted = __builtin_bit_cast(__m512i, Bits<V>{} + (Word<V>{1} << bit));
  if constexpr (is_float<V>) return _mm512_test_epi32_mask(bits, wanted);
  return _mm512_test_epi64_mask(bits, wanted);
}

template <class V>
STRIDEWISE_INLINE V select(Mask<V> mask, V chosen, V other) {
  if constexpr (is_float<V>) {
    return _mm512_mask_blend_ps(mask, other, chosen);
  } else {
    return _mm512_mask_blend_pd(mask, other, chosen);
  }
}

/// One bit for each lane, the first lane's lowest.
template <class V>
STRIDEWISE_INLINE unsigned members(Mask<V> mask) {
  return mask;
}

#else

// Only the top bit of each lane counts, so a subtraction serves as a comparison. SSE2 has no other
// for 64-bit integers.
template <class V>
using Mask = Bits<V>;

template <class V>
STRIDEWISE_INLINE Mask<V> outside(V x, Lane<V> low, Lane<V> high) {
  return (to_bits(x) - to_bits(splat<V>(low))) | (to_bits(splat<V>(high)) - to_bits(x));
}

template <class V>
STRIDEWISE_INLINE Mask<V> beyond(V x, Lane<V> limit) {
  return to_bits(splat<V>(limit)) - to_bits(abs(x));
}

template <int bit, class V>
STRIDEWISE_INLINE Mask<V> has_bit(V x) {
  return to_bits(x) << (sign_bit<V> - bit);
}

template <class V>
STRIDEWISE_INLINE V select(Mask<V> mask, V chosen, V other) {
  const auto signs = __builtin_bit_cast(Vector<std::make_signed_t<Word<V>>>, mask);
#if defined(__SSE2__) && !defined(__AVX2__)
  const auto whole = __builtin_bit_cast(Bits<V>, signs >> sign_bit<V>);
  return from_bits<V>((to_bits(chosen) & whole) | (to_bits(other) & ~whole));
#else
  return signs < 0 ? chosen : other;
#endif
}

template <class V>
STRIDEWISE_INLINE unsigned members(Mask<V> mask) {
#if defined(__AVX2__)
  if constexpr (is_float<V>) return _mm256_movemask_ps(__builtin_bit_cast(__m256, mask));
  return _mm256_movemask_pd(__builtin_bit_cast(__m256d, mask));
#elif defined(__SSE2__)
  if constexpr (is_float<V>) return _mm_movemask_ps(__builtin_bit_cast(__m128, mask));
  return _mm_movemask_pd(__builtin_bit_cast(__m128d, mask));
#else
  unsigned set = 0;
  for (int i = 0; i < lanes<Lane<V>>; ++i)
    set |= static_cast<unsigned>(mask[i] >> sign_bit<V>) << i;
  return set;
#endif
}

#endif

template <class V>
STRIDEWISE_INLINE bool any(Mask<V> mask) {
#if defined(__aarch64__)
  return vmaxvq_u32(__builtin_bit_cast(uint32x4_t, mask >> sign_bit<V>)) != 0;
#else
  return members<V>(mask) != 0;
#endif
}

template <class V>
STRIDEWISE_INLINE Mask<V> is_nan(V x) {
  return beyond(x, Limits<V>::infinity());
}

template <class V>
STRIDEWISE_INLINE Mask<V> is_finite(V x) {
  return ~beyond(x, Limits<V>::max());
}

template <class V>
STRIDEWISE_INLINE Mask<V> is_nonzero(V x) {
  return beyond(x, 0);
}

/// The lanes whose sign bit is set, -0.0 among them.
template <class V>
STRIDEWISE_INLINE Mask<V> has_sign(V x) {
  return has_bit<sign_bit<V>>(x);
}

template <class V, std::size_t... i>
STRIDEWISE_INLINE V lookup_each(const Lane<V>* table, Bits<V> row, std::index_sequence<i...>) {
  return V{table[row[i]]...};
}

/// table[row % 16] in each lane. Sixteen entries fit in registers, and need no gather.
template <class V>
STRIDEWISE_INLINE V lookup(const Lane<V> (&table)[16], Bits<V> row) {
#if defined(__AVX512F__)
  const auto index = __builtin_bit_cast(__m512i, row);
  if constexpr (is_float<V>) {
    return _mm512_maskz_permutexvar_ps(0xffff, index, load<V>(table));
  } else {
    return _mm512_permutex2var_pd(load<V>(table), index, load<V>(table + 8));
  }
#elif defined(__AVX2__)
  if constexpr (is_float<V>) {
    const auto index = __builtin_bit_cast(__m256i, row);
    return select<V>(row << (sign_bit<V> - 3), _mm256_permutevar8x32_ps(load<V>(table + 8), index),
                     _mm256_permutevar8x32_ps(load<V>(table), index));
  }
#elif defined(__aarch64__)
  if constexpr (is_float<V>) {
    const auto bytes = __builtin_bit_cast(uint8x16_t, (row & 15) * 0x04040404 + 0x03020100);
    const uint8x16x4_t entries = vld1q_u8_x4(reinterpret_cast<const std::uint8_t*>(table));
    return __builtin_bit_cast(V, vqtbl4q_u8(entries, bytes));
  }
#endif
  return lookup_each<V>(table, row & 15, std::make_index_sequence<lanes<Lane<V>>>{});
}

#if defined(__AVX512F__)
/// table[row % 32] in each lane.
STRIDEWISE_INLINE Vector<float> lookup(const float (&table)[32], Vector<std::uint32_t> row) {
  return _mm512_permutex2var_ps(load<Vector<float>>(table), __builtin_bit_cast(__m512i, row),
                                load<Vector<float>>(table + 16));
}
#endif

}  // namespace stridewise::kernels::STRIDEWISE_TARGET::math
