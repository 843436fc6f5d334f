// What sorting asks of a vector of keys. Without vectors that compare and permute well, a
// "vector" is one key, and the same algorithms are branchless scalar code.
#pragma once

#include <cstdint>
#include <limits>

#include "kernels/vectors/split_bytes.hpp"
#include "kernels/vectors/vector.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {

#if defined(__aarch64__)
/// NEON holds only two 64-bit keys, and has no minimum of them.
template <class Key>
inline constexpr int key_lanes = sizeof(Key) == 4 ? lanes<Key> : 1;
#else
template <class Key>
inline constexpr int key_lanes = vector_bytes > 16 ? lanes<Key> : 1;
#endif

template <class Key>
using KeyVector = std::conditional_t<key_lanes<Key> == 1, Key, Vector<Key>>;

template <class Key>
inline constexpr Key last_key = std::numeric_limits<Key>::max();

template <class V>
STRIDEWISE_INLINE V lesser(V a, V b) {
  return a < b ? a : b;
}

template <class V>
STRIDEWISE_INLINE V greater(V a, V b) {
  return a < b ? b : a;
}

#if defined(__AVX2__)

/// For each set of 8 bits, the lanes whose bit is set and then the others, 4 bits a lane.
struct SplitOrders {
  std::uint32_t of[256];
};

inline constexpr SplitOrders split_orders = [] {
  SplitOrders orders{};
  for (unsigned bits = 0; bits < 256; ++bits) {
    int place = 0;
    for (unsigned side = 0; side < 2; ++side) {
      for (unsigned lane = 0; lane < 8; ++lane) {
        if ((bits >> lane & 1) != side) orders.of[bits] |= lane << 4 * place++;
      }
    }
  }
  return orders;
}();

#endif

// load_first(from, count): the first `count` keys, if that is positive, and then `last_key`.
// store_first(to, keys, count): its counterpart.
// store_split(left, right, keys, pivot, skipped): writes the keys up to `pivot` from `left` on and
//   the others so that they end at `right`, and returns the number of the former. The first
//   `skipped` lanes count as above the pivot. It may overwrite a vector's worth at either place.

#if defined(__AVX512F__)

STRIDEWISE_INLINE unsigned first_lanes(int count) {
  return _bzhi_u32(0xffff, count < 0 ? 0 : count > 16 ? 16 : count);
}

template <class Key>
STRIDEWISE_INLINE Vector<Key> load_first(const Key* from, int count) {
  const auto padding = __m512i(splat<Vector<Key>>(last_key<Key>));
  return Vector<Key>(sizeof(Key) == 4 ? _mm512_mask_loadu_epi32(padding, first_lanes(count), from)
                                      : _mm512_mask_loadu_epi64(padding, first_lanes(count), from));
}

template <class Key>
STRIDEWISE_INLINE void store_first(Key* to, Vector<Key> keys, int count) {
  if constexpr (sizeof(Key) == 4) {
    _mm512_mask_storeu_epi32(to, first_lanes(count), __m512i(keys));
  } else {
    _mm512_mask_storeu_epi64(to, first_lanes(count), __m512i(keys));
  }
}

template <class Key>
STRIDEWISE_INLINE std::int64_t store_split(Key* left, Key* right, Vector<Key> keys, Key pivot,
                                           int skipped) {
  const auto all = __m512i(keys);
  if constexpr (sizeof(Key) == 4) {
    // Compressing straight to memory is microcoded on some processors.
    const __mmask16 low = _mm512_cmple_epi32_mask(all, _mm512_set1_epi32(pivot)) & ~0U << skipped;
    const std::int64_t low_count = __builtin_popcountll(low);
    store(left, _mm512_maskz_compress_epi32(low, all));
    _mm512_mask_storeu_epi32(right - 16 + low_count, 0xffffU >> low_count,
                             _mm512_maskz_compress_epi32(_knot_mask16(low), all));
    return low_count;
  } else {
    const std::uint64_t low =
        _mm512_cmple_epi64_mask(all, _mm512_set1_epi64(pivot)) & ~0U << skipped;
    const auto order = Vector<std::uint64_t>(splat<Vector<std::uint32_t>>(split_orders.of[low])) >>
                       Vector<std::uint64_t>{0, 4, 8, 12, 16, 20, 24, 28};
    const __m512i split = _mm512_maskz_permutexvar_epi64(0xff, __m512i(order), all);
    store(left, split);
    store(right - 8, split);
    return __builtin_popcountll(low);
  }
}

#elif defined(__AVX2__)

// These treat an int64 key as two int32 lanes.

template <class Key>
STRIDEWISE_INLINE Vector<int> first_lanes(int count) {
  return Vector<int>{0, 1, 2, 3, 4, 5, 6, 7} < count * static_cast<int>(sizeof(Key) / 4);
}

template <class Key>
STRIDEWISE_INLINE Vector<Key> load_first(const Key* from, int count) {
  const auto mask = __m256i(first_lanes<Key>(count));
  return Vector<Key>(_mm256_maskload_epi32(reinterpret_cast<const int*>(from), mask)) |
         (Vector<Key>(~mask) & last_key<Key>);
}

template <class Key>
STRIDEWISE_INLINE void store_first(Key* to, Vector<Key> keys, int count) {
  _mm256_maskstore_epi32(reinterpret_cast<int*>(to), __m256i(first_lanes<Key>(count)),
                         __m256i(keys));
}

template <class Key>
STRIDEWISE_INLINE std::int64_t store_split(Key* left, Key* right, Vector<Key> keys, Key pivot,
                                           int skipped) {
  constexpr unsigned halves = sizeof(Key) / 4;
  const unsigned low = ~_mm256_movemask_ps(__m256(keys > pivot)) & 255U & ~0U << halves * skipped;
  const auto order = splat<Vector<unsigned>>(split_orders.of[low]) >>
                     Vector<unsigned>{0, 4, 8, 12, 16, 20, 24, 28};
  const __m256i split = _mm256_permutevar8x32_epi32(__m256i(keys), __m256i(order));
  store(left, split);
  store(right - lanes<Key>, split);
  return static_cast<unsigned>(__builtin_popcount(low)) / halves;
}

#else

template <class Key>
STRIDEWISE_INLINE Key load_first(const Key* from, int count) {
  return *(count > 0 ? from : &last_key<Key>);
}

template <class Key>
STRIDEWISE_INLINE void store_first(Key* to, Key key, int count) {
  if (count > 0) *to = key;
}

template <class Key>
STRIDEWISE_INLINE std::int64_t store_split(Key* left, Key* right, Key key, Key pivot, int) {
  *left = right[-1] = key;
  return key <= pivot;
}

#endif

#if defined(__aarch64__)

STRIDEWISE_INLINE Vector<std::int32_t> load_first(const std::int32_t* from, int count) {
  if (count >= 4) return load<Vector<std::int32_t>>(from);
  const auto key = [&](int i) { return load_first<std::int32_t>(from + i, count - i); };
  return Vector<std::int32_t>{key(0), key(1), key(2), last_key<std::int32_t>};
}

STRIDEWISE_INLINE void store_first(std::int32_t* to, Vector<std::int32_t> keys, int count) {
  if (count >= 4) return store(to, keys);
#pragma GCC unroll 3
  for (int i = 0; i < 3; ++i) store_first<std::int32_t>(to + i, keys[i], count - i);
}

STRIDEWISE_INLINE std::int64_t store_split(std::int32_t* left, std::int32_t* right,
                                           Vector<std::int32_t> keys, std::int32_t pivot,
                                           int skipped) {
  const unsigned low =
      vaddvq_u32(uint32x4_t(keys <= pivot) & uint32x4_t{1, 2, 4, 8}) & ~0U << skipped;
  const uint8x16_t split =
      vqtbl1q_u8(uint8x16_t(keys), load<uint8x16_t>(split_bytes<4, 4>.positions[low]));
  store(left, split);
  store(right - 4, split);
  return split_bytes<4, 4>.counts[low];
}

#endif

}  // namespace stridewise::kernels::STRIDEWISE_TARGET
