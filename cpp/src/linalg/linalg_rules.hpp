// The checks, result shapes and dtypes of products and decompositions, generic in the dimension.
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

/// The dtype is `promote_types` of the operands'.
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

/// The dtype is `promote_types` of the operands'.
template <class Dim>
SmallVector<Dim> correlate_shape(const SmallVector<Dim>& a, const SmallVector<Dim>& v,
                                 Overlap mode) {
  if (a.size() != 1 || v.size() != 1 || a[0] == 0 || v[0] == 0) {
    fail<ValueError>({"expected two vectors that are not empty, but got shapes ", a, " and ", v});
  }
  if (mode == Overlap::full) return {a[0] + v[0] - 1};
  const Dim longer = larger(a[0], v[0]);
  return {mode == Overlap::same ? longer : longer - smaller(a[0], v[0]) + 1};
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

inline DType eig_dtype(DType dtype) { return promote_types(factor_dtype(dtype), DType::complex64); }

template <class Dim>
void check_matrices(const SmallVector<Dim>& a) {
  if (a.size() < 2) {
    fail<LinAlgError>(
        {a.size(), "-dimensional array given. Array must be at least two-dimensional"});
  }
}

/// Also the rule of `inv` and `cholesky`, which keep the shape.
template <class Dim>
void check_square(const SmallVector<Dim>& a) {
  check_matrices(a);
  if (row_count(a) != a.back()) {
    fail<LinAlgError>({"Last 2 dimensions of the array must be square, but got shape ", a});
  }
}

template <class Dim>
SmallVector<Dim> det_shape(const SmallVector<Dim>& a) {
  check_square(a);
  return stack_shape(a);
}

template <class Dim>
SmallVector<Dim> solve_shape(const SmallVector<Dim>& a, const SmallVector<Dim>& b) {
  check_square(a);
  return matmul_shape(a, b, "solve");
}

/// The shapes of a decomposition's parts; each decomposition has two or three of them.
template <class Dim>
struct FactorShapes {
  SmallVector<Dim> left;
  SmallVector<Dim> values;
  SmallVector<Dim> right;
};

/// u, s and vh.
template <class Dim>
FactorShapes<Dim> svd_shapes(const SmallVector<Dim>& a, Basis basis) {
  check_matrices(a);
  const Dim& rows = row_count(a);
  const Dim& columns = a.back();
  const Dim shorter = smaller(rows, columns);
  const auto kept = [&](const Dim& all) {
    return basis == Basis::none ? Dim(0) : basis == Basis::reduced ? shorter : all;
  };
  return {stack_shape(a, {rows, kept(rows)}), stack_shape(a, {shorter}),
          stack_shape(a, {kept(columns), columns})};
}

/// q, tau and r.
template <class Dim>
FactorShapes<Dim> qr_shapes(const SmallVector<Dim>& a, Basis basis) {
  FactorShapes<Dim> shapes = svd_shapes(a, basis);
  shapes.right = basis == Basis::complete ? a : stack_shape(a, {shapes.values.back(), a.back()});
  return shapes;
}

/// The eigenvectors and the eigenvalues, of `eig` and of `eigh`.
template <class Dim>
FactorShapes<Dim> eig_shapes(const SmallVector<Dim>& a, bool with_vectors) {
  check_square(a);
  const Dim& size = a.back();
  return {stack_shape(a, {size, with_vectors ? size : Dim(0)}), stack_shape(a, {size}), {}};
}

}  // namespace linalg
}  // namespace stridewise
