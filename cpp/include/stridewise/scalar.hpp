#pragma once

#include <cstdint>
#include <type_traits>

#include "stridewise/dtype.hpp"

namespace stridewise {

/// A number without a dtype, like a Python scalar: beside an array it takes the array's dtype if
/// that is of its kind, so `a * 2.0` keeps float32.
class Scalar {
 public:
  /// Any built-in number. Only its kind counts, not its width.
  template <class T>
    requires std::is_arithmetic_v<T>
  Scalar(T value) noexcept : real_(static_cast<double>(value)) {
    if constexpr (std::is_floating_point_v<T>) {
      dtype_ = DType::float64;
    } else if constexpr (std::is_same_v<T, bool>) {
      dtype_ = DType::bool_;
      integer_ = value;
    } else {
      integer_ = static_cast<std::int64_t>(value);
      dtype_ = std::is_unsigned_v<T> && integer_ < 0 ? DType::uint64 : DType::int64;
    }
  }

  /// A `std::complex`.
  template <ComplexNumber T>
  Scalar(T value) noexcept : Scalar(value.real(), value.imag()) {}

  /// A complex number from its parts.
  Scalar(double real, double imag) noexcept : real_(real), imag_(imag), dtype_(DType::complex128) {}

  /// An integer that 64 bits cannot hold, given by the nearest double.
  static Scalar huge_integer(double nearest) noexcept {
    Scalar scalar(0);
    scalar.real_ = nearest;
    scalar.is_huge_ = true;
    return scalar;
  }

  /// The dtype that it takes on its own: bool, int64, uint64 (from 2**63), float64 or complex128.
  DType dtype() const noexcept { return dtype_; }

  /// The dtype of a result that combines it with an array of dtype `other`.
  DType promote_with(DType other) const noexcept;

  /// The nearest double to its real part.
  double real() const noexcept { return real_; }

  /// False if it is an integer outside the range of the integer dtype `dtype`.
  bool fits(DType dtype) const noexcept;

  /// Writes it as one element. Floats are truncated to integers. Throws OverflowError if it is out
  /// of an integer dtype's range, ValueError for NaN as an integer, TypeError for complex as real.
  void store(DType dtype, void* element) const;

 private:
  void store_integer(DType dtype, void* element) const;

  std::int64_t integer_ = 0;
  double real_;
  double imag_ = 0;
  DType dtype_;
  bool is_huge_ = false;
};

}  // namespace stridewise
