// Operations of neural networks that NumPy lacks. Each means, and refuses, what PyTorch's does.
//
// Images are (channels, height, width) and volumes (channels, depth, height, width), with or
// without a batch axis in front. A result is in C order, or has its channels innermost if its input
// has.
#pragma once

#include <cstdint>

#include "stridewise/tensor.hpp"

namespace stridewise {

/// The slices of `a` along `axis` that `index` names: an int32 or int64 vector, or one 0-d
/// position. The result has as many axes as `a`. Throws IndexError for a negative position too.
Tensor index_select(const Tensor& a, std::int64_t axis, const Tensor& index);

/// Images mirrored about their borders by `{left, right, top, bottom}` elements. Each amount is
/// smaller than the side that it extends; a negative one crops.
Tensor reflection_pad2d(const Tensor& a, const Shape& padding);

/// The means of evenly spread windows that bring floating-point images to `{height, width}`.
Tensor adaptive_avg_pool2d(const Tensor& a, const Shape& size);

/// As `adaptive_avg_pool2d`, for volumes and `{depth, height, width}`.
Tensor adaptive_avg_pool3d(const Tensor& a, const Shape& size);

}  // namespace stridewise
