#include "stridewise/products.hpp"

#include "routines/einsum.hpp"
#include "routines/norms.hpp"

namespace stridewise {

Tensor dot(const Tensor& a, const Tensor& b) { return routines::dot(a, b); }

Tensor outer(const Tensor& a, const Tensor& b) {
  const auto [column, row] = routines::outer_factors(a, b);
  return column * row;
}

Tensor tensordot(const Tensor& a, const Tensor& b, const Axes& of_a, const Axes& of_b) {
  return routines::tensordot(a, b, of_a, of_b);
}

Tensor einsum(std::string_view subscripts, const std::vector<Tensor>& operands) {
  const SmallVector<Operand> all(operands.begin(), operands.end());
  const DType dtype = result_type({all.begin(), all.end()});
  std::vector<Tensor> alike = operands;
  for (Tensor& operand : alike) operand = routines::cast(operand, dtype);
  return routines::einsum(subscripts, alike, {});
}

Tensor linalg::norm(const Tensor& a, const NormOrder& order, const ReducedAxes& axes,
                    bool keepdims) {
  return routines::norm(a, order, axes.listed(), keepdims);
}

}  // namespace stridewise
