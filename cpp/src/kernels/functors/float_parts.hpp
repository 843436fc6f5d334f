// Classification, and the sign, mantissa and exponent of floats.
#pragma once

#include "kernels/functors/libm.hpp"
#include "kernels/vectors/float_bits.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {

struct IsNan : VectorizesAll {
  template <class T>
  STRIDEWISE_INLINE static bool apply(T x) {
    return is_nan(x);
  }
};

struct IsInf : VectorizesAll {
  template <class T>
  STRIDEWISE_INLINE static bool apply(T x) {
    if constexpr (ComplexNumber<T>)
      return apply(x.re) | apply(x.im);
    else if constexpr (Floating<T>)
      return libm::fabs(x) > std::numeric_limits<T>::max();
    else
      return false;
  }
};

struct IsFinite : VectorizesAll {
  template <class T>
  STRIDEWISE_INLINE static bool apply(T x) {
    if constexpr (ComplexNumber<T>)
      return apply(x.re) & apply(x.im);
    else if constexpr (Floating<T>)
      return libm::fabs(x) <= std::numeric_limits<T>::max();
    else
      return true;
  }
};

struct Signbit : VectorizesAll {
  template <class T>
  STRIDEWISE_INLINE static bool apply(T x) {
    return libm::copysign(T{1}, x) < 0;
  }
};

struct Copysign : VectorizesAll {
  template <class T>
  STRIDEWISE_INLINE static T apply(T size, T sign) {
    return libm::copysign(size, sign);
  }
};

/// Neighbouring floats of one sign have neighbouring bits.
struct Nextafter : VectorizesNone {
  static constexpr bool takes_halves = true;

  template <class T>
  STRIDEWISE_INLINE static T apply(T from, T toward) {
    using Float = FloatBits<T>;
    const auto start = Float::of(from);
    const auto goal = Float::of(toward);
    if (Float::size(start) > Float::infinity) return from;
    if (Float::size(goal) > Float::infinity) return toward;
    const auto distance = Float::rank(start);
    if (distance == Float::rank(goal)) return Floating<T> ? toward : from;
    const bool grows = (distance < Float::rank(goal)) == (start > 0);
    const auto next = distance == 0 ? (goal & Float::sign) | 1 : start + (2 * grows - 1);
    if (Float::size(next) == Float::infinity) raise_float_flags(overflow);
    if (Floating<T> && Float::size(next) < Float::least_normal) raise_float_flags(underflow);
    return Float::to_value(next);
  }
};

struct Spacing : VectorizesNone {
  static constexpr bool takes_halves = true;

  template <class T>
  STRIDEWISE_INLINE static T apply(T x) {
    using Float = FloatBits<T>;
    using Bits = typename Float::Bits;
    // NumPy measures float16 upwards, and the others away from zero.
    constexpr bool is_upwards = std::is_same_v<T, Float16>;
    Bits size = Float::size(Float::of(x));
    if (size >= Float::infinity) {
      if (is_upwards) raise_float_flags(invalid);
      return Float::to_value(Float::nan);
    }
    const bool is_negative = Float::rank(Float::of(x)) < 0;
    const Bits sign = is_upwards ? 0 : Float::sign & -Bits{is_negative};
    size -= is_upwards && is_negative;
    if (size == Float::infinity - 1) {
      raise_float_flags(overflow);
      return Float::to_value(sign | Float::infinity);
    }
    if (Floating<T> && size != 0 && size < Float::least_normal - 1) raise_float_flags(underflow);
    const Bits field = size >> Float::fraction_bits;
    if (field > Float::fraction_bits) [[likely]] {
      return Float::to_value(sign | (field - Float::fraction_bits) << Float::fraction_bits);
    }
    return Float::to_value(sign | Bits{1} << (field > 0 ? field - 1 : 0));
  }
};

struct Modf : VectorizesAll {
  template <class T>
  STRIDEWISE_INLINE static Pair<T, T> apply(T x) {
    const T whole = libm::trunc(x);
    return {libm::copysign(IsInf::apply(x) ? 0 : x - whole, x), whole};
  }
};

struct Frexp : VectorizesAll {
  template <class T>
  STRIDEWISE_INLINE static Pair<T, std::int32_t> apply(T x) {
    using Float = FloatBits<T>;
    using Bits = typename Float::Bits;
    const Bits bits = Float::of(x);
    const Bits size = Float::size(bits);
    // Put behind the point of 1 and taken off again, a subnormal's digits make a normal number.
    const Bits digits = Float::of(Float::to_value((bits & Float::fraction) | Float::of(1)) - 1);
    const bool is_subnormal = size < Float::least_normal;
    const Bits normal = is_subnormal ? digits : size;
    const Bits exponent =
        (normal >> Float::fraction_bits) - (is_subnormal ? 2 * (Float::bias - 1) : Float::bias - 1);
    const Bits mantissa = (bits & Float::sign) | Float::of(T{0.5}) | (normal & Float::fraction);
    const bool has_parts = (size != 0) & (size < Float::infinity);
    return {Float::to_value(has_parts ? mantissa : bits),
            static_cast<std::int32_t>(has_parts ? exponent : 0)};
  }
};

/// Three powers of two, the furthest from 1 last: where an earlier product rounds, the result is 0.
struct Ldexp : VectorizesAll {
  template <class T>
  STRIDEWISE_INLINE static T apply(T x, std::int64_t exponent) {
    using Float = FloatBits<T>;
    using Bits = typename Float::Bits;
    constexpr std::int64_t beyond_all_floats = 2 * Float::bias + 64;
    const auto total = static_cast<Bits>(limited(exponent, beyond_all_floats));
    const Bits last = limited<Bits>(total, Float::bias - 1);
    const Bits first = (total - last) >> 1;
    return x * Float::power_of_two(first) * Float::power_of_two(total - last - first) *
           Float::power_of_two(last);
  }

 private:
  template <class T>
  STRIDEWISE_INLINE static T limited(T exponent, T limit) {
    const T raised = exponent < -limit ? -limit : exponent;
    return raised > limit ? limit : raised;
  }
};

}  // namespace stridewise::kernels::STRIDEWISE_TARGET
