// `linspace` for other operations.
#pragma once

#include "stridewise/tensor.hpp"

namespace stridewise {

/// `linspace` that computes in the real, inexact `dtype`, of which the ends are numbers.
Tensor linspace_in(DType dtype, double start, double stop, std::int64_t count, bool endpoint);

}  // namespace stridewise
