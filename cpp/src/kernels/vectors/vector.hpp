// Compiler vector types, as wide as the instruction set that this file is compiled for.
//
// Files under kernels/simd/ are compiled once per instruction set, with STRIDEWISE_TARGET naming a
// namespace of their own. All that they define lives in it, so that the linker never hands a wide
// copy of an inline function to the baseline.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#if defined(__AVX2__)
#include <immintrin.h>
#elif defined(__SSE2__)
#include <emmintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

#ifndef STRIDEWISE_TARGET
#define STRIDEWISE_TARGET baseline
#endif

#define STRIDEWISE_INLINE inline __attribute__((always_inline))

/// Stands before a loop whose operands are either the same memory or apart.
#ifdef __clang__
#define STRIDEWISE_INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define STRIDEWISE_INDEPENDENT _Pragma("GCC ivdep")
#endif

namespace stridewise::kernels::STRIDEWISE_TARGET {

#if defined(__AVX512F__)
inline constexpr int vector_bytes = 64;
#elif defined(__AVX2__)
inline constexpr int vector_bytes = 32;
#else
inline constexpr int vector_bytes = 16;
#endif

template <class T>
inline constexpr int lanes = vector_bytes / sizeof(T);

template <class T, int N>
struct VectorOf {
  using type [[gnu::vector_size(N * sizeof(T))]] = T;
};

template <class T, int N = lanes<T>>
using Vector = typename VectorOf<T, N>::type;

/// The element type of a vector.
template <class V>
using Lane = std::remove_cvref_t<decltype(std::declval<V>()[0])>;

/// Reads a scalar or a vector from memory of any alignment.
template <class T>
STRIDEWISE_INLINE T load(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof(T));
  return value;
}

/// Writes a scalar or a vector to memory of any alignment.
template <class T>
STRIDEWISE_INLINE void store(void* to, T value) {
  std::memcpy(to, &value, sizeof(T));
}

/// A vector with `value` in every lane. Subtracting zero keeps the sign of -0.0.
template <class V>
STRIDEWISE_INLINE V splat(Lane<V> value) {
  return value - V{};
}

/// Lanes picked by constant positions from `a` followed by `b`.
template <int... Positions, class V>
STRIDEWISE_INLINE V shuffle(V a, V b) {
#ifdef __clang__
  return __builtin_shufflevector(a, b, Positions...);
#else
  return __builtin_shuffle(a, b, decltype(a == b){Positions...});
#endif
}

}  // namespace stridewise::kernels::STRIDEWISE_TARGET
