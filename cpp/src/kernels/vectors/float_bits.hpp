// The bits of a float, read as a signed integer. Work on these raises no floating-point flag.
#pragma once

#include <limits>

#include "kernels/vectors/vector.hpp"
#include "stridewise/dtype.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {

/// `T` is any of the four real float types.
template <class T>
struct FloatBits {
  using Stored = std::conditional_t<sizeof(T) == 2, std::int16_t,
                                    std::conditional_t<sizeof(T) == 4, std::int32_t, std::int64_t>>;
  /// `Stored`, sign-extended to at least an int.
  using Bits = decltype(+Stored{});

  static constexpr int fraction_bits = std::is_same_v<T, Float16>    ? 10
                                       : std::is_same_v<T, BFloat16> ? 7
                                       : sizeof(T) == 4              ? 23
                                                                     : 52;
  static constexpr Bits sign = std::numeric_limits<Stored>::min();
  static constexpr Bits least_normal = Bits{1} << fraction_bits;
  static constexpr Bits fraction = least_normal - 1;
  static constexpr Bits infinity = ~sign & ~fraction;
  static constexpr Bits nan = infinity | least_normal / 2;
  static constexpr Bits bias = infinity >> (fraction_bits + 1);

  static STRIDEWISE_INLINE Bits of(T x) { return __builtin_bit_cast(Stored, x); }

  static STRIDEWISE_INLINE T to_value(Bits bits) {
    return __builtin_bit_cast(T, static_cast<Stored>(bits));
  }

  /// The bits of the absolute value.
  static STRIDEWISE_INLINE Bits size(Bits bits) { return bits & ~sign; }

  /// An integer that compares as the number does. Both zeros give 0.
  static STRIDEWISE_INLINE Bits rank(Bits bits) { return bits < 0 ? -size(bits) : size(bits); }

  /// For an exponent in the range of normal numbers.
  static STRIDEWISE_INLINE T power_of_two(Bits exponent) {
    return to_value((exponent + bias) << fraction_bits);
  }
};

}  // namespace stridewise::kernels::STRIDEWISE_TARGET
