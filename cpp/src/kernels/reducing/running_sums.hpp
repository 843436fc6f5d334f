// Adds floats as doubles, in an order that is the same at any vector width.
#pragma once

#include "kernels/vectors/vector.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {

using Doubles = Vector<double>;

/// The floats or doubles from position `i` on.
template <class T>
STRIDEWISE_INLINE Doubles read_doubles(const char* run, std::int64_t i) {
  const char* from = run + i * sizeof(T);
  if constexpr (std::is_same_v<T, double>) {
    return load<Doubles>(from);
  } else {
    // g++ 12 would convert each half of a vector on its own.
#if defined(__AVX512F__)
    return _mm512_maskz_cvtps_pd(0xff, load<__m256>(from));
#elif defined(__AVX2__)
    return _mm256_cvtps_pd(load<__m128>(from));
#else
    return __builtin_convertvector(load<Vector<float, lanes<double> > >(from), Doubles);
#endif
  }
}

/// `N` running sums, each of every `N`th element.
template <int N>
struct RunningSums {
  static constexpr int count = N / lanes<double>;
  Doubles vectors[count] = {};

  STRIDEWISE_INLINE void start_at(double start) {
#pragma GCC unroll 16
    for (int k = 0; k < count; ++k) vectors[k] = splat<Doubles>(start);
  }

  /// Adds `term(offset)`, the vector of terms that starts at that one of the `N`.
  template <class Term>
  STRIDEWISE_INLINE void add(const Term& term) {
#pragma GCC unroll 16
    for (int k = 0; k < count; ++k) vectors[k] += term(k * lanes<double>);
  }

  STRIDEWISE_INLINE RunningSums<N / 2> halved() const {
    RunningSums<N / 2> half;
#pragma GCC unroll 8
    for (int k = 0; k < count / 2; ++k) half.vectors[k] = vectors[k] + vectors[k + count / 2];
    return half;
  }

  STRIDEWISE_INLINE double at(int i) const { return vectors[i / lanes<double>][i % lanes<double>]; }

  STRIDEWISE_INLINE double total() const {
    if constexpr (N > 8) {
      return halved().total();
    } else {
      return (at(0) + at(1) + (at(2) + at(3))) + (at(4) + at(5) + (at(6) + at(7)));
    }
  }
};

}  // namespace stridewise::kernels::STRIDEWISE_TARGET
