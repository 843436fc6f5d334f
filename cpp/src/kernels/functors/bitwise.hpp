// Operations on bits. On bools they are the logical operations.
#pragma once

#include "kernels/functors/arithmetic.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {

struct BitwiseAnd : VectorizesAll {
  template <class T>
  STRIDEWISE_INLINE static T apply(T a, T b) {
    return T(a & b);
  }
};

struct BitwiseOr : VectorizesAll {
  template <class T>
  STRIDEWISE_INLINE static T apply(T a, T b) {
    return T(a | b);
  }
};

struct BitwiseXor : VectorizesAll {
  template <class T>
  STRIDEWISE_INLINE static T apply(T a, T b) {
    return T(a ^ b);
  }
};

struct Invert : VectorizesAll {
  template <class T>
  STRIDEWISE_INLINE static T apply(T x) {
    if constexpr (Boolean<T>)
      return !x;
    else
      return T(~x);
  }
};

/// Negative counts are out of range too: the hardware would take either modulo the width.
template <class T>
STRIDEWISE_INLINE bool is_shift_in_range(T count) {
  return static_cast<std::make_unsigned_t<T>>(count) < 8 * sizeof(T);
}

struct LeftShift : VectorizesAll {
  template <class T>
  STRIDEWISE_INLINE static T apply(T a, T count) {
    return is_shift_in_range(count) ? T(Wrapping<T>(a) << count) : 0;
  }
};

struct RightShift : VectorizesAll {
  template <class T>
  STRIDEWISE_INLINE static T apply(T a, T count) {
    if constexpr (std::is_signed_v<T>) {
      return T(a >> (is_shift_in_range(count) ? count : T{8 * sizeof(T) - 1}));
    } else {
      return is_shift_in_range(count) ? T(a >> count) : 0;
    }
  }
};

struct BitwiseCount : VectorizesAll {
  template <class T>
  STRIDEWISE_INLINE static std::uint8_t apply(T x) {
    // Sums of neighbouring fields vectorize, where the instruction for it does not.
    using Bits = std::make_unsigned_t<T>;
    constexpr Bits ones = std::numeric_limits<Bits>::max();
    Bits sums = unsigned_size(x);
    sums -= (sums >> 1) & (ones / 3);
    sums = (sums & (ones / 5)) + ((sums >> 2) & (ones / 5));
    if constexpr (sizeof(T) == 8) {
      // Adding the halves early lets twice as many share a vector, and avoids a slow product.
      auto bytes = static_cast<std::uint32_t>(sums + (sums >> 32));
      bytes = (bytes & 0x0f0f0f0f) + ((bytes >> 4) & 0x0f0f0f0f);
      const auto pair = static_cast<std::uint16_t>(bytes + (bytes >> 16));
      return static_cast<std::uint8_t>(pair + (pair >> 8));
    } else {
      sums = Bits(sums + (sums >> 4)) & (ones / 17);
      return static_cast<std::uint8_t>(Bits(Wrapping<T>(sums) * (ones / 255)) >>
                                       (8 * sizeof(T) - 8));
    }
  }
};

}  // namespace stridewise::kernels::STRIDEWISE_TARGET
