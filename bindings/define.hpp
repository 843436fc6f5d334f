// Binds engine functions with pybind11, and converts their arguments and results.
#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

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

/// `object` if it is one of our arrays. Throws TypeError, or raises NoDataError.
PyObject* checked_array(py::handle object);

/// A bound function with positional arguments. pybind11's casters convert them, but its dispatcher,
/// which costs as much as a small operation, is left out.
struct Primitive {
  explicit Primitive(int arity) : arity(arity) {}
  virtual ~Primitive() = default;
  virtual PyObject* call(PyObject* const* values) const = 0;
  [[noreturn]] void fail_argument(PyObject* value) const;

  int arity;
  std::string rule;  ///< Its name in the package's rules: "reshape", "sorting.sort".
  PyMethodDef method{};
};

template <class Function, class Type = py::detail::function_signature_t<Function>>
struct PrimitiveOf;

template <class Function, class Result, class... Arguments>
struct PrimitiveOf<Function, Result(Arguments...)> final : Primitive {
  explicit PrimitiveOf(Function function) : Primitive(sizeof...(Arguments)), function(function) {}

  PyObject* call(PyObject* const* values) const override {
    return call_with(values, py::detail::make_caster<Arguments>()...);
  }

  PyObject* call_with(PyObject* const* values,
                      py::detail::make_caster<Arguments>&&... casters) const {
    ((casters.load(*values, true) ? void(++values) : fail_argument(*values)), ...);
    if constexpr (std::is_void_v<Result>) {
      function(py::detail::cast_op<Arguments>(std::move(casters))...);
      Py_RETURN_NONE;
    } else {
      return py::detail::make_caster<Result>::cast(
                 function(py::detail::cast_op<Arguments>(std::move(casters))...),
                 py::return_value_policy::move, {})
          .ptr();
    }
  }

  Function function;
};

/// Adds it to `module`. Given no data, it goes to the package's rule of the same name.
void add_primitive(py::module_& module, const char* name, std::unique_ptr<Primitive> primitive);

/// Binds a primitive: an engine function that the package composes its API from. Each needs a rule
/// in stridewise/_meta/rules, or else raises NoDataError for meta and traced arrays.
template <class Function>
void define(py::module_& module, const char* name, Function function) {
  add_primitive(module, name, std::unique_ptr<Primitive>(new PrimitiveOf<Function>(function)));
}

/// The same for one that computes with floats: its flags become warnings that name `operation`.
template <class Result, class... Arguments>
void define_reporting(py::module_& module, const char* name, const char* operation,
                      Result (*function)(Arguments...)) {
  define(module, name, [operation, function](Arguments... arguments) {
    return reporting_float_errors(operation, [&] { return function(arguments...); });
  });
}

/// The same for one whose result keeps the class of its first argument, and may be a view of it.
template <class... Arguments>
void define_derived(py::module_& module, const char* name,
                    Tensor (*function)(const Tensor&, Arguments...)) {
  define(module, name, [function](py::handle array, Arguments... arguments) {
    const Pinned a(checked_array(array));
    return to_object(wrap_derived(function(a.tensor(), arguments...), a.object()));
  });
}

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

inline Tensor to_tensor(PyObject* object) { return tensor_of(to_array(object).get()); }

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
/// From a ufunc object.
template <>
struct type_caster<sw::Operation>
    : sw::python::ThrowingCaster<sw::Operation, sw::python::operation_of> {};

}  // namespace pybind11::detail
