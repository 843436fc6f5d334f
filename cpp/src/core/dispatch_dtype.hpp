// From a run-time dtype or item size to a C++ type.
#pragma once

#include <cstdint>
#include <type_traits>

#include "stridewise/dtype.hpp"

namespace stridewise {

/// A complex number as plain data. Unlike `std::complex` it brings no inline functions that builds
/// for different instruction sets would share, and no heavy header.
template <class T>
struct Complex {
  using value_type = T;
  T re;
  T im;

  [[gnu::always_inline]] constexpr T real() const { return re; }
  [[gnu::always_inline]] constexpr T imag() const { return im; }
};

template <class T>
inline constexpr bool is_half = std::is_same_v<T, Float16> || std::is_same_v<T, BFloat16>;

/// Returns `visitor.template operator()<T>()` for the element type `T` of `dtype`:
/// `visit_dtype(dtype, []<class T>() -> Loop { return &loop<T>; })`.
template <class Visitor>
[[gnu::always_inline]] constexpr decltype(auto) visit_dtype(DType dtype, const Visitor& visitor) {
  switch (dtype) {
    case DType::bool_: return visitor.template operator()<bool>();
    case DType::int8: return visitor.template operator()<std::int8_t>();
    case DType::uint8: return visitor.template operator()<std::uint8_t>();
    case DType::int16: return visitor.template operator()<std::int16_t>();
    case DType::uint16: return visitor.template operator()<std::uint16_t>();
    case DType::int32: return visitor.template operator()<std::int32_t>();
    case DType::uint32: return visitor.template operator()<std::uint32_t>();
    case DType::int64: return visitor.template operator()<std::int64_t>();
    case DType::uint64: return visitor.template operator()<std::uint64_t>();
    case DType::float16: return visitor.template operator()<Float16>();
    case DType::bfloat16: return visitor.template operator()<BFloat16>();
    case DType::float32: return visitor.template operator()<float>();
    case DType::float64: return visitor.template operator()<double>();
    case DType::complex64: return visitor.template operator()<Complex<float>>();
    default: return visitor.template operator()<Complex<double>>();
  }
}

struct Bytes16 {
  std::uint64_t low;
  std::uint64_t high;
};

/// As `visit_dtype`, with an unsigned type of 1, 2, 4, 8 or 16 bytes: for loops that only move
/// data.
template <class Visitor>
[[gnu::always_inline]] constexpr decltype(auto) visit_itemsize(std::int64_t itemsize,
                                                               const Visitor& visitor) {
  switch (itemsize) {
    case 1: return visitor.template operator()<std::uint8_t>();
    case 2: return visitor.template operator()<std::uint16_t>();
    case 4: return visitor.template operator()<std::uint32_t>();
    case 8: return visitor.template operator()<std::uint64_t>();
    default: return visitor.template operator()<Bytes16>();
  }
}

}  // namespace stridewise
