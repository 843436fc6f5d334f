// The double-shift sweep that brings a real Hessenberg matrix nearer to its Schur form.
#pragma once

#include "linalg/blocks.hpp"

namespace stridewise::linalg {

/// `t = q.T @ t @ q` and `u = u @ q`, for a `q` that mixes rows `first` to `last`, which are at
/// least three, and keeps `t` Hessenberg. Its first column is along `shifted`. `u` may have no
/// rows.
void francis_sweep(const Block<double>& t, const Block<double>& u, int64_t first, int64_t last,
                   const double (&shifted)[3]);

}  // namespace stridewise::linalg
