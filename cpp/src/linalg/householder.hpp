// Reductions by Householder reflections, `1 - tau v v^H`, to the forms on which Eigen iterates.
//
// Eigen has these too, but instantiates its products anew for every kind of block in them, which
// takes minutes to compile. All blocks here are stored by columns.
#pragma once

#include "linalg/blocks.hpp"

namespace stridewise::linalg {

/// The unitary product `q` of a sequence of reflections.
template <class T>
struct Reflections {
  /// Column `k` holds, below the diagonal, what follows the leading 1 of vector `k`.
  Block<T> vectors;
  /// One column, with a row for each reflection.
  Dense<T> tau;

  /// `target = q @ target`. Leading rows that the vectors lack stay as they are.
  void apply(const Block<T>& target) const;
};

/// `a = q @ r`, with `r` left on and above the diagonal.
template <class T>
Reflections<T> reduce_to_triangle(const Block<T>& a);

/// `a = q @ h @ q^H`, with `h` left on and above the subdiagonal.
template <class T>
Reflections<T> reduce_to_hessenberg(const Block<T>& a);

/// The same for a Hermitian `a`, stored whole. `h` is real and tridiagonal, and is left on the
/// diagonal and subdiagonal.
template <class T>
Reflections<T> reduce_to_tridiagonal(const Block<T>& a);

template <class T>
struct TwoSidedReflections {
  Reflections<T> left;
  Reflections<T> right;
};

/// `a = left @ b @ right^H` for an `a` that is not wide. `b` is real and bidiagonal, and is left on
/// the diagonal and superdiagonal. The square `workspace` keeps the vectors of `right`.
template <class T>
TwoSidedReflections<T> reduce_to_bidiagonal(const Block<T>& a, const Block<T>& workspace);

}  // namespace stridewise::linalg
