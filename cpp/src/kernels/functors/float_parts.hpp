// Rounding, classification, and the sign, mantissa and exponent of floats.
#pragma once

#include "core/half.hpp"
#include "kernels/functors/libm.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {

struct Floor : VectorizesAll {
  template <class T>
  STRIDEWISE_INLINE static T apply(T x) {
    if constexpr (Floating<T>)
      return libm::floor(x);
    else
      return x;
  }
};

struct Ceil : VectorizesAll {
  template <class T>
  STRIDEWISE_INLINE static T apply(T x) {
    if constexpr (Floating<T>)
      return libm::ceil(x);
    else
      return x;
  }
};

struct Trunc : VectorizesAll {
  template <class T>
  STRIDEWISE_INLINE static T apply(T x) {
    if constexpr (Floating<T>)
      return libm::trunc(x);
    else
      return x;
  }
};

struct Rint : VectorizesAll {
  template <class T>
  STRIDEWISE_INLINE static T apply(T x) {
    if constexpr (Floating<T>)
      return libm::rint(x);
    else
      return {libm::rint(x.re), libm::rint(x.im)};
  }
};

struct IsNan : VectorizesReals {
  template <class T>
  STRIDEWISE_INLINE static bool apply(T x) {
    return is_nan(x);
  }
};

struct IsInf : VectorizesReals {
  template <class T>
  STRIDEWISE_INLINE static bool apply(T x) {
    if constexpr (ComplexNumber<T>)
      return apply(x.re) || apply(x.im);
    else if constexpr (Floating<T>)
      return libm::fabs(x) > std::numeric_limits<T>::max();
    else
      return false;
  }
};

struct IsFinite : VectorizesReals {
  template <class T>
  STRIDEWISE_INLINE static bool apply(T x) {
    if constexpr (ComplexNumber<T>)
      return apply(x.re) && apply(x.im);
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

struct Nextafter : VectorizesNone {
  static constexpr bool takes_halves = true;

  template <class T>
  STRIDEWISE_INLINE static T apply(T from, T toward) {
    if constexpr (Floating<T>) {
      return libm::nextafter(from, toward);
    } else {
      const float a = to_float(from);
      const float b = to_float(toward);
      if (is_nan(a) || a == b) return from;
      if (is_nan(b)) return toward;
      if (a == 0) return {static_cast<std::uint16_t>((toward.bits & 0x8000) | 1)};
      const T next{static_cast<std::uint16_t>(from.bits + ((a < b) == (a > 0) ? 1 : -1))};
      if (IsInf::apply(to_float(next))) raise_float_flags(overflow);
      return next;
    }
  }
};

struct Spacing : VectorizesNone {
  static constexpr bool takes_halves = true;

  template <class T>
  STRIDEWISE_INLINE static T apply(T x) {
    if constexpr (Floating<T>) {
      if (!__builtin_isfinite(x)) return std::numeric_limits<T>::quiet_NaN();
      constexpr T infinity = std::numeric_limits<T>::infinity();
      return libm::nextafter(x, x < 0 ? -infinity : infinity) - x;
    } else if constexpr (std::is_same_v<T, Float16>) {
      // NumPy measures float16 upwards, and the others away from zero.
      if (!__builtin_isfinite(to_float(x))) {
        raise_float_flags(invalid);
        return {0x7e00};
      }
      return to_float16(to_float(Nextafter::apply(x, T{0x7c00})) - to_float(x));
    } else {
      const T away{static_cast<std::uint16_t>((x.bits & 0x8000) | 0x7f80)};
      return to_bfloat16(to_float(Nextafter::apply(x, away)) - to_float(x));
    }
  }
};

struct Modf : VectorizesAll {
  template <class T>
  STRIDEWISE_INLINE static Pair<T, T> apply(T x) {
    const T whole = libm::trunc(x);
    return {libm::copysign(IsInf::apply(x) ? 0 : x - whole, x), whole};
  }
};

struct Frexp : VectorizesNone {
  template <class T>
  STRIDEWISE_INLINE static Pair<T, std::int32_t> apply(T x) {
    const auto bits = __builtin_bit_cast(std::int64_t, static_cast<double>(x));
    if (const auto field = static_cast<int>(bits >> 52 & 0x7ff); field != 0 && field != 0x7ff) {
      const std::int64_t scaled = bits - std::int64_t{field - 1022} * (std::int64_t{1} << 52);
      return {static_cast<T>(__builtin_bit_cast(double, scaled)), field - 1022};
    }
    int exponent = 0;
    const T mantissa = libm::frexp(x, &exponent);
    return {mantissa, exponent};
  }
};

struct Ldexp : VectorizesNone {
  template <class T>
  STRIDEWISE_INLINE static T apply(T x, std::int64_t exponent) {
    if (exponent > -1000 && exponent < 1000) {
      return static_cast<T>(x * __builtin_bit_cast(double, (exponent + 1023) << 52));
    }
    constexpr int beyond = 1 << 20;
    return libm::ldexp(x, exponent < -beyond  ? -beyond
                          : exponent > beyond ? beyond
                                              : int(exponent));
  }
};

struct ToRadians : VectorizesAll {
  template <class T>
  STRIDEWISE_INLINE static T apply(T degrees) {
    return degrees * (T(3.141592653589793) / 180);
  }
};

struct ToDegrees : VectorizesAll {
  template <class T>
  STRIDEWISE_INLINE static T apply(T radians) {
    return radians * (180 / T(3.141592653589793));
  }
};

}  // namespace stridewise::kernels::STRIDEWISE_TARGET
