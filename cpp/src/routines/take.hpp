// Reading and writing by position. Each is one key.
#pragma once

#include "routines/vocabulary.hpp"

namespace stridewise::routines {

/// Integers from `indices`, wrapped or clipped into an axis if `mode` says so.
template <class Array>
Array positions_in(const Array& indices, const LengthOf<Array>& size, OutOfBounds mode) {
  if (is_inexact(indices.dtype())) {
    fail<TypeError>({"cannot cast array data from ", indices.dtype(),
                     " to int64 according to the rule 'same_kind'"});
  }
  const bool is_kept = mode == OutOfBounds::raise || size == 0;
  if (is_kept && is_integer(indices.dtype())) return indices;
  Array wide = indices.dtype() == DType::uint64 ? indices : cast(indices, DType::int64);
  if (is_kept) return wide;
  return plain(mode == OutOfBounds::wrap ? wide % size : clip(wide, 0, size - 1));
}

/// The coordinates in C order of an array of flat positions, or of one that is not negative. Floor
/// division leaves the sign with the first coordinate, so an array's negative positions work too.
template <class Position, class Dim>
SmallVector<Position> unravel(Position rest, const SmallVector<Dim>& shape) {
  SmallVector<Position> coordinates;
  for (int axis = shape.size() - 1; axis > 0; --axis) {
    // Division by one number is vectorized, and several times faster than `divmod`.
    Position outer = rest;
    if constexpr (std::is_integral_v<Position>) {
      outer = rest / shape[axis];
    } else {
      outer = floor_divide(rest, shape[axis]);
    }
    coordinates.insert(0, rest - outer * shape[axis]);
    rest = std::move(outer);
  }
  if (!shape.empty()) coordinates.insert(0, std::move(rest));
  return coordinates;
}

/// Calls `use` with a view of `a`, and the key for it that selects the flat `positions`.
template <class Array, class Use>
auto with_flat_key(const Array& a, Array positions, const Use& use) {
  KeyFor<Array> key;
  if (const std::optional<Array> flat = a.ndim() == 1 ? a : flat_view(a)) {
    key.emplace_back(std::move(positions));
    return use(*flat, key);
  }
  check_positions(positions, a.size());  // An error names the user's own number.
  for (Array& index : unravel(cast(plain(positions), DType::int64), a.shape()))
    key.emplace_back(std::move(index));
  return use(a, key);
}

template <class Array>
Array get_flat(const Array& a, Array positions) {
  return with_flat_key(a, std::move(positions), [](const Array& view, const KeyFor<Array>& key) {
    return get_item(view, key);
  });
}

template <class Array>
void set_flat(const Array& a, Array positions, const Array& values) {
  with_flat_key(a, std::move(positions),
                [&](const Array& view, const KeyFor<Array>& key) { set_item(view, key, values); });
}

template <class Array>
Array take(const Array& a, const Array& indices, std::optional<int64_t> axis, OutOfBounds mode) {
  if (!axis || a.ndim() == 0) {
    normalize_axis(axis.value_or(0), 1);
    return get_flat(a, positions_in(indices, a.size(), mode));
  }
  const int chosen = normalize_axis(*axis, a.ndim());
  KeyFor<Array> key(chosen, Range<Array>{});
  key.emplace_back(positions_in(indices, a.shape(chosen), mode));
  return get_item(a, key);
}

/// The values are cut or repeated to fit. Without any, nothing is written.
template <class Array>
void put(const Array& a, const Array& indices, const Array& values, OutOfBounds mode) {
  Array positions = ravel(positions_in(indices, a.size(), mode), Order::c);
  Array source = ravel(values, Order::c);
  const LengthOf<Array> given = source.size();
  if (given == 0) positions = slice_axis(positions, 0, {.stop = 0});
  const LengthOf<Array> count = positions.size();
  if (!(given == 1 || given == count)) {
    source = count < given + 1
                 ? slice_axis(source, 0, {.stop = count})
                 : pick(source, arange_beside(source, 0, count, DType::int64) % given);
  }
  set_flat(a, std::move(positions), source);
}

/// In C order, the diagonal is every so many elements. `wraps` restarts it in a tall matrix.
template <class Array>
void fill_diagonal(const Array& a, const Array& values, bool wraps) {
  const ShapeOf<Array>& shape = a.shape();
  const bool is_matrix = shape.size() == 2;
  // Writing one number through a view needs no positions.
  if (is_matrix && !wraps && is_known(a) && is_known(values) && values.ndim() == 0 && a.size() > 0)
    return assign(diagonal_view(a, 0, 1), values);
  if (!is_matrix &&
      (shape.size() < 2 || shapes_differ(shape, ShapeOf<Array>(shape.size(), shape[0])))) {
    fail<ValueError>({"a main diagonal needs two or more axes of one length, not shape ", shape});
  }
  LengthOf<Array> step = 1;
  for (int axis = 1; axis < shape.size(); ++axis) step = step * shape[axis] + 1;
  const LengthOf<Array> count = wraps ? count_steps(a.size(), step) : smaller(shape[0], shape[1]);
  if (!(count == 0)) {
    put(a, arange_beside(a, 0, count, DType::int64) * step, values, OutOfBounds::raise);
  }
}

template <class Array>
void check_along_axis(const ShapeOf<Array>& shape, const Array& indices) {
  if (!is_integer(indices.dtype())) {
    fail<IndexError>({"`indices` must be an integer array, not one of ", indices.dtype()});
  }
  if (indices.ndim() != shape.size()) {
    fail<ValueError>({"`indices` of shape ", indices.shape(), " and the array of shape ", shape,
                      " must have the same number of dimensions"});
  }
}

template <class Array>
KeyFor<Array> key_along_axis(const Array& a, const Array& indices, int64_t axis) {
  const int chosen = normalize_axis(axis, a.ndim());
  const ShapeOf<Array>& shape = a.shape();
  check_along_axis(shape, indices);
  KeyFor<Array> key;
  for (int i = 0; i < shape.size(); ++i) {
    KeyFor<Array> column(shape.size() - i, newaxis);
    column[0] = ellipsis;
    key.emplace_back(i == chosen ? indices
                                 : get_item(arange_beside(a, 0, shape[i], DType::int64), column));
  }
  return key;
}

template <class Array>
Array take_along(const Array& a, const Array& indices, int64_t axis) {
  return get_item(a, key_along_axis(a, indices, axis));
}

/// Without an axis, along the flattened array.
template <class Array>
void put_along(const Array& a, const Array& indices, const Array& values,
               std::optional<int64_t> axis) {
  if (axis) return set_item(a, key_along_axis(a, indices, *axis), values);
  check_along_axis({a.size()}, indices);
  set_flat(a, indices, values);
}

/// Stable sorts by one key after another.
template <class Array>
Array lexsort(const std::vector<Array>& keys, int64_t axis) {
  if (keys.empty()) fail<TypeError>({"lexsort needs at least one key"});
  const ShapeOf<Array>& shape = keys[0].shape();
  for (const Array& key : keys) {
    if (shapes_differ(key.shape(), shape))
      fail<ValueError>({"all keys need the same shape, but got ", shape, " and ", key.shape()});
  }
  if (shape.empty()) return pick(argsort(flattened(keys[0]), axis), 0);
  Array order = argsort(keys[0], axis);
  for (std::size_t i = 1; i < keys.size(); ++i) {
    order = take_along(order, argsort(take_along(keys[i], order, axis), axis), axis);
  }
  return order;
}

}  // namespace stridewise::routines
