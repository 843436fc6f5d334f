// New arrays from written-out numbers and from patterns. creation.hpp has the plain ones.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <type_traits>

#include "stridewise/tensor.hpp"

namespace stridewise {

/// A number, or a braced list of these. It refers to the list, so it is for parameters only.
class Nested {
 public:
  /// A number.
  template <class T>
    requires std::is_constructible_v<Scalar, T>
  Nested(T number) noexcept : number_(number) {}
  /// A list.
  Nested(std::initializer_list<Nested> items) noexcept : items_(items) {}

  /// The number, or nothing for a list.
  const std::optional<Scalar>& number() const noexcept { return number_; }
  /// The items of a list.
  std::initializer_list<Nested> items() const noexcept { return items_; }

 private:
  std::optional<Scalar> number_;
  std::initializer_list<Nested> items_;
};

/// `array({{1, 2}, {3, 4}})`. As in NumPy, integers give int64 and other reals float64, unless
/// `dtype` is given. Throws ValueError if the lists are ragged.
Tensor array(const Nested& numbers, std::optional<DType> dtype = {});

/// `count` evenly spaced float64 numbers from `start` to `stop`, which `endpoint` includes.
Tensor linspace(double start, double stop, std::int64_t count = 50, bool endpoint = true);

/// A matrix with ones on the diagonal `k` places above the main one. By default it is square.
Tensor eye(std::int64_t rows, std::optional<std::int64_t> columns = {}, std::int64_t k = 0,
           DType dtype = DType::float64);

/// An array filled with `value`, with the shape, the order of axes and by default the dtype of `a`.
Tensor full_like(const Tensor& a, const Operand& value, std::optional<DType> dtype = {});

/// `full_like` with zeros.
inline Tensor zeros_like(const Tensor& a, std::optional<DType> dtype = {}) {
  return full_like(a, 0, dtype);
}

/// `full_like` with ones.
inline Tensor ones_like(const Tensor& a, std::optional<DType> dtype = {}) {
  return full_like(a, 1, dtype);
}

}  // namespace stridewise
