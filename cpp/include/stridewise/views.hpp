// Other arrangements of the same elements. Each function means what NumPy's does.
#pragma once

#include <optional>

#include "stridewise/tensor.hpp"

namespace stridewise {

/// The elements in another shape, of which one length may be -1. A view if the strides allow it.
Tensor reshape(const Tensor& a, const Shape& shape, Order order = Order::c);

/// Like `reshape`, but nothing where that would have to copy.
std::optional<Tensor> reshape_view(const Tensor& a, const Shape& shape, Order order = Order::c);

/// The elements as a contiguous vector: a view if they already are one.
Tensor ravel(const Tensor& a, Order order = Order::c);

/// A view with the axes reversed.
Tensor transpose(const Tensor& a);

/// A view whose axis `i` is axis `axes[i]` of `a`.
Tensor transpose(const Tensor& a, const Axes& axes);

/// A view with two axes exchanged.
Tensor swapaxes(const Tensor& a, std::int64_t first, std::int64_t second);

/// A read-only view that repeats `a` to fill `shape`.
Tensor broadcast_to(const Tensor& a, const Shape& shape);

/// The shape that two shapes broadcast to.
Shape broadcast_shapes(const Shape& a, const Shape& b);

/// A view without the given axes of length 1; by default without all of them.
Tensor squeeze(const Tensor& a, const std::optional<Axes>& axes = {});

/// A view with new axes of length 1 at the given places of the result.
Tensor expand_dims(const Tensor& a, const Axes& axes);

/// A read-only view of the diagonals of two axes, along a new last axis.
Tensor diagonal(const Tensor& a, std::int64_t offset = 0, std::int64_t axis1 = 0,
                std::int64_t axis2 = 1);

/// A view of the real parts.
Tensor real(const Tensor& a);

/// A view of the imaginary parts; read-only zeros if `a` is not complex.
Tensor imag(const Tensor& a);

/// The same bytes as elements of `dtype`. If the sizes differ, the last axis changes its length.
Tensor view(const Tensor& a, DType dtype);

/// A view with any shape and strides. Throws ValueError if it reaches outside the storage.
Tensor as_strided(const Tensor& a, const Shape& shape, const Strides& strides);

/// Whether the address ranges of two arrays overlap.
bool may_share_memory(const Tensor& a, const Tensor& b);

/// Whether two arrays have a byte in common. The answer is exact.
bool shares_memory(const Tensor& a, const Tensor& b);

}  // namespace stridewise
