// Plane rotations, as the QR iterations make them and gather them into vectors.
#pragma once

#include <cmath>

#include "kernels/products/columns.hpp"
#include "linalg/blocks.hpp"

namespace stridewise::linalg {

using kernels::Rotation;

/// The rotation that maps `(x, y)` to `(length, 0)`. Neither is much larger than 1.
inline Rotation make_rotation(double x, double y, double& length) {
  length = std::sqrt(x * x + y * y);
  if (length > 0x1p-450) return {x / length, y / length};
  // The squares have underflowed.
  x *= 0x1p600;
  y *= 0x1p600;
  const double scaled = std::sqrt(x * x + y * y);
  length = scaled * 0x1p-600;
  return scaled == 0 ? Rotation{1, 0} : Rotation{x / scaled, y / scaled};
}

/// A product of sweeps, each of which rotates pairs of neighbouring columns from left to right.
/// Many sweeps are applied at a time, so that the matrix is read from memory once for them all.
class Rotations {
 public:
  /// For matrices of this size. If the product is not wanted, the sweeps are dropped.
  Rotations(int64_t size, bool is_wanted);

  /// Starts again from the identity.
  void reset();
  /// Room for a sweep from column `first` to `last`. Element `k` turns columns `k` and `k + 1`.
  Rotation* add_sweep(int64_t first, int64_t last);
  /// Applies the sweeps that are still waiting.
  void finish();

  /// Copies a column of the finished product.
  template <class T>
  void copy_column(int64_t column, T* to) const {
    for (int64_t i = 0; i < size_; ++i)
      to[i] = strip(i / kernels::rotated_rows)(i % kernels::rotated_rows, column);
  }

 private:
  static constexpr int64_t max_sweeps = 32;

  struct Sweep {
    int64_t first;
    int64_t last;
  };

  Block<double> strip(int64_t number) const {
    return strips_.part(0, number * size_, kernels::rotated_rows, size_);
  }
  Rotation* rotations_of(int64_t sweep) const;
  void apply_sweeps(const Block<double>& strip) const;

  int64_t size_;
  int64_t strip_count_;
  Dense<double> strips_;  ///< The product, cut into strips of rows that lie side by side.
  Storage rotations_;
  Sweep sweeps_[max_sweeps] = {};
  int64_t sweep_count_ = 0;
};

}  // namespace stridewise::linalg
