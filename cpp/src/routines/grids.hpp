// Coordinate grids, and the triangles of matrices.
#pragma once

#include "routines/vocabulary.hpp"

namespace stridewise::routines {

/// Views vector `i` along axis `i` of as many axes as there are vectors.
template <class Array>
std::vector<Array> spread(std::vector<Array> vectors) {
  check_ndim(std::ssize(vectors));
  for (int axis = 0; axis < std::ssize(vectors); ++axis) {
    KeyFor<Array> key(static_cast<int>(vectors.size()), newaxis);
    key[axis] = ellipsis;
    vectors[axis] = get_item(vectors[axis], key);
  }
  return vectors;
}

/// For every point of the vectors' grid, each coordinate along a first axis.
template <class Array>
Array dense_grid(const std::vector<Array>& vectors) {
  ShapeOf<Array> shape{1};
  for (const Array& vector : vectors) shape.push_back(vector.shape(0));
  std::vector<Array> planes = spread(vectors);
  for (Array& plane : planes) plane = broadcast_to(plane, shape);
  return concatenate(planes, 0);
}

template <class Array>
std::vector<Array> meshgrid(std::vector<Array> grids, bool is_cartesian, bool is_sparse,
                            bool copies) {
  ShapeOf<Array> shape;
  for (Array& grid : grids) shape.push_back((grid = flattened(grid)).shape(0));
  grids = spread(std::move(grids));
  const bool swaps = is_cartesian && shape.size() > 1;
  if (swaps) std::swap(shape[0], shape[1]);
  for (Array& grid : grids) {
    if (swaps) grid = swapaxes(grid, 0, 1);
    if (!is_sparse && !(grid.shape() == shape)) grid = broadcast_to(grid, shape);
    if (copies) grid = copy(grid, Order::c);
  }
  return grids;
}

/// A matrix of bool that is true on and below diagonal `k`. It has data if `beside` has.
template <class Array>
Array on_or_below(const Array& beside, const LengthOf<Array>& rows, const LengthOf<Array>& columns,
                  int64_t k) {
  // No array with data is so long that a farther diagonal would differ.
  constexpr int64_t farthest = int64_t{1} << 61;
  k = larger(smaller(k, farthest), -farthest);
  // Narrow integers compare several times faster.
  constexpr int64_t narrow = 1 << 14;
  const auto is_small = [](const LengthOf<Array>& length) {
    return -narrow < length && length < narrow;
  };
  const DType dtype =
      is_small(rows) && is_small(columns) && is_small(k) ? DType::int16 : DType::int64;
  const Array column = pick(arange_beside(beside, 0, rows, dtype), Range<Array>{}, newaxis);
  return column >= arange_beside(beside, -k, columns - k, dtype);
}

template <class Array>
Array triangle(const Array& a, int64_t k, bool is_upper) {
  if (a.ndim() == 0) fail<TypeError>({"a zero-dimensional array has no triangles"});
  const Array is_below = on_or_below(a, a.shape(a.ndim() > 1 ? -2 : -1), a.shape(-1),
                                     larger(k, -INT64_MAX) - is_upper);
  const Array zero = number_like(a, 0, a.dtype());
  return is_upper ? where(is_below, zero, a) : where(is_below, a, zero);
}

}  // namespace stridewise::routines
