// Conversions of single 16-bit floats. Always inlined, so that kernels of any width may use them.
#pragma once

#include <cstdint>

#include "core/float_flags.hpp"
#include "stridewise/dtype.hpp"

namespace stridewise {

[[gnu::always_inline]] inline float to_float(BFloat16 value) {
  return __builtin_bit_cast(float, std::uint32_t{value.bits} << 16);
}

[[gnu::always_inline]] inline float to_float(Float16 value) {
  const std::uint32_t sign = (value.bits & 0x8000U) << 16;
  const std::uint32_t rest = value.bits & 0x7fffU;
  const std::uint32_t normal = (rest << 13) + (rest >= 0x7c00 ? 0x70000000 : 0x38000000);
  const auto subnormal =
      __builtin_bit_cast(std::uint32_t, static_cast<float>(static_cast<int>(rest)) * 0x1p-24F);
  return __builtin_bit_cast(float, sign | (rest < 0x400 ? subnormal : normal));
}

/// Rounds to nearest, ties to even.
[[gnu::always_inline]] inline BFloat16 to_bfloat16(float value) {
  const auto bits = __builtin_bit_cast(std::uint32_t, value);
  const std::uint32_t rounded = (bits + 0x7fff + ((bits >> 16) & 1)) >> 16;
  const bool is_nan = (bits & 0x7fffffff) > 0x7f800000;
  return {static_cast<std::uint16_t>(is_nan ? (bits >> 16) | 0x40 : rounded)};
}

/// Rounds to nearest, ties to even, and raises overflow and underflow as the hardware does.
[[gnu::always_inline]] inline Float16 to_float16(float value) {
  const auto bits = __builtin_bit_cast(std::uint32_t, value);
  const std::uint32_t rest = bits & 0x7fffffff;
  std::uint32_t half;
  if (rest > 0x7f800000) {
    half = 0x7e00 | ((rest >> 13) & 0x3ff);
  } else if (rest >= 0x477ff000) {
    half = 0x7c00;
    if (rest != 0x7f800000) raise_float_flags(overflow);
  } else if (rest >= 0x38800000) {
    half = (rest - 0x38000000 + 0xfff + ((rest >> 13) & 1)) >> 13;
  } else {
    // Beside 0.5, the last bit of a float weighs as much as that of a subnormal half.
    const float size = __builtin_bit_cast(float, rest);
    const float shifted = size + 0.5F;
    half = __builtin_bit_cast(std::uint32_t, shifted) - 0x3f000000;
    if (shifted - 0.5F != size) raise_float_flags(underflow);
  }
  return {static_cast<std::uint16_t>(((bits >> 16) & 0x8000) | half)};
}

/// Narrows so that rounding the result to a 16-bit float equals rounding `value` to it directly.
[[gnu::always_inline]] inline float round_to_odd(double value) {
  constexpr std::uint64_t dropped = (std::uint64_t{1} << 29) - 1;
  const auto bits = __builtin_bit_cast(std::uint64_t, value);
  const std::uint64_t sticky = ((bits & dropped) + dropped) & (dropped + 1);
  return static_cast<float>(__builtin_bit_cast(double, (bits & ~dropped) | sticky));
}

}  // namespace stridewise
