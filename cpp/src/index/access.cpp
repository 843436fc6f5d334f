#include "stridewise/access.hpp"

#include "index/basic.hpp"

namespace stridewise {

void* Tensor::checked_data(DType dtype, bool writes) const {
  return detail::checked_address(*this, dtype, {.writes = writes, .is_contiguous = true});
}

namespace detail {

void* checked_address(const Tensor& a, DType dtype, Access access) {
  if (a.dtype() != dtype) {
    fail<TypeError>({"cannot access an array of ", a.dtype(), " as ", dtype, ": use astype"});
  }
  if (access.ndim >= 0 && a.ndim() != access.ndim) {
    fail<ValueError>({"expected a ", access.ndim, "-d array, not one of shape ", a.shape()});
  }
  if (access.writes && !a.is_writable()) {
    fail<ValueError>({"the array is read-only: access its elements as const"});
  }
  if (access.is_contiguous && !a.is_contiguous()) {
    fail<ValueError>({"an array of shape ", a.shape(), " with strides ", a.strides(),
                      " is not C-contiguous: use ascontiguousarray"});
  }
  bool has_whole_steps = true;
  for (int axis = 0; axis < a.ndim(); ++axis) {
    if (a.shape()[axis] > 1 && a.strides()[axis] % a.itemsize() != 0) has_whole_steps = false;
  }
  if (a.size() > 0 && !(a.is_aligned() && has_whole_steps)) {
    fail<ValueError>({"the elements of an array with strides ", a.strides(),
                      " are not aligned for ", dtype, ": use copy"});
  }
  return a.bytes();
}

int64_t checked_index(int64_t index, int64_t size, int axis) {
  return checked_position(index, size, axis);
}

MatrixForm checked_form(const Tensor& a, const MatrixForm& wanted, bool is_row_major) {
  Layout matrix = a.layout();
  if (a.ndim() == 1) {
    matrix.shape.insert(is_row_major ? 0 : 1, 1);
    matrix.strides.insert(is_row_major ? 0 : 1, 0);
  }
  const Shape fixed{wanted.rows < 0 ? matrix.shape[0] : wanted.rows,
                    wanted.columns < 0 ? matrix.shape[1] : wanted.columns};
  if (matrix.shape != fixed) {
    fail<ValueError>({"an array of shape ", a.shape(), " does not fit a matrix of shape ", fixed});
  }
  const auto checked_step = [&](int axis, int64_t asked, int64_t dense) {
    const int64_t needed = asked > 0 ? asked : dense;
    if (matrix.shape[axis] == 1 || a.size() == 0) return needed;
    const int64_t step = matrix.strides[axis] / a.itemsize();
    if (asked >= 0 && step != needed) {
      fail<ValueError>({"an array of shape ", a.shape(), " with strides ", a.strides(),
                        " does not have the stride of ", needed * a.itemsize(), " bytes that this ",
                        is_row_major ? "row" : "column", "-major map needs"});
    }
    return step;
  };
  const int inner = is_row_major ? 1 : 0;
  const int64_t inner_step = checked_step(inner, wanted.inner_step, 1);
  return {fixed[0], fixed[1], checked_step(1 - inner, wanted.outer_step, inner_step * fixed[inner]),
          inner_step};
}

}  // namespace detail
}  // namespace stridewise
