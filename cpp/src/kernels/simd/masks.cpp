#include "kernels/moving/masks.hpp"

#include "core/dispatch_dtype.hpp"
#include "kernels/vectors/prefetch.hpp"
#include "kernels/vectors/split_bytes.hpp"
#include "kernels/vectors/truth_bits.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {
namespace {

constexpr uint64_t all_true = ~uint64_t{0};
/// With fewer true elements of 64, finding them one by one beats moving whole vectors.
[[maybe_unused]] constexpr int min_vector_count = vector_bytes == 64 ? 6 : 24;
[[maybe_unused]] constexpr int bytes_ahead = 1024;

int64_t count_true(const char* mask, int64_t count) {
  int64_t total = 0;
  for (int64_t i = 0; i < count; i += 64) {
    total += __builtin_popcountll(true_bits(mask + i, count - i));
  }
  return total;
}

/// Works on 64 elements at a time, so a random mask costs one mispredicted branch per 64, and a
/// sparse one is skipped at that pace.
int64_t mask_offsets(int64_t* offsets, const char* mask, int64_t count, int64_t first,
                     int64_t step) {
  int64_t* next = offsets;
  for (int64_t i = 0; i < count; i += 64) {
    uint64_t bits = true_bits(mask + i, count - i);
    const int64_t start = first + i * step;
#ifdef __AVX512F__
    if (__builtin_popcountll(bits) >= min_vector_count) {
      auto run = __m512i{0, 1, 2, 3, 4, 5, 6, 7} * step + start;
#pragma GCC unroll 8
      for (int group = 0; group < 8; ++group, bits >>= 8, run += 8 * step) {
        store(next, _mm512_maskz_compress_epi64(static_cast<__mmask8>(bits), run));
        next += __builtin_popcountll(bits & 0xff);
      }
      continue;
    }
#elif defined(__aarch64__)
    if (__builtin_popcountll(bits) >= min_vector_count && step == static_cast<std::int32_t>(step)) {
      const int32x4_t steps = vdupq_n_s32(static_cast<std::int32_t>(step));
      for (int64x2_t run = vdupq_n_s64(start); bits; bits >>= 8, run += 8 * step) {
        const uint16x8_t places =
            vmovl_u8(load<uint8x8_t>(split_bytes<8, 1>.positions[bits & 0xff]));
        const auto low = int32x4_t(vmovl_u16(vget_low_u16(places)));
        const auto high = int32x4_t(vmovl_high_u16(places));
        store(next, vmlal_s32(run, vget_low_s32(low), vget_low_s32(steps)));
        store(next + 2, vmlal_high_s32(run, low, steps));
        store(next + 4, vmlal_s32(run, vget_low_s32(high), vget_low_s32(steps)));
        store(next + 6, vmlal_high_s32(run, high, steps));
        next += split_bytes<8, 1>.counts[bits & 0xff];
      }
    }
#endif
    for (; bits; bits &= bits - 1) *next++ = start + __builtin_ctzll(bits) * step;
  }
  return next - offsets;
}

/// Stores `value` to those of 64 elements whose bit is set.
template <class T>
STRIDEWISE_INLINE void fill_bits(char* to, uint64_t bits, T value) {
#ifdef __AVX512BW__
  if constexpr (sizeof(T) <= 8) {
    const auto values = __m512i(splat<Vector<T>>(value));
    for (; bits; bits = bits >> (lanes<T> - 1) >> 1, to += vector_bytes) {
      prefetch<Prefetch::to_write>(to, bytes_ahead);
      if constexpr (sizeof(T) == 1) _mm512_mask_storeu_epi8(to, bits, values);
      if constexpr (sizeof(T) == 2) _mm512_mask_storeu_epi16(to, __mmask32(bits), values);
      if constexpr (sizeof(T) == 4) _mm512_mask_storeu_epi32(to, __mmask16(bits), values);
      if constexpr (sizeof(T) == 8) _mm512_mask_storeu_epi64(to, __mmask8(bits), values);
    }
  }
#endif
  if (bits == all_true) {
    for (int i = 0; i < 64; ++i) store(to + i * sizeof(T), value);
  } else {
    for (; bits; bits &= bits - 1) store(to + __builtin_ctzll(bits) * sizeof(T), value);
  }
}

void fill_masked(char* to, const char* mask, int64_t count, const char* element, int itemsize) {
  visit_itemsize(itemsize, [&]<class T>() {
    const T value = load<T>(element);
    for (int64_t i = 0; i < count; i += 64) {
      fill_bits(to + i * sizeof(T), true_bits(mask + i, count - i), value);
    }
  });
}

#ifdef __AVX512BW__
/// Elements under 4 bytes travel in 32-bit lanes, the narrowest that every such CPU can compress.
template <class T>
constexpr int moved_lanes = sizeof(T) == 8 ? 8 : 16;

template <class T>
STRIDEWISE_INLINE __m512i load_lanes(const char* from, __mmask16 lanes) {
  if constexpr (sizeof(T) == 1)
    return _mm512_maskz_cvtepu8_epi32(lanes, _mm_maskz_loadu_epi8(lanes, from));
  if constexpr (sizeof(T) == 2)
    return _mm512_maskz_cvtepu16_epi32(lanes, _mm256_maskz_loadu_epi16(lanes, from));
  if constexpr (sizeof(T) == 4) return _mm512_maskz_loadu_epi32(lanes, from);
  if constexpr (sizeof(T) == 8) return _mm512_maskz_loadu_epi64(__mmask8(lanes), from);
}

template <class T>
STRIDEWISE_INLINE void store_lanes(char* to, __mmask16 lanes, __m512i values) {
  if constexpr (sizeof(T) == 1) _mm512_mask_cvtepi32_storeu_epi8(to, lanes, values);
  if constexpr (sizeof(T) == 2) _mm512_mask_cvtepi32_storeu_epi16(to, lanes, values);
  if constexpr (sizeof(T) == 4) _mm512_mask_storeu_epi32(to, lanes, values);
  if constexpr (sizeof(T) == 8) _mm512_mask_storeu_epi64(to, __mmask8(lanes), values);
}

template <class T, MaskMove Move>
STRIDEWISE_INLINE void move_vectors(char* spread, char* packed, uint64_t bits) {
  constexpr int width = moved_lanes<T>;
  for (int first = 0; first < 64; first += width, bits >>= width) {
    const auto chosen = __mmask16(bits & ((1U << width) - 1));
    const int count = __builtin_popcount(chosen);
    const auto leading = __mmask16((1U << count) - 1);
    char* const place = spread + first * sizeof(T);
    prefetch(place, bytes_ahead);
    prefetch(packed, bytes_ahead);
    if constexpr (Move == MaskMove::compress) {
      const __m512i values = load_lanes<T>(place, chosen);
      store_lanes<T>(packed, leading,
                     width == 8 ? _mm512_maskz_compress_epi64(__mmask8(chosen), values)
                                : _mm512_maskz_compress_epi32(chosen, values));
    } else {
      const __m512i values = load_lanes<T>(packed, leading);
      store_lanes<T>(place, chosen,
                     width == 8 ? _mm512_maskz_expand_epi64(__mmask8(chosen), values)
                                : _mm512_maskz_expand_epi32(chosen, values));
    }
    packed += count * sizeof(T);
  }
}
#elif defined(__aarch64__)
/// Compresses whole vectors, and leaves the last few bits. While a vector's worth of set bits is
/// left, neither a load nor a store can reach past its run. NEON has no masked store to expand
/// with.
template <class T>
STRIDEWISE_INLINE void compress_vectors(char*& spread, char*& packed, uint64_t& bits) {
  constexpr int width = sizeof(T) == 4 ? 4 : 8;
  constexpr const auto& table = split_bytes<width, sizeof(T)>;
  const int found = __builtin_popcountll(bits);
  if (found < min_vector_count) return;
  for (const char* last = packed + (found - width) * sizeof(T); packed <= last; bits >>= width) {
    const unsigned chosen = bits & ((1U << width) - 1);
    if constexpr (sizeof(T) == 1) {
      store(packed, vtbl1_u8(load<uint8x8_t>(spread), vld1_u8(table.positions[chosen])));
    } else {
      store(packed, vqtbl1q_u8(load<uint8x16_t>(spread), vld1q_u8(table.positions[chosen])));
    }
    spread += width * sizeof(T);
    packed += table.counts[chosen] * sizeof(T);
  }
}
#endif

/// Moves those of 64 elements whose bit is set.
template <class T, MaskMove Move>
STRIDEWISE_INLINE void move_bits(char* spread, char* packed, uint64_t bits) {
  const auto move = [&]<class Item>(int64_t place, int64_t next) {
    if constexpr (Move == MaskMove::compress) store(packed + next, load<Item>(spread + place));
    if constexpr (Move == MaskMove::expand) store(spread + place, load<Item>(packed + next));
  };
  if (bits == all_true) {
    for (unsigned at = 0; at < 64 * sizeof(T); at += vector_bytes) {
      move.template operator()<Vector<char>>(at, at);
    }
    return;
  }
#ifdef __AVX512BW__
  if constexpr (sizeof(T) <= 8) {
    if (__builtin_popcountll(bits) >= min_vector_count)
      return move_vectors<T, Move>(spread, packed, bits);
  }
#elif defined(__aarch64__)
  if constexpr (sizeof(T) <= 4 && Move == MaskMove::compress)
    compress_vectors<T>(spread, packed, bits);
#endif
  for (int64_t next = 0; bits; bits &= bits - 1, next += sizeof(T)) {
    move.template operator()<T>(__builtin_ctzll(bits) * sizeof(T), next);
  }
}

template <class T, MaskMove Move>
int64_t move_run(char* spread, const char* mask, int64_t count, char* packed, int64_t room) {
  int64_t done = 0;
  for (int64_t i = 0; i < count; i += 64) {
    const uint64_t bits = true_bits(mask + i, count - i);
    if (!bits) continue;
    const int found = __builtin_popcountll(bits);
    if (found > room - done) break;
    move_bits<T, Move>(spread + i * sizeof(T), packed + done * sizeof(T), bits);
    done += found;
  }
  return done;
}

MaskMoveLoop find_move(MaskMove move, int itemsize) {
  return visit_itemsize(itemsize, [&]<class T>() -> MaskMoveLoop {
    return move == MaskMove::compress ? move_run<T, MaskMove::compress>
                                      : move_run<T, MaskMove::expand>;
  });
}

}  // namespace

const MaskKernels& mask_kernels() {
  static constexpr MaskKernels table{count_true, mask_offsets, fill_masked, find_move};
  return table;
}

}  // namespace stridewise::kernels::STRIDEWISE_TARGET
