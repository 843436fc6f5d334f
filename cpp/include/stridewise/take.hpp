// Functions that read and write by position. Each means what NumPy's does, and is one key.
#pragma once

#include <cstdint>
#include <optional>

#include "stridewise/tensor.hpp"

namespace stridewise {

/// What happens to an index that is out of bounds, as NumPy's `mode=`.
enum class OutOfBounds : std::uint8_t { raise, wrap, clip };

/// The elements at `indices` along `axis`; by default, of the flattened array.
Tensor take(const Tensor& a, const Tensor& indices, std::optional<std::int64_t> axis = {},
            OutOfBounds mode = OutOfBounds::raise);

/// Writes `values`, repeated if they are too few, at `indices` of the flattened array.
void put(const Tensor& a, const Tensor& indices, const Operand& values,
         OutOfBounds mode = OutOfBounds::raise);

/// From each vector along `axis`, the elements that the matching vector of `indices` names.
Tensor take_along_axis(const Tensor& a, const Tensor& indices, std::int64_t axis = -1);

/// Writes `values` where `take_along_axis` would read.
void put_along_axis(const Tensor& a, const Tensor& indices, const Operand& values,
                    std::int64_t axis);

/// The slices along `axis` where the vector `condition` is nonzero; by default, of the flattened
/// array.
Tensor compress(const Tensor& condition, const Tensor& a, std::optional<std::int64_t> axis = {});

/// The int64 positions of the nonzero elements of the flattened array.
Tensor flatnonzero(const Tensor& a);

/// The full int64 index of each nonzero element, one to a row.
Tensor argwhere(const Tensor& a);

}  // namespace stridewise
