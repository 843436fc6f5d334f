// Opt-in: arrays as Eigen's maps and Eigen's matrices as arrays, without a copy. The host supplies
// Eigen 3.4 or 5.
#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "stridewise/access.hpp"
#include "stridewise/wrap.hpp"

namespace stridewise {

/// Any strides. `Eigen::Stride<0, 0>` or `Eigen::OuterStride<>` let Eigen vectorize.
using AnyStride = Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>;

/// A map of a 2-d array, or of a 1-d one for a vector type: `to_eigen<Eigen::MatrixXd>(a)`. Make
/// `Matrix` const to read only. The map does not keep the elements alive. Throws as `Accessor`
/// does, and ValueError if the shape or the strides do not fit what the types fix.
template <class Matrix, class Stride = AnyStride>
auto to_eigen(const Tensor& a) {
  using T = typename Matrix::Scalar;
  constexpr int outer = Stride::OuterStrideAtCompileTime;
  constexpr int inner = Stride::InnerStrideAtCompileTime;
  auto* data = static_cast<T*>(detail::checked_address(
      a, dtype_of<T>,
      {.writes = !std::is_const_v<Matrix>, .ndim = Matrix::IsVectorAtCompileTime ? 1 : 2}));
  const detail::MatrixForm form = detail::checked_form(
      a, {Matrix::RowsAtCompileTime, Matrix::ColsAtCompileTime, outer, inner}, Matrix::IsRowMajor);
  return Eigen::Map<Matrix, Eigen::Unaligned, Eigen::Stride<outer, inner>>(
      data, form.rows, form.columns,
      {outer == Eigen::Dynamic ? form.outer_step : outer,
       inner == Eigen::Dynamic ? form.inner_step : inner});
}

/// A map of a temporary array could outlive the elements: give the array a name.
template <class Matrix, class Stride = AnyStride>
void to_eigen(Tensor&&) = delete;

/// An array over a matrix, a map or a block; 1-d for a vector type. A temporary or moved matrix is
/// taken over. Any other's elements must stay in place while the array and its views live.
template <class Matrix>
  requires((std::remove_cvref_t<Matrix>::Flags & Eigen::DirectAccessBit) != 0)
Tensor from_eigen(Matrix&& matrix) {
  using Plain = std::remove_cvref_t<Matrix>;
  constexpr std::int64_t size = sizeof(typename Plain::Scalar);
  Shape shape{matrix.rows(), matrix.cols()};
  Strides strides{matrix.rowStride() * size, matrix.colStride() * size};
  if constexpr (Plain::IsVectorAtCompileTime) {
    shape = {matrix.size()};
    strides = {matrix.innerStride() * size};
  }
  if constexpr (!std::is_lvalue_reference_v<Matrix> &&
                std::is_base_of_v<Eigen::PlainObjectBase<Plain>, Plain>) {
    auto* owner = new Plain(std::forward<Matrix>(matrix));
    return detail::wrap_owned(owner->data(), shape, strides, owner);
  } else {
    return wrap(matrix.data(), shape, strides);
  }
}

}  // namespace stridewise
