// Reads keys of integers, slices, None and Ellipsis without building a `Key`, since planning them
// would take longer than NumPy's whole subscript. Nothing here runs Python code.
#pragma once

#include <span>

#include "index/basic.hpp"
#include "native/array.hpp"
#include "stridewise/tensor.hpp"

namespace stridewise::python {

using KeyItems = std::span<PyObject* const>;

inline KeyItems items_of(PyObject* const& key) {
  if (!PyTuple_CheckExact(key)) return {&key, 1};
  return {&PyTuple_GET_ITEM(key, 0), static_cast<std::size_t>(PyTuple_GET_SIZE(key))};
}

/// Reads an integer scalar, ours or NumPy's, that fits.
bool read_integer_scalar(PyObject* object, int64_t& value);

/// The same for an int too.
inline bool read_integer(PyObject* object, int64_t& value) {
  if (!PyLong_CheckExact(object)) {
    return !PySlice_Check(object) && !is_exact_array(object) && read_integer_scalar(object, value);
  }
  int overflow = 0;
  value = PyLong_AsLongLongAndOverflow(object, &overflow);
  return overflow == 0;
}

inline bool read_slice(PyObject* object, Slice& slice) {
  const auto* given = reinterpret_cast<PySliceObject*>(object);
  return (given->start == Py_None || read_integer(given->start, slice.start.emplace())) &&
         (given->stop == Py_None || read_integer(given->stop, slice.stop.emplace())) &&
         (given->step == Py_None || read_integer(given->step, slice.step));
}

/// The shortcut for one plain int per axis: the element's address, or null for any other key.
inline char* find_element(const Tensor& a, KeyItems items) {
  if (std::ssize(items) != a.ndim()) return nullptr;
  char* element = a.bytes();
  for (int axis = 0; axis < a.ndim(); ++axis) {
    int64_t index;
    if (!read_integer(items[axis], index)) return nullptr;
    const int64_t position = wrap_negative(index, a.shape()[axis]);
    if (position < 0 || position >= a.shape()[axis]) return nullptr;
    element += position * a.strides()[axis];
  }
  return element;
}

/// The shortcut for a well-formed key of plain ints, slices, None and Ellipsis.
inline bool find_view(const Layout& source, KeyItems items, Layout& view) {
  int64_t spare_axes = source.ndim();
  int ellipses = 0;
  for (PyObject* item : items) {
    if (item == Py_Ellipsis) {
      ++ellipses;
    } else if (PySlice_Check(item) || PyLong_CheckExact(item)) {
      --spare_axes;
    } else if (item != Py_None) {
      if (int64_t index; !read_integer(item, index)) return false;
      --spare_axes;
    }
  }
  if (spare_axes < 0 || ellipses > 1 || std::ssize(items) + spare_axes > max_ndim) return false;

  view.offset = source.offset;
  int axis = 0;
  const auto keep_spare_axes = [&] {
    for (; spare_axes > 0; --spare_axes, ++axis)
      view.add_axis(source.shape[axis], source.strides[axis]);
  };
  for (PyObject* item : items) {
    if (item == Py_None) {
      view.add_axis(1, 0);
    } else if (item == Py_Ellipsis) {
      keep_spare_axes();
    } else if (int64_t index; read_integer(item, index)) {
      view.offset += checked_position(index, source.shape[axis], axis) * source.strides[axis];
      ++axis;
    } else if (Slice slice; PySlice_Check(item) && read_slice(item, slice)) {
      add_sliced_axis(view, slice, source.shape[axis], source.strides[axis]);
      ++axis;
    } else {
      return false;
    }
  }
  keep_spare_axes();
  return true;
}

}  // namespace stridewise::python
