// Turns bytes, of which any nonzero one is true, into bits.
#pragma once

#include "kernels/vectors/vector.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {

using std::int64_t;
using std::uint64_t;

inline constexpr uint64_t every_byte = 0x0101010101010101;
/// Byte `i` has bit `i`, or bit `7 - i`.
inline constexpr uint64_t rising_bits = 0x8040201008040201;
inline constexpr uint64_t falling_bits = 0x0102040810204080;

/// Turns each nonzero byte into 1.
STRIDEWISE_INLINE uint64_t as_truths(uint64_t word) {
  constexpr uint64_t low_bits = 0x7f * every_byte;
  return (((word & low_bits) + low_bits) | word) >> 7 & every_byte;
}

/// One bit for each of 8 bytes, set where the byte is not zero.
STRIDEWISE_INLINE uint64_t true_bits_of_8(const char* mask) {
  return as_truths(load<uint64_t>(mask)) * falling_bits >> 56;
}

STRIDEWISE_INLINE uint64_t true_bits_of_64(const char* mask) {
#if defined(__AVX512BW__)
  return _mm512_test_epi8_mask(load<__m512i>(mask), ~__m512i{});
#elif defined(__SSE2__)
  uint64_t zeros = 0;
#pragma GCC unroll 4
  for (int i = 0; i < 64; i += 16) {
    const __m128i equal = _mm_cmpeq_epi8(load<__m128i>(mask + i), _mm_setzero_si128());
    zeros |= static_cast<uint64_t>(_mm_movemask_epi8(equal)) << i;
  }
  return ~zeros;
#elif defined(__aarch64__)
  // Each true byte keeps one bit, and three rounds of pairwise sums join eight of them.
  const auto weights = uint8x16_t(splat<Vector<uint64_t> >(rising_bits));
  const auto weighted = [&](int at) {
    const auto bytes = load<uint8x16_t>(mask + at);
    return vtstq_u8(bytes, bytes) & weights;
  };
  const uint8x16_t fours =
      vpaddq_u8(vpaddq_u8(weighted(0), weighted(16)), vpaddq_u8(weighted(32), weighted(48)));
  return uint64x2_t(vpaddq_u8(fours, fours))[0];
#else
  uint64_t bits = 0;
  for (int i = 0; i < 64; i += 8) bits |= true_bits_of_8(mask + i) << i;
  return bits;
#endif
}

/// As above for up to 64 bytes, and reading no further than `count`.
STRIDEWISE_INLINE uint64_t true_bits(const char* mask, int64_t count) {
  if (count >= 64) return true_bits_of_64(mask);
  uint64_t bits = 0;
  int i = 0;
  for (; i + 8 <= count; i += 8) bits |= true_bits_of_8(mask + i) << i;
  for (; i < count; ++i) bits |= static_cast<uint64_t>(mask[i] != 0) << i;
  return bits;
}

}  // namespace stridewise::kernels::STRIDEWISE_TARGET
