// Rounding and differences. Each function means what NumPy's does.
#pragma once

#include <cstdint>

#include "stridewise/tensor.hpp"

namespace stridewise {

/// `a` rounded to a number of decimal places, which may be negative. Halves go to even.
Tensor round(const Tensor& a, std::int64_t decimals = 0);

/// Each element less the one before it, `order` times over. Bools give whether they differ.
Tensor diff(const Tensor& a, std::int64_t order = 1, std::int64_t axis = -1);

}  // namespace stridewise
