#pragma once

#include <cstdint>
#include <type_traits>

namespace stridewise {

/// The type of an array's elements, in the order in which operations search for a loop.
enum class DType : std::uint8_t {
  bool_,
  int8,
  uint8,
  int16,
  uint16,
  int32,
  uint32,
  int64,
  uint64,
  float16,
  bfloat16,
  float32,
  float64,
  complex64,
  complex128,
};

/// The number of dtypes.
inline constexpr int dtype_count = 15;

/// The families of dtypes. A `same_kind` cast never goes to an earlier one.
enum class Kind : std::uint8_t { boolean, unsigned_integer, signed_integer, floating, complex };

/// Which casts an operation may make, as NumPy's `casting=`.
enum class Casting : std::uint8_t { no, equiv, safe, same_kind, unsafe };

/// The bits of an IEEE binary16 number. Cast an array to float32 to compute with its elements.
struct Float16 {
  std::uint16_t bits;
};

/// The upper half of a float32's bits.
struct BFloat16 {
  std::uint16_t bits;
};

/// The size of one element in bytes.
constexpr int itemsize(DType dtype) noexcept {
  // One hexadecimal digit per dtype holds the logarithm, so that no table is loaded.
  return 1 << ((0x433211332211000ULL >> (4 * static_cast<int>(dtype))) & 15);
}

/// The family of a dtype.
constexpr Kind kind(DType dtype) noexcept {
  if (dtype >= DType::complex64) return Kind::complex;
  if (dtype >= DType::float16) return Kind::floating;
  if (dtype == DType::bool_) return Kind::boolean;
  return static_cast<int>(dtype) % 2 == 1 ? Kind::signed_integer : Kind::unsigned_integer;
}

/// Whether a dtype is a signed or unsigned integer. bool is not.
constexpr bool is_integer(DType dtype) noexcept {
  return dtype > DType::bool_ && dtype < DType::float16;
}

/// Whether a dtype is a real or complex floating-point type.
constexpr bool is_inexact(DType dtype) noexcept { return dtype >= DType::float16; }

/// Whether a dtype is complex.
constexpr bool is_complex(DType dtype) noexcept { return dtype >= DType::complex64; }

/// The dtype of a complex dtype's parts; any other dtype itself.
constexpr DType real_dtype(DType dtype) noexcept {
  if (dtype == DType::complex64) return DType::float32;
  return dtype == DType::complex128 ? DType::float64 : dtype;
}

/// NumPy's name for a dtype, such as "float32".
const char* name(DType dtype) noexcept;

/// NumPy's name for a casting rule, such as "same_kind".
const char* name(Casting casting) noexcept;

/// Whether `casting` allows a cast between two dtypes.
bool can_cast(DType from, DType to, Casting casting = Casting::safe) noexcept;

/// The smallest dtype to which both dtypes cast safely.
DType promote_types(DType a, DType b) noexcept;

/// `std::complex`, or any type that is laid out and spelled like it.
template <class T>
concept ComplexNumber =
    std::is_floating_point_v<typename T::value_type> &&
    sizeof(T) == 2 * sizeof(typename T::value_type) && requires(const T z) { z.imag(); };

/// A C++ type that has a dtype.
template <class T>
concept Element =
    (std::is_arithmetic_v<T> && sizeof(T) <= 8) || (ComplexNumber<T> && sizeof(T) <= 16) ||
    std::is_same_v<std::remove_cv_t<T>, Float16> || std::is_same_v<std::remove_cv_t<T>, BFloat16>;

/// The dtype of a C++ type.
template <Element T>
inline constexpr DType dtype_of = [] {
  using U = std::remove_cv_t<T>;
  if constexpr (std::is_same_v<U, bool>) {
    return DType::bool_;
  } else if constexpr (std::is_integral_v<U>) {
    constexpr int widths_below = (sizeof(U) > 1) + (sizeof(U) > 2) + (sizeof(U) > 4);
    return static_cast<DType>(2 * widths_below + (std::is_signed_v<U> ? 1 : 2));
  } else if constexpr (std::is_floating_point_v<U>) {
    return sizeof(U) == 4 ? DType::float32 : DType::float64;
  } else if constexpr (ComplexNumber<U>) {
    return sizeof(U) == 8 ? DType::complex64 : DType::complex128;
  } else {
    return std::is_same_v<U, Float16> ? DType::float16 : DType::bfloat16;
  }
}();

}  // namespace stridewise
