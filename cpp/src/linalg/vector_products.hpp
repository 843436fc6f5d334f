// Products of blocks in which one side is a single column. Each reads its matrix once.
#pragma once

#include "kernels/products/columns.hpp"
#include "linalg/blocks.hpp"

namespace stridewise::linalg {

/// The number of doubles in an element.
template <class T>
inline constexpr int64_t parts_of = std::is_same_v<T, double> ? 1 : 2;

template <class T>
const kernels::ColumnLoops& column_loops() {
  return parts_of<T> == 1 ? kernels::column_kernels().real : kernels::column_kernels().complex;
}

/// A block with dense columns, as the loops take it.
template <class T>
kernels::Columns columns_of(const Block<T>& a) {
  return {reinterpret_cast<double*>(a.data), a.rows * parts_of<T>, a.columns,
          a.column_step * parts_of<T>};
}

/// `c += scale * (a @ b)` if `c` or `a` is one column, and the loops can read the operands as they
/// lie. Returns whether that is so.
template <class T>
bool try_vector_product(const Block<T>& c, T scale, const Block<T>& a, const Block<T>& b);

/// `x *= factor`, for a dense column.
template <class T>
void scale_column(const Block<T>& x, T factor) {
  column_loops<T>().scale(columns_of(x), reinterpret_cast<double*>(&factor));
}

/// The sum of `conj(x) * y`, for two dense columns.
template <class T>
T dot(const Block<T>& x, const Block<T>& y);

/// A Hermitian matrix is stored as panels of so many columns, counted from the last, each from its
/// first diagonal element down: the lower triangle, and whole squares along the diagonal.
inline constexpr int64_t hermitian_panel = 32;

/// `y = a @ x` for dense columns `x` and `y`, and such a Hermitian `a`.
template <class T>
void multiply_hermitian(const Block<T>& y, const Block<T>& a, const Block<T>& x);

/// `c -= a @ b` for such a Hermitian `c`.
template <class T>
void subtract_from_hermitian(const Block<T>& c, const Block<T>& a, const Block<T>& b);

}  // namespace stridewise::linalg
