// Quotients and remainders. An integer divided by zero gives 0, and INT_MIN // -1 wraps; both raise
// a flag, and neither traps.
#pragma once

#include "kernels/functors/arithmetic.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {

struct Divide : VectorizesReals {
  template <class V>
  STRIDEWISE_INLINE static V lanewise(V a, V b) {
    return a / b;
  }

  template <class T>
  STRIDEWISE_INLINE static T apply(T a, T b) {
    if constexpr (Floating<T>) {
      return a / b;
    } else {
      // Smith's method: scaling by the divisor's larger part keeps its square from overflowing.
      const auto re = libm::fabs(b.re);
      const auto im = libm::fabs(b.im);
      if (re == 0 && im == 0) return {a.re / re, a.im / im};
      if (re >= im) {
        const auto ratio = b.im / b.re;
        const auto scale = 1 / (b.re + b.im * ratio);
        return {(a.re + a.im * ratio) * scale, (a.im - a.re * ratio) * scale};
      }
      const auto ratio = b.re / b.im;
      const auto scale = 1 / (b.im + b.re * ratio);
      return {(a.re * ratio + a.im) * scale, (a.im * ratio - a.re) * scale};
    }
  }
};

struct Reciprocal : VectorizesReals {
  template <class T>
  STRIDEWISE_INLINE static T apply(T x) {
    if constexpr (Integer<T>) {
      // NumPy casts 1.0 / x, so that zero gives what infinity is cast to.
      int is_invalid = 0;
      const T of_zero = truncate<T>(__builtin_inf(), is_invalid);
      const bool is_unit = (x == 1) | (std::is_signed_v<T> & (x == T(-1)));
      return T((x & -T{is_unit}) | (of_zero & -T{x == 0}));
    } else if constexpr (Floating<T>) {
      return 1 / x;
    } else if (libm::fabs(x.im) <= libm::fabs(x.re)) {
      const auto ratio = x.im / x.re;
      const auto scale = x.re + x.im * ratio;
      return {1 / scale, -ratio / scale};
    } else {
      const auto ratio = x.re / x.im;
      const auto scale = x.re * ratio + x.im;
      return {ratio / scale, -1 / scale};
    }
  }

  template <Integer T>
  STRIDEWISE_INLINE static int flags(T x) {
    return (divide_by_zero | invalid) * (x == 0);
  }
};

/// Floor division by one integer that is not 0 or -1, without a division per element.
template <Integer T>
class Divisor;

/// Up to 32 bits, in doubles, which vectorize: `a + 1/2` over `b` is never near an integer, so
/// neither the rounded reciprocal nor rounding to nearest, after taking off 1/2, can miss the
/// floor.
template <Integer T>
  requires(sizeof(T) <= 4)
class Divisor<T> {
 public:
  STRIDEWISE_INLINE explicit Divisor(T b) : nudge_(b > 0 ? 0.5 : -0.5), reciprocal_(1.0 / b) {}

  STRIDEWISE_INLINE T quotient(T a) const {
    const double rounded = ((a + nudge_) * reciprocal_ - 0.5) + 0x1.8p52;
    return static_cast<T>(__builtin_bit_cast(std::uint64_t, rounded));
  }

 private:
  double nudge_;
  double reciprocal_;
};

/// In 64 bits, for a positive divisor, by Granlund and Montgomery's multiplication.
template <Integer T>
  requires(sizeof(T) == 8)
class Divisor<T> {
 public:
  explicit Divisor(T b) : bits_(b == 1 ? 0 : 64 - __builtin_clzll(b - 1)) {
    factor_ = static_cast<std::uint64_t>((((__uint128_t{1} << bits_) - b) << 64) / b) + 1;
  }

  STRIDEWISE_INLINE T quotient(T a) const {
    // For negative a, floor(a / b) is ~(~a / b).
    const std::uint64_t flip = std::is_signed_v<T> ? a >> 63 : 0;
    const std::uint64_t n = a ^ flip;
    const auto high = static_cast<std::uint64_t>(__uint128_t{n} * factor_ >> 64);
    return static_cast<T>((bits_ == 0 ? n : (high + ((n - high) >> 1)) >> (bits_ - 1)) ^ flip);
  }

 private:
  int bits_;
  std::uint64_t factor_;
};

template <Integer T>
STRIDEWISE_INLINE T integer_quotient(T a, T b) {
  if constexpr (sizeof(T) <= 4) {
    return b == 0 ? 0 : Divisor<T>(b == 0 ? 1 : b).quotient(a);
  } else if (b == 0) {
    return 0;
  } else if ((a | b) >> 32 == 0) {  // Several times faster on many x86 processors.
    return static_cast<std::uint32_t>(a) / static_cast<std::uint32_t>(b);
  } else if constexpr (std::is_signed_v<T>) {
    return b == -1 ? Negative::apply(a) : a / b - (a % b != 0 && (a ^ b) < 0);
  } else {
    return a / b;
  }
}

template <Integer T>
STRIDEWISE_INLINE T left_over(T a, T b, T quotient) {
  return b == 0 ? 0 : Subtract::apply(a, Multiply::apply(quotient, b));
}

/// `fmod`. For a quotient of up to 26 bits, its products with the two halves of the divisor are
/// exact, which is several times faster than the C library's long division.
template <Floating T>
STRIDEWISE_INLINE T truncated_remainder(T a, T b) {
  const double top = libm::fabs(a);
  const double bottom = libm::fabs(b);
  if (__builtin_isless(top, bottom)) return a;
  if (!__builtin_isgreater(bottom, 0x1p-900) || !__builtin_isless(bottom, 0x1p900) ||
      !__builtin_isless(top, bottom * 0x1p26)) {
    return libm::fmod(a, b);
  }
  const auto quotient = static_cast<double>(static_cast<std::int32_t>(top / bottom));
  const auto high =
      __builtin_bit_cast(double, __builtin_bit_cast(std::uint64_t, bottom) >> 27 << 27);
  const double rest = (top - quotient * high) - quotient * (bottom - high);
  return libm::copysign(static_cast<T>(rest < 0 ? rest + bottom : rest), a);
}

template <Floating T>
STRIDEWISE_INLINE T floored_remainder(T truncated, T b) {
  if (truncated == 0) return libm::copysign(T{0}, b);
  return __builtin_isless(b, 0) != __builtin_isless(truncated, 0) ? truncated + b : truncated;
}

/// Starts from the exact `fmod`, so that `1 // 0.1` is 9, as in Python, and not floor(10.0).
template <Floating T>
STRIDEWISE_INLINE Pair<T, T> float_divmod(T a, T b) {
  const T truncated = truncated_remainder(a, b);
  if (b == 0) return {a / b, truncated};
  T near = (a - truncated) / b;
  if (truncated != 0 && __builtin_isless(b, 0) != __builtin_isless(truncated, 0)) near -= 1;
  const T remainder = floored_remainder(truncated, b);
  if (near == 0) return {libm::copysign(T{0}, a / b), remainder};
  if (is_nan(near)) return {near, remainder};
  const T below = libm::floor(near);
  return {__builtin_isgreater(near - below, T{0.5}) ? below + 1 : below, remainder};
}

/// The base of the operations that divide integers.
struct IntegerDivision {
  template <class T>
  static constexpr bool vectorizes = Integer<T> && sizeof(T) <= 4;

  template <Integer T>
  STRIDEWISE_INLINE static int flags(T, T b) {
    return b == 0 ? divide_by_zero : 0;
  }

 protected:
  /// Maps `finish(a, b, quotient)` over the first input.
  template <Integer T, class Finish>
  STRIDEWISE_INLINE static bool by_constant(char* const* operands, std::int64_t count,
                                            Finish finish) {
    constexpr std::int64_t min_count = 4;
    const T b = read<T>(operands[1], 0);
    if (count < min_count || b == 0 || b == T(-1) || (sizeof(T) == 8 && b < 1)) return false;
    const Divisor<T> divisor(b);
    return map_first_input<T>(operands, count,
                              [&](T a) { return finish(a, b, divisor.quotient(a)); });
  }
};

struct FloorDivide : IntegerDivision {
  template <class T>
  STRIDEWISE_INLINE static T apply(T a, T b) {
    if constexpr (Integer<T>)
      return integer_quotient(a, b);
    else
      return b == 0 ? a / b : float_divmod(a, b).first;
  }

  template <Integer T>
  STRIDEWISE_INLINE static int flags(T a, T b) {
    const bool wraps = std::is_signed_v<T> & (a == std::numeric_limits<T>::min()) & (b == T(-1));
    return IntegerDivision::flags(a, b) | (wraps ? overflow : 0);
  }

  template <Integer T>
  static bool with_constant(char* const* operands, std::int64_t count) {
    return by_constant<T>(operands, count, [](T, T, T quotient) { return quotient; });
  }
};

struct Remainder : IntegerDivision {
  template <class T>
  STRIDEWISE_INLINE static T apply(T a, T b) {
    if constexpr (Integer<T>)
      return left_over(a, b, integer_quotient(a, b));
    else
      return floored_remainder(truncated_remainder(a, b), b);
  }

  template <Integer T>
  static bool with_constant(char* const* operands, std::int64_t count) {
    return by_constant<T>(operands, count, [](T a, T b, T q) { return left_over(a, b, q); });
  }
};

struct Divmod : IntegerDivision {
  template <class T>
  STRIDEWISE_INLINE static Pair<T, T> apply(T a, T b) {
    if constexpr (Integer<T>) {
      const T quotient = integer_quotient(a, b);
      return {quotient, left_over(a, b, quotient)};
    } else {
      return float_divmod(a, b);
    }
  }

  template <Integer T>
  STRIDEWISE_INLINE static int flags(T a, T b) {
    return FloorDivide::flags(a, b);
  }
};

struct Fmod : IntegerDivision {
  template <class T>
  static constexpr bool vectorizes = false;

  template <class T>
  STRIDEWISE_INLINE static T apply(T a, T b) {
    if constexpr (Floating<T>)
      return truncated_remainder(a, b);
    else
      return b == 0 || (std::is_signed_v<T> && b == T(-1)) ? 0 : T(a % b);
  }
};

struct Gcd : VectorizesNone {
  template <class T>
  STRIDEWISE_INLINE static T apply(T a, T b) {
    // In a reduction `a` soon divides `b`, which this order finds in one step; or it is 1.
    if (a == 1) return 1;
    auto divisor = unsigned_size(b);
    for (auto rest = unsigned_size(a); rest != 0;) divisor = std::exchange(rest, divisor % rest);
    return static_cast<T>(divisor);
  }
};

struct Lcm : VectorizesNone {
  template <class T>
  STRIDEWISE_INLINE static T apply(T a, T b) {
    using Unsigned = std::make_unsigned_t<T>;
    const auto divisor = static_cast<Unsigned>(Gcd::apply(a, b));
    if (divisor == 0) return 0;
    return static_cast<T>(Multiply::apply<Unsigned>(unsigned_size(a) / divisor, unsigned_size(b)));
  }
};

}  // namespace stridewise::kernels::STRIDEWISE_TARGET
