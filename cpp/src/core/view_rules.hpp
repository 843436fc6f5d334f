// The layout of each kind of view, generic in the dimension.
#pragma once

#include <optional>

#include "core/shape_rules.hpp"

namespace stridewise {

template <class Dim, class AxisList>
BasicLayout<Dim> permuted(const BasicLayout<Dim>& layout, const AxisList& axes) {
  BasicLayout<Dim> result{{}, {}, layout.offset};
  for (const auto given : axes) {
    const int axis = normalize_axis(given, layout.ndim());
    result.add_axis(layout.shape[axis], layout.strides[axis]);
  }
  return result;
}

template <class Dim>
BasicLayout<Dim> transposed(const BasicLayout<Dim>& layout) {
  BasicLayout<Dim> result = layout;
  for (int low = 0, high = layout.ndim() - 1; high >= 0; ++low, --high) {
    result.shape[low] = layout.shape[high];
    result.strides[low] = layout.strides[high];
  }
  return result;
}

template <class Dim>
BasicLayout<Dim> transposed(const BasicLayout<Dim>& layout, const Axes& axes) {
  if (axes.size() != layout.ndim()) {
    fail<ValueError>({"axes ", axes, " don't match array of dimension ", layout.ndim()});
  }
  normalize_axes(axes, layout.ndim());
  return permuted(layout, axes);
}

/// The shape that `reshape` is asked for, with its -1 worked out.
template <class Dim>
SmallVector<Dim> resolved_shape(const Dim& count, const SmallVector<Dim>& asked, int itemsize) {
  SmallVector<Dim> shape = asked;
  int unknown = -1;
  Dim known = 1;
  bool fits = true;
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] < 0) {
      if (unknown >= 0) fail<ValueError>({"can only specify one unknown dimension, not ", asked});
      unknown = axis;
    } else {
      fits = try_multiply(known, shape[axis]) && fits;
    }
  }
  if (unknown >= 0 && fits && !(known == 0)) {
    shape[unknown] = quotient(count, known);
    known = known * shape[unknown];
  } else if (unknown >= 0) {
    fits = false;
  }
  if (!fits || known != count) {
    fail<ValueError>({"cannot reshape array of size ", count, " into shape ", asked});
  }
  check_shape(shape, itemsize);
  return shape;
}

/// The layout that shows the same elements, in C order, in a resolved `shape`, if there is one.
template <class Dim>
std::optional<BasicLayout<Dim>> reshaped(const BasicLayout<Dim>& layout,
                                         const SmallVector<Dim>& shape, int itemsize) {
  if (shape == layout.shape) return layout;
  BasicLayout<Dim> result = dense_layout(shape, itemsize);
  result.offset = layout.offset;
  if (is_contiguous(layout, itemsize)) return result;

  // From the innermost axis out, each run of evenly spaced elements must be shared out whole.
  int axis = shape.size() - 1;
  for (int old = layout.ndim() - 1; old >= 0;) {
    if (layout.shape[old] == 1) {
      --old;
      continue;
    }
    const Dim& step = layout.strides[old];
    Dim run = 1;
    while (old >= 0 && (layout.shape[old] == 1 || layout.strides[old] == step * run)) {
      run = run * layout.shape[old--];
    }
    Dim taken = 1;
    for (; axis >= 0 && (!(taken == run) || shape[axis] == 1); --axis) {
      result.strides[axis] = step * taken;
      taken = taken * shape[axis];
    }
    if (!(taken == run)) return std::nullopt;
  }
  return result;
}

/// As above, in C or Fortran order.
template <class Dim>
std::optional<BasicLayout<Dim>> reshaped(const BasicLayout<Dim>& layout,
                                         const SmallVector<Dim>& shape, int itemsize, Order order) {
  if (order == Order::keep) fail<ValueError>({"order 'K' is not permitted for reshaping"});
  if (resolve_any_order(order, layout, itemsize) == Order::c) {
    return reshaped(layout, shape, itemsize);
  }
  SmallVector<Dim> reversed;
  for (int axis = shape.size() - 1; axis >= 0; --axis) reversed.push_back(shape[axis]);
  const auto result = reshaped(transposed(layout), reversed, itemsize);
  return result ? std::optional(transposed(*result)) : std::nullopt;
}

template <class Dim>
BasicLayout<Dim> broadcast_layout(const BasicLayout<Dim>& layout, const SmallVector<Dim>& shape,
                                  int itemsize) {
  check_shape(shape, itemsize);
  if (layout.ndim() > shape.size() || !may_fill(layout.shape, shape)) {
    fail<ValueError>({"could not broadcast an array of shape ", layout.shape, " to shape ", shape});
  }
  BasicLayout<Dim> result{{}, {}, layout.offset};
  for (int axis = 0; axis < shape.size(); ++axis) {
    result.add_axis(shape[axis], broadcast_stride(layout, axis, shape.size()));
  }
  return result;
}

template <class Dim>
BasicLayout<Dim> squeezed(const BasicLayout<Dim>& layout, const std::optional<Axes>& axes) {
  const AxisMask chosen = normalize_axes(axes, layout.ndim());
  BasicLayout<Dim> result{{}, {}, layout.offset};
  for (int axis = 0; axis < layout.ndim(); ++axis) {
    const Dim& length = layout.shape[axis];
    if (!has_axis(chosen, axis) || (!axes && !(length == 1))) {
      result.add_axis(length, layout.strides[axis]);
    } else if (length != 1) {
      fail<ValueError>({"cannot select an axis to squeeze out which has size not equal to one: ",
                        "axis ", axis, " has size ", length});
    }
  }
  return result;
}

template <class Dim>
BasicLayout<Dim> expanded(const BasicLayout<Dim>& layout, const Axes& axes) {
  const int ndim = layout.ndim() + axes.size();
  check_ndim(ndim);
  const AxisMask added = normalize_axes(axes, ndim);
  BasicLayout<Dim> result{{}, {}, layout.offset};
  for (int axis = 0, old = 0; axis < ndim; ++axis) {
    if (has_axis(added, axis)) {
      result.add_axis(1, 0);
    } else {
      result.add_axis(layout.shape[old], layout.strides[old]);
      ++old;
    }
  }
  return result;
}

template <class Dim>
BasicLayout<Dim> diagonal_layout(const BasicLayout<Dim>& layout, int64_t offset, int64_t axis1,
                                 int64_t axis2) {
  if (layout.ndim() < 2) {
    fail<ValueError>({"diagonal needs at least two dimensions, but got shape ", layout.shape});
  }
  int rows = normalize_axis(axis1, layout.ndim());
  int columns = normalize_axis(axis2, layout.ndim());
  if (rows == columns) fail<ValueError>({"axis1 and axis2 cannot be the same: both are ", rows});
  if (offset < 0) std::swap(rows, columns);
  const Dim skipped =
      smaller(Dim(offset < 0 ? -larger(offset, -INT64_MAX) : offset), layout.shape[columns]);

  BasicLayout<Dim> result{{}, {}, layout.offset};
  for (int axis = 0; axis < layout.ndim(); ++axis) {
    if (axis != rows && axis != columns) result.add_axis(layout.shape[axis], layout.strides[axis]);
  }
  const Dim length = smaller(layout.shape[rows], layout.shape[columns] - skipped);
  result.add_axis(length, layout.strides[rows] + layout.strides[columns]);
  if (!(length == 0)) result.offset = result.offset + skipped * layout.strides[columns];
  return result;
}

/// The layout of the same bytes as elements of another size.
template <class Dim>
BasicLayout<Dim> reinterpreted(BasicLayout<Dim> layout, int old_itemsize, int new_itemsize) {
  if (old_itemsize == new_itemsize) return layout;
  if (layout.ndim() == 0) {
    fail<ValueError>({"cannot view a 0-d array's ", old_itemsize, " bytes as ", new_itemsize});
  }
  Dim& length = layout.shape.back();
  if (length != 1 && element_count(layout.shape) != 0 && layout.strides.back() != old_itemsize) {
    fail<ValueError>(
        {"to change to a dtype of a different size, the last axis must be contiguous"});
  }
  const Dim bytes = length * old_itemsize;
  length = quotient(bytes, Dim(new_itemsize));
  if (length * new_itemsize != bytes) {
    fail<ValueError>({"the last axis has ", bytes, " bytes, which is no multiple of the new ",
                      "dtype's ", new_itemsize});
  }
  layout.strides.back() = new_itemsize;
  return layout;
}

}  // namespace stridewise
