// New arrays, and copies of existing ones.
#pragma once

#include <optional>

#include "stridewise/tensor.hpp"

namespace stridewise {

/// An array whose elements are not initialized.
Tensor empty(const Shape& shape, DType dtype = DType::float64, Order order = Order::c);

/// An uninitialized array of the shape of `a`, by default with its dtype and order of axes.
Tensor empty_like(const Tensor& a, std::optional<DType> dtype = {}, Order order = Order::keep);

/// An array of zeros.
Tensor zeros(const Shape& shape, DType dtype = DType::float64, Order order = Order::c);

/// An array of ones.
Tensor ones(const Shape& shape, DType dtype = DType::float64, Order order = Order::c);

/// An array filled with `value`, which is broadcast and by default gives the dtype.
Tensor full(const Shape& shape, const Operand& value, std::optional<DType> dtype = {},
            Order order = Order::c);

/// The numbers from `start` up to but without `stop`. By default integers give int64.
Tensor arange(Scalar start, Scalar stop, Scalar step = 1, std::optional<DType> dtype = {});

/// The numbers from 0 up to but without `stop`.
inline Tensor arange(Scalar stop, std::optional<DType> dtype = {}) {
  return arange(0, stop, 1, dtype);
}

/// A copy with elements of its own.
Tensor copy(const Tensor& a, Order order = Order::c);

/// A copy cast to `dtype`.
Tensor astype(const Tensor& a, DType dtype, Order order = Order::keep);

/// `a` itself if it is C-contiguous, aligned and of `dtype`; otherwise a copy that is.
Tensor ascontiguousarray(const Tensor& a, std::optional<DType> dtype = {});

/// `target[...] = value`: broadcasts and casts `value`, and reads it as if it were copied first.
void assign(const Tensor& target, const Operand& value);

}  // namespace stridewise
