// Comparisons, and choices between values. Complex numbers order by real, then imaginary part.
#pragma once

#include "kernels/functors/functor.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {

/// `Relation::holds(a, b)` compares real numbers of one type.
template <class Relation>
struct Comparison : VectorizesReals {
  template <class T>
  STRIDEWISE_INLINE static bool apply(T a, T b) {
    if constexpr (ComplexNumber<T> && Relation::holds(0, 1) == Relation::holds(1, 0)) {
      return Relation::template holds<bool>((a.re == b.re) & (a.im == b.im), true);
    } else if constexpr (ComplexNumber<T>) {
      // Without a branch, which the data would mispredict.
      const bool is_tied = a.re == b.re;
      const bool is_ordered = !__builtin_isunordered(a.im, b.im);
      return (is_tied & Relation::holds(a.im, b.im)) |
             (!is_tied & is_ordered & Relation::holds(a.re, b.re));
    } else {
      return Relation::holds(a, b);
    }
  }

  /// Exact, where a cast to float64 would not be.
  template <class A, class B>
  STRIDEWISE_INLINE static bool mixed(A a, B b) {
    constexpr bool first_is_signed = std::is_signed_v<A>;
    const bool is_negative = (first_is_signed ? std::int64_t(a) : std::int64_t(b)) < 0;
    return is_negative ? Relation::holds(+!first_is_signed, +first_is_signed)
                       : Relation::holds(std::uint64_t(a), std::uint64_t(b));
  }
};

// NOLINTBEGIN(bugprone-macro-parentheses)
#define STRIDEWISE_COMPARISON(Name, relation)                 \
  struct Name : Comparison<Name> {                            \
    template <class T>                                        \
    STRIDEWISE_INLINE static constexpr bool holds(T a, T b) { \
      return a relation b;                                    \
    }                                                         \
    template <class V>                                        \
    STRIDEWISE_INLINE static auto lanewise_holds(V a, V b) {  \
      return a relation b;                                    \
    }                                                         \
  }
// NOLINTEND(bugprone-macro-parentheses)

STRIDEWISE_COMPARISON(Equal, ==);
STRIDEWISE_COMPARISON(NotEqual, !=);
STRIDEWISE_COMPARISON(Less, <);
STRIDEWISE_COMPARISON(LessEqual, <=);
STRIDEWISE_COMPARISON(Greater, >);
STRIDEWISE_COMPARISON(GreaterEqual, >=);

#undef STRIDEWISE_COMPARISON

/// `a` if it beats `b`. A NaN wins if `KeepsNan`, and else loses.
template <class Beats, bool KeepsNan>
struct Extreme : VectorizesReals {
  static constexpr bool is_often_scattered = true;

  template <class T>
  STRIDEWISE_INLINE static T apply(T a, T b) {
    if constexpr (Floating<T>) {
      // One instruction on a single element too, which leaves only the branch for a NaN.
      const T winner = Beats::apply(a, b) ? a : b;
      return is_nan(KeepsNan ? a : b) ? a : winner;
    } else {
      return choose(Beats::apply(a, b) | is_nan(KeepsNan ? a : b), a, b);
    }
  }
};

using Maximum = Extreme<Greater, true>;
using Minimum = Extreme<Less, true>;
using Fmax = Extreme<Greater, false>;
using Fmin = Extreme<Less, false>;

struct Clip : VectorizesReals {
  template <class T>
  STRIDEWISE_INLINE static T apply(T x, T low, T high) {
    if constexpr (Floating<T>) {
      // Choices that do not depend on each other's tests, which compilers turn into branches.
      const T raised = x > low ? x : low;
      const T limited = raised < high ? raised : high;
      return __builtin_isunordered(x, low) ? std::numeric_limits<T>::quiet_NaN() : limited;
    } else {
      return Minimum::apply(Maximum::apply(x, low), high);
    }
  }
};

struct Where : VectorizesReals {
  template <class T>
  STRIDEWISE_INLINE static T apply(bool condition, T a, T b) {
    return choose(condition, a, b);
  }
};

struct Heaviside : VectorizesReals {
  template <class T>
  STRIDEWISE_INLINE static T apply(T x, T at_zero) {
    return x > 0 ? 1 : x < 0 ? 0 : x == 0 ? at_zero : x;
  }
};

}  // namespace stridewise::kernels::STRIDEWISE_TARGET
