// Rules for sizes, axes, broadcasting and the strides of new arrays, generic in the dimension.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "core/dimension.hpp"
#include "core/message.hpp"
#include "stridewise/layout.hpp"

namespace stridewise {

/// One bit per axis.
using AxisMask = std::uint64_t;

constexpr bool has_axis(AxisMask mask, int axis) { return (mask >> axis) & 1; }

/// Axes from the outermost in memory to the innermost.
using AxisOrder = SmallVector<int, 8>;

inline void check_ndim(int64_t ndim) {
  if (ndim > max_ndim) {
    fail<ValueError>({"an array has at most ", max_ndim, " dimensions, but got ", ndim});
  }
}

/// `axis` counted from the front. Throws AxisError.
inline int normalize_axis(int64_t axis, int ndim) {
  if (axis < -ndim || axis >= ndim) throw AxisError(axis, ndim);
  return static_cast<int>(wrap_negative(axis, ndim));
}

/// The given axes, or all if none are given. Throws AxisError, or ValueError for a repeat.
AxisMask normalize_axes(const std::optional<Axes>& axes, int ndim);

template <class Dim>
Dim element_count(const SmallVector<Dim>& shape) {
  Dim count = 1;
  for (const Dim& length : shape) count = count * length;
  return count;
}

/// Refuses a shape that no array can have. Afterwards, products of its lengths cannot overflow.
template <class Dim>
void check_shape(const SmallVector<Dim>& shape, int itemsize) {
  check_ndim(shape.size());
  Dim bytes = itemsize;
  for (const Dim& length : shape) {
    if (length < 0)
      fail<ValueError>({"negative dimensions are not allowed, but got shape ", shape});
    if (!(length == 0) && !try_multiply(bytes, length)) {
      fail<ValueError>({"array is too big: shape ", shape, " with ", itemsize,
                        "-byte elements needs 2**63 bytes or more"});
    }
  }
}

/// Broadcasts `shape` with `other` in place. False if they conflict.
template <class Dim>
[[nodiscard]] bool try_broadcast(SmallVector<Dim>& shape, const SmallVector<Dim>& other) {
  while (shape.size() < other.size()) shape.insert(0, Dim(1));
  const int lead = shape.size() - other.size();
  for (int i = 0; i < other.size(); ++i) {
    Dim& length = shape[lead + i];
    if (length != other[i] && length != 1 && other[i] != 1) return false;
    length = broadcast_length(length, other[i]);
  }
  return true;
}

template <class Dim>
SmallVector<Dim> broadcast_together(const SmallVector<Dim>& a, const SmallVector<Dim>& b) {
  SmallVector<Dim> shape = a;
  if (!try_broadcast(shape, b)) {
    fail<ValueError>({"operands could not be broadcast together with shapes ", a, " ", b});
  }
  return shape;
}

/// Whether `from` broadcasts to `to` once leading axes of length 1 are dropped from it.
template <class Dim>
bool may_fill(const SmallVector<Dim>& from, const SmallVector<Dim>& to) {
  const int lead = to.size() - from.size();
  for (int i = 0; i < from.size(); ++i) {
    if (from[i] != 1 && (lead + i < 0 || from[i] != to[lead + i])) return false;
  }
  return true;
}

/// The rule of assignment: a value may have more axes than its target, if those have length 1.
template <class Dim>
void check_assignable(const SmallVector<Dim>& value, const SmallVector<Dim>& target) {
  if (!may_fill(value, target)) {
    fail<ValueError>(
        {"could not broadcast input array from shape ", value, " into shape ", target});
  }
}

/// The stride of `layout` along `axis` of an `ndim`-dimensional shape that it is broadcast to.
template <class Dim>
Dim broadcast_stride(const BasicLayout<Dim>& layout, int axis, int ndim) {
  const int own = axis - (ndim - layout.ndim());
  return own < 0 || layout.shape[own] == 1 ? Dim(0) : layout.strides[own];
}

template <class Dim>
bool is_contiguous(const BasicLayout<Dim>& layout, int itemsize, Order order = Order::c) {
  const int ndim = layout.ndim();
  bool dense = true;
  Dim expected = itemsize;
  for (int i = 0; i < ndim; ++i) {
    const int axis = order == Order::fortran ? i : ndim - 1 - i;
    const Dim& length = layout.shape[axis];
    if (length == 0) return true;
    if (length == 1) continue;
    dense = dense && layout.strides[axis] == expected;
    expected = expected * length;
  }
  return dense;
}

/// Turns `any` into C or Fortran order by looking at an array.
template <class Dim>
Order resolve_any_order(Order order, const BasicLayout<Dim>& layout, int itemsize) {
  if (order != Order::any) return order;
  return is_contiguous(layout, itemsize, Order::fortran) && !is_contiguous(layout, itemsize)
             ? Order::fortran
             : Order::c;
}

inline AxisOrder plain_axis_order(int ndim, Order order = Order::c) {
  AxisOrder axes;
  for (int i = 0; i < ndim; ++i) axes.push_back(order == Order::fortran ? ndim - 1 - i : i);
  return axes;
}

/// The order in which one array's axes lie in memory. Ties stay in C order.
template <class Dim>
AxisOrder memory_order(const BasicLayout<Dim>& layout) {
  AxisOrder axes;
  for (int axis = 0; axis < layout.ndim(); ++axis) {
    int place = axis;
    while (place > 0 &&
           magnitude(layout.strides[axes[place - 1]]) < magnitude(layout.strides[axis])) {
      --place;
    }
    axes.insert(place, axis);
  }
  return axes;
}

/// The order of axes that broadcast operands agree on. Where they disagree, C order wins.
template <class Dim>
AxisOrder common_memory_order(std::span<const BasicLayout<Dim>* const> operands, int ndim) {
  AxisOrder axes = plain_axis_order(ndim);
  for (int i = ndim - 2; i >= 0; --i) {
    int place = i;
    for (int inner = i + 1; inner < ndim; ++inner) {
      bool wants_inside = false;
      bool wants_outside = false;
      for (const BasicLayout<Dim>* operand : operands) {
        const auto own = magnitude(broadcast_stride(*operand, axes[i], ndim));
        const auto other = magnitude(broadcast_stride(*operand, axes[inner], ndim));
        if (own != 0 && other != 0) (own < other ? wants_inside : wants_outside) = true;
      }
      if (wants_outside) break;
      if (wants_inside) place = inner;
    }
    for (int j = i; j < place; ++j) std::swap(axes[j], axes[j + 1]);
  }
  return axes;
}

/// The layout of a new array whose axes lie in the order `axes`, or in C order.
template <class Dim>
BasicLayout<Dim> dense_layout(const SmallVector<Dim>& shape, int itemsize,
                              const AxisOrder* axes = nullptr) {
  check_shape(shape, itemsize);
  BasicLayout<Dim> layout{shape, shape};
  Dim stride = itemsize;
  for (int i = shape.size() - 1; i >= 0; --i) {
    const int axis = axes ? (*axes)[i] : i;
    layout.strides[axis] = stride;
    if (!(shape[axis] == 0)) stride = stride * shape[axis];
  }
  return layout;
}

/// The order of axes of a copy of an array.
template <class Dim>
AxisOrder copy_order(const BasicLayout<Dim>& layout, int itemsize, Order order) {
  if (order == Order::keep) {
    if (!is_contiguous(layout, itemsize) && !is_contiguous(layout, itemsize, Order::fortran)) {
      return memory_order(layout);
    }
    order = Order::any;
  }
  return plain_axis_order(layout.ndim(), resolve_any_order(order, layout, itemsize));
}

}  // namespace stridewise
