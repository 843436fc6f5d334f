// Loops over dense columns of doubles, for the steps of decompositions that are no matrix products.
#pragma once

#include <cstdint>

#include "kernels/target.hpp"

namespace stridewise::kernels {

/// Lengths and steps are in doubles, of which a complex number has two.
struct Columns {
  double* data;
  std::int64_t length;
  std::int64_t count;
  std::int64_t step;
};

/// The vectors that meet a matrix `a`. All are dense, and lie apart from it.
struct ColumnVectors {
  double* sums = nullptr;           ///< `sums += a @ weights`
  const double* weights = nullptr;  ///< One for each column.
  double* dots = nullptr;           ///< `dots = a^H @ x`
  const double* x = nullptr;
};

/// The loops for real or for complex numbers. No result depends on how rows are cut up for `sums`,
/// or columns for `dots`.
struct ColumnLoops {
  void (*sums)(const Columns& a, const ColumnVectors&);
  void (*dots)(const Columns& a, const ColumnVectors&);
  void (*sums_and_dots)(const Columns& a, const ColumnVectors&);
  /// `a += outer(x, weights)`
  void (*add_outer)(const Columns& a, const ColumnVectors&);
  /// Multiplies the first column.
  void (*scale)(const Columns& a, const double* factor);
};

/// `x, y = c * x + s * y, c * y - s * x`
struct Rotation {
  double c;
  double s;
};

/// The length of the columns that `rotate_neighbours` takes is a multiple of this.
inline constexpr std::int64_t rotated_rows = 32;

struct ColumnKernels {
  ColumnLoops real;
  ColumnLoops complex;
  /// Rotates real columns 0 and 1, then 1 and 2, and so on to the last.
  void (*rotate_neighbours)(const Columns& a, const Rotation* rotations);
};

STRIDEWISE_KERNEL_TABLE(ColumnKernels, column_kernels)

}  // namespace stridewise::kernels
