// Converts the arguments and results of engine functions, as casters of pybind11.
#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "index/plan.hpp"
#include "native/convert.hpp"
#include "native/errors.hpp"
#include "native/subscript.hpp"
#include "native/ufunc.hpp"

namespace py = pybind11;

namespace stridewise::python {

inline py::object to_object(Reference reference) {
  return py::reinterpret_steal<py::object>(reference.release());
}

/// Anything with `__index__`.
std::int64_t to_integer(PyObject* object);

/// An int or a sequence of ints, as for `shape` and `axis`.
Shape to_integers(py::handle object);

/// `object` if it is one of our arrays. Throws TypeError.
PyObject* any_array(py::handle object);

/// The same, but one without data raises NoDataError.
inline PyObject* checked_array(py::handle object) { return with_data(any_array(object)); }

/// A caster whose errors name their cause: `Convert` throws, where pybind11 would list signatures.
template <class T, auto Convert>
struct ThrowingCaster {
  static constexpr auto name = py::detail::const_name("object");
  template <class U>
  using cast_op_type = py::detail::movable_cast_op_type<U>;

  bool load(py::handle source, bool) {
    value.emplace(Convert(source.ptr()));
    return true;
  }
  // NOLINTBEGIN(bugprone-unchecked-optional-access): pybind11 loads first.
  operator T*() { return &*value; }
  operator T&() { return *value; }
  operator T&&() && { return std::move(*value); }
  // NOLINTEND(bugprone-unchecked-optional-access)

  std::optional<T> value;
};

inline Tensor to_tensor(PyObject* object) {
  return is_exact_array(object) ? tensor_of(object) : tensor_of(to_array(object).get());
}

/// A Python number, or the value of a 0-d array.
Scalar to_scalar_argument(PyObject* object);

}  // namespace stridewise::python

namespace pybind11::detail {

namespace sw = stridewise;

template <>
struct type_caster<sw::Tensor> : sw::python::ThrowingCaster<sw::Tensor, sw::python::to_tensor> {
  static handle cast(sw::Tensor tensor, return_value_policy, handle) {
    return sw::python::wrap(std::move(tensor)).release();
  }
};

template <>
struct type_caster<sw::DType> : sw::python::ThrowingCaster<sw::DType, sw::python::to_dtype> {
  static handle cast(sw::DType dtype, return_value_policy, handle) {
    return Py_NewRef(sw::python::dtype_object(dtype));
  }
};

template <>
struct type_caster<sw::Shape> : sw::python::ThrowingCaster<sw::Shape, sw::python::to_integers> {
  static handle cast(const sw::Shape& shape, return_value_policy, handle) {
    tuple result(shape.size());
    for (int i = 0; i < shape.size(); ++i) result[i] = shape[i];
    return result.release();
  }
};

/// Axes and counts: pybind11's own caster would answer a float with a list of signatures.
template <>
struct type_caster<std::int64_t>
    : sw::python::ThrowingCaster<std::int64_t, sw::python::to_integer> {
  static handle cast(std::int64_t value, return_value_policy, handle) {
    return PyLong_FromLongLong(value);
  }
};

template <>
struct type_caster<sw::Order> : sw::python::ThrowingCaster<sw::Order, sw::python::to_order> {};
template <>
struct type_caster<sw::Casting> : sw::python::ThrowingCaster<sw::Casting, sw::python::to_casting> {
};
template <>
struct type_caster<sw::Key> : sw::python::ThrowingCaster<sw::Key, sw::python::to_key> {};
template <>
struct type_caster<sw::Scalar>
    : sw::python::ThrowingCaster<sw::Scalar, sw::python::to_scalar_argument> {};
/// To a list with a tuple for each item of a key.
template <>
struct type_caster<sw::SmallVector<sw::Placement, 6>> {
  static handle cast(const sw::SmallVector<sw::Placement, 6>& placements, return_value_policy,
                     handle) {
    list each;
    for (const sw::Placement& item : placements) {
      each.append(make_tuple(item.first_axis, item.axes, item.first_result_axis, item.result_axes));
    }
    return each.release();
  }
};

/// From a ufunc object.
template <>
struct type_caster<sw::Operation>
    : sw::python::ThrowingCaster<sw::Operation, sw::python::operation_of> {};

}  // namespace pybind11::detail
