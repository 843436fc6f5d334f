// The rules that the primitives of products and decompositions share.
#pragma once

#include "core/shape_rules.hpp"
#include "stridewise/linalg.hpp"

namespace stridewise {

/// The axes before the last two, followed by `tail`.
template <class Dim>
SmallVector<Dim> stack_shape(const SmallVector<Dim>& shape, std::initializer_list<Dim> tail = {}) {
  SmallVector<Dim> result(shape.begin(), shape.begin() + larger(shape.size() - 2, 0));
  result.append(tail.begin(), tail.end());
  return result;
}

/// The length of a matrix's columns, or of a vector.
template <class Dim>
const Dim& row_count(const SmallVector<Dim>& shape) {
  return shape[larger(shape.size() - 2, 0)];
}

template <class Dim>
SmallVector<Dim> matmul_shape(const SmallVector<Dim>& a, const SmallVector<Dim>& b,
                              const char* function = "matmul") {
  if (a.empty() || b.empty()) {
    fail<ValueError>({function, " needs at least 1 dimension, but got shapes ", a, " and ", b});
  }
  if (a.back() != row_count(b)) {
    fail<ValueError>({function, ": shapes ", a, " and ", b, " are not aligned: size ", a.back(),
                      " is different from ", row_count(b)});
  }
  SmallVector<Dim> shape = stack_shape(a);
  if (!try_broadcast(shape, stack_shape(b))) {
    fail<ValueError>(
        {function, ": stacks could not be broadcast together with shapes ", a, " ", b});
  }
  if (a.size() > 1) shape.push_back(row_count(a));
  if (b.size() > 1) shape.push_back(b.back());
  return shape;
}

namespace linalg {

/// The dtype of a matrix's factors. Singular values and Hermitian eigenvalues have its real dtype.
inline DType factor_dtype(DType dtype) {
  if (dtype == DType::float16 || dtype == DType::bfloat16) {
    fail<TypeError>({"array type ", dtype, " is unsupported in linalg"});
  }
  return is_inexact(dtype) ? dtype : DType::float64;
}

inline DType solve_dtype(DType a, DType b) {
  return promote_types(factor_dtype(a), factor_dtype(b));
}

template <class Dim>
void check_matrices(const SmallVector<Dim>& a) {
  if (a.size() < 2) {
    fail<LinAlgError>(
        {a.size(), "-dimensional array given. Array must be at least two-dimensional"});
  }
}

/// One number for each place on the diagonals of a stack.
template <class Dim>
SmallVector<Dim> diagonal_shape(const SmallVector<Dim>& a) {
  return stack_shape(a, {smaller(row_count(a), a.back())});
}

template <class Dim>
void check_square(const SmallVector<Dim>& a) {
  check_matrices(a);
  if (row_count(a) != a.back()) {
    fail<LinAlgError>({"Last 2 dimensions of the array must be square, but got shape ", a});
  }
}

}  // namespace linalg
}  // namespace stridewise
