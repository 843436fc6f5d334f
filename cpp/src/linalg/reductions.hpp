// Reductions by reflections from both sides, to the forms on which the QR iterations work.
//
// Eigen has these too, but instantiates its products anew for every kind of block in them, which
// takes minutes to compile. All blocks here are stored by columns.
#pragma once

#include "linalg/householder.hpp"

namespace stridewise::linalg {

/// `a = q @ h @ q^H`, with `h` left on and above the subdiagonal.
template <class T>
Reflections<T> reduce_to_hessenberg(const Block<T>& a);

/// The same for a Hermitian `a`, of which both triangles are given. `h` is real and tridiagonal,
/// and is left on the diagonal and subdiagonal.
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
