// What the loops of matrix products are made of: a block of sums in vector registers.
#pragma once

#include "kernels/vectors/vector.hpp"

#define STRIDEWISE_UNROLLED _Pragma("GCC unroll 8")

namespace stridewise::kernels::STRIDEWISE_TARGET {

using std::int64_t;

/// Tiles are as large as the registers allow: AVX-512 has 32 of them, and the others 16.
inline constexpr bool is_avx512 = vector_bytes == 64;
inline constexpr int cache_line = 64;

constexpr int64_t at_most(int64_t value, int64_t limit) { return value < limit ? value : limit; }

/// `a * b + sum`, rounded once where the instruction set can.
template <class V>
STRIDEWISE_INLINE V multiply_add(V a, V b, V sum) {
  [[maybe_unused]] constexpr bool is_float = std::is_same_v<Lane<V>, float>;
  [[maybe_unused]] constexpr bool is_double = std::is_same_v<Lane<V>, double>;
#if defined(__AVX512F__)
  if constexpr (is_float) return _mm512_fmadd_ps(a, b, sum);
  if constexpr (is_double) return _mm512_fmadd_pd(a, b, sum);
#elif defined(__FMA__) && defined(__AVX2__)
  if constexpr (is_float) return _mm256_fmadd_ps(a, b, sum);
  if constexpr (is_double) return _mm256_fmadd_pd(a, b, sum);
#elif defined(__aarch64__)
  if constexpr (is_float) return vfmaq_f32(sum, a, b);
  if constexpr (is_double) return vfmaq_f64(sum, a, b);
#endif
  return a * b + sum;
}

/// Loads and stores the first bytes of a vector, in whole words. The other lanes read as zero.
class Prefix {
 public:
#if defined(__AVX512F__)
  explicit Prefix(int64_t bytes) : mask_(static_cast<__mmask16>((1U << (bytes / 4)) - 1)) {}
  template <class V>
  STRIDEWISE_INLINE V read(const void* from) const {
    return reinterpret_cast<V>(_mm512_maskz_loadu_epi32(mask_, from));
  }
  template <class V>
  STRIDEWISE_INLINE void write(void* to, V value) const {
    _mm512_mask_storeu_epi32(to, mask_, reinterpret_cast<__m512i>(value));
  }

 private:
  __mmask16 mask_;
#elif defined(__AVX2__)
  explicit Prefix(int64_t bytes)
      : mask_(_mm256_cmpgt_epi32(_mm256_set1_epi32(static_cast<int>(bytes)),
                                 _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28))),
        bytes_(bytes) {}
  template <class V>
  STRIDEWISE_INLINE V read(const void* from) const {
    return reinterpret_cast<V>(_mm256_maskload_epi32(static_cast<const int*>(from), mask_));
  }
  /// In pieces, since a masked store takes some twenty cycles on AMD's processors.
  template <class V>
  STRIDEWISE_INLINE void write(void* to, V value) const {
    if (bytes_ == vector_bytes) return store(to, value);
    const auto words = reinterpret_cast<__m256i>(value);
    char* const start = static_cast<char*>(to);
    __m128i rest = _mm256_castsi256_si128(words);
    if (bytes_ & 16) {
      store(start, rest);
      rest = _mm256_extracti128_si256(words, 1);
    }
    if (bytes_ & 8) {
      store(start + (bytes_ & 16), rest[0]);
      rest = _mm_srli_si128(rest, 8);
    }
    if (sizeof(Lane<V>) == 4 && (bytes_ & 4)) store(start + (bytes_ & 24), _mm_cvtsi128_si32(rest));
  }

 private:
  __m256i mask_;
  int64_t bytes_;
#else
  explicit Prefix(int64_t bytes) : bytes_(bytes) {}
  template <class V>
  STRIDEWISE_INLINE V read(const void* from) const {
    if (bytes_ == vector_bytes) return load<V>(from);
    V value{load<Lane<V>>(from)};
    if constexpr (sizeof(Lane<V>) == 4) {
      if (bytes_ > 4) value[1] = load<Lane<V>>(static_cast<const char*>(from) + 4);
      if (bytes_ > 8) value[2] = load<Lane<V>>(static_cast<const char*>(from) + 8);
    }
    return value;
  }
  template <class V>
  STRIDEWISE_INLINE void write(void* to, V value) const {
    if (bytes_ == vector_bytes) return store(to, value);
    store(to, value[0]);
    if constexpr (sizeof(Lane<V>) == 4) {
      if (bytes_ > 4) store(static_cast<char*>(to) + 4, value[1]);
      if (bytes_ > 8) store(static_cast<char*>(to) + 8, value[2]);
    }
  }

 private:
  int64_t bytes_;
#endif
};

/// A block of `c` in registers.
template <class T, int Rows, int Vectors>
struct Tile {
  using V = Vector<T>;

  /// Adds the product of a column of `a` and a row of `b`.
  template <class Column>
  STRIDEWISE_INLINE void add(const Column& a, const V (&b)[Vectors]) {
    STRIDEWISE_UNROLLED for (int i = 0; i < Rows; ++i) {
      const V factor = splat<V>(load<T>(a(i)));
      STRIDEWISE_UNROLLED for (int j = 0; j < Vectors; ++j) {
        sums[i][j] = multiply_add(factor, b[j], sums[i][j]);
      }
    }
  }

  STRIDEWISE_INLINE void write(char* c, int64_t row_step, int64_t rows, Prefix last, bool adds,
                               bool subtracts) const {
    const auto onto = [&](V old, V sum) { return subtracts ? old - sum : old + sum; };
    STRIDEWISE_UNROLLED for (int i = 0; i < Rows; ++i, c += row_step) {
      if (i == rows) return;
      STRIDEWISE_UNROLLED for (int j = 0; j < Vectors - 1; ++j) {
        char* to = c + j * vector_bytes;
        store(to, adds ? onto(load<V>(to), sums[i][j]) : sums[i][j]);
      }
      char* to = c + (Vectors - 1) * vector_bytes;
      last.write(to, adds ? onto(last.read<V>(to), sums[i][Vectors - 1]) : sums[i][Vectors - 1]);
    }
  }

  V sums[Rows][Vectors] = {};
};

/// Calls `visitor.template operator()<N>(last)` for the `N <= Most` vectors that `bytes` fill.
template <int Most, class Visitor>
STRIDEWISE_INLINE void visit_width(int64_t bytes, const Visitor& visitor) {
  if constexpr (Most > 1) {
    if (bytes <= (Most - 1) * vector_bytes) return visit_width<Most - 1>(bytes, visitor);
  }
  visitor.template operator()<Most>(Prefix(bytes - (Most - 1) * vector_bytes));
}

template <class V>
STRIDEWISE_INLINE Lane<V> sum_lanes(V vector) {
  constexpr int half = sizeof(V) / sizeof(Lane<V>) / 2;
  if constexpr (half == 1) {
    return vector[0] + vector[1];
  } else {
    Vector<Lane<V>, half> halves[2];
    std::memcpy(halves, &vector, sizeof vector);
    return sum_lanes(halves[0] + halves[1]);
  }
}

/// Exchanges the real and the imaginary part of each complex number in a vector.
template <class V>
STRIDEWISE_INLINE V swap_parts(V z) {
  return [z]<int... I>(std::integer_sequence<int, I...>) {
    return shuffle<(I ^ 1)...>(z, z);
  }(std::make_integer_sequence<int, lanes<Lane<V>>>{});
}

template <class V>
STRIDEWISE_INLINE V negate_real_parts(V z) {
  return [z]<int... I>(std::integer_sequence<int, I...>) {
    return z * V{(I % 2 ? 1 : -1)...};
  }(std::make_integer_sequence<int, lanes<Lane<V>>>{});
}

}  // namespace stridewise::kernels::STRIDEWISE_TARGET
