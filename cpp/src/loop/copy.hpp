#pragma once

#include "stridewise/tensor.hpp"

namespace stridewise {

/// Copies and casts `from` to `to`. The caller has seen to it that `from` broadcasts to `to` and
/// needs no copy first; `assign` is the function that checks.
void copy_elements(const Tensor& to, const Tensor& from);

}  // namespace stridewise
