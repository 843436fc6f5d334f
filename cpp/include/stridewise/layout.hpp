#pragma once

#include <cstdint>

#include "stridewise/small_vector.hpp"

namespace stridewise {

/// The most axes that an array can have.
inline constexpr int max_ndim = 64;

/// The length of each axis: `{2, 3}`, a single `3`, or a `std::vector` or span of integers.
using Shape = SmallVector<std::int64_t>;

/// The distance in bytes between neighbours along each axis. It may be negative, zero or unaligned.
using Strides = SmallVector<std::int64_t>;

/// Axis numbers. Negative ones count from the end.
using Axes = SmallVector<std::int64_t>;

/// An order of elements, as NumPy's `order=`: C, Fortran, Fortran if the input is (any), or as
/// close to the input's as can be (keep).
enum class Order : std::uint8_t { c, fortran, any, keep };

/// Where an array's elements lie in its storage. `Dim` is an integer, or a symbol that stands for
/// one.
template <class Dim>
struct BasicLayout {
  SmallVector<Dim> shape;    ///< The length of each axis.
  SmallVector<Dim> strides;  ///< The step along each axis, in bytes.
  Dim offset = 0;            ///< The byte at which the element with all-zero indices starts.

  /// The number of axes.
  int ndim() const noexcept { return shape.size(); }

  /// Appends an axis.
  void add_axis(const Dim& size, const Dim& stride) {
    shape.push_back(size);
    strides.push_back(stride);
  }
};

/// The layout of an array with data.
using Layout = BasicLayout<std::int64_t>;

}  // namespace stridewise
