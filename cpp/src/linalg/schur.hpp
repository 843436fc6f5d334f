// The QR iteration for matrices without symmetry.
#pragma once

#include "linalg/blocks.hpp"

namespace stridewise::linalg {

/// Overwrites the Hessenberg matrix `h`, whose largest elements are near 1, with the triangle `t`
/// of `h = u @ t @ u^H`. A real `t` keeps a 2 by 2 block for each conjugate pair of eigenvalues.
/// Nothing below the subdiagonal is read, and `u` may have no rows. Returns whether it converged.
template <class T>
bool reduce_to_schur(const Block<T>& h, const Block<T>& u);

}  // namespace stridewise::linalg
