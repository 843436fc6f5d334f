// The implicit QR iterations that make a symmetric tridiagonal or a bidiagonal matrix diagonal.
#pragma once

#include <vector>

#include "linalg/rotations.hpp"

namespace stridewise::linalg {

/// The two diagonals of such a matrix, whose largest elements are near 1.
struct Diagonals {
  explicit Diagonals(int64_t size) : main(size), beside(size), order(size) {}

  std::vector<double> main;
  std::vector<double> beside;  ///< Element `k` couples `k` and `k + 1`.
  std::vector<int64_t> order;  ///< After an iteration, the positions in `main` in sorted order.
};

/// `t = z @ diag(main) @ z.T`, in ascending `order`. Returns whether the iteration converged.
bool diagonalize_tridiagonal(Diagonals& t, Rotations& z);

/// `b = u @ diag(main) @ v.T` for an upper bidiagonal `b`, in descending `order` of magnitude.
/// Returns whether the iteration converged.
bool diagonalize_bidiagonal(Diagonals& b, Rotations& u, Rotations& v);

}  // namespace stridewise::linalg
