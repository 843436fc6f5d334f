// What other products share with `matmul`.
#pragma once

#include <optional>

#include "stridewise/tensor.hpp"

namespace stridewise {

/// The dtype in which products of `dtype` are summed. A cast back gives NumPy's result: integers
/// wrap alike at any width, and a float sum of zeros and ones is zero only if all are.
constexpr DType product_dtype(DType dtype) {
  if (itemsize(dtype) >= 4) return dtype;
  return is_integer(dtype) ? DType::int32 : DType::float32;
}

/// `matmul(a, b)` into a C-contiguous `c` of the product's dtype. No operand is empty.
void matmul_into(const Tensor& c, const Tensor& a, const Tensor& b);

/// `conj(a) @ b` for two vectors of one dtype, if that needs no copy of `a`.
std::optional<Tensor> try_conjugated_dot(const Tensor& a, const Tensor& b);

}  // namespace stridewise
