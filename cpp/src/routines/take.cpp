#include "stridewise/take.hpp"

#include "core/tensor.hpp"
#include "routines/take.hpp"

namespace stridewise {

Tensor take(const Tensor& a, const Tensor& indices, std::optional<int64_t> axis, OutOfBounds mode) {
  return routines::take(a, indices, axis, mode);
}

void put(const Tensor& a, const Tensor& indices, const Operand& values, OutOfBounds mode) {
  routines::put(a, indices, as_tensor(values, a.dtype()), mode);
}

Tensor take_along_axis(const Tensor& a, const Tensor& indices, int64_t axis) {
  return routines::take_along(a, indices, axis);
}

void put_along_axis(const Tensor& a, const Tensor& indices, const Operand& values, int64_t axis) {
  routines::put_along(a, indices, as_tensor(values, a.dtype()), axis);
}

Tensor compress(const Tensor& condition, const Tensor& a, std::optional<int64_t> axis) {
  if (condition.ndim() != 1) {
    fail<ValueError>({"the condition must be a vector, but has shape ", condition.shape()});
  }
  return take(a, flatnonzero(condition), axis);
}

Tensor flatnonzero(const Tensor& a) { return nonzero(ravel(a))[0]; }

Tensor argwhere(const Tensor& a) {
  if (a.ndim() == 0) return empty({flatnonzero(a).size(), 0}, DType::int64);
  const SmallVector<Tensor, 2> positions = nonzero(a);
  return stack(std::vector<Tensor>(positions.begin(), positions.end()), 1);
}

}  // namespace stridewise
