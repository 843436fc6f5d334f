#include "define.hpp"

#include "shortcuts/parameters.hpp"

namespace stridewise::python {
namespace {

/// Every error leaves this as Python's, since a TypeError is the signal to look for a rule.
PyObject* call_eagerly(const Primitive& primitive, PyObject* const* values, Py_ssize_t count) {
  return guarded([&]() -> PyObject* {
    if (count != primitive.arity) {
      fail<TypeError>(
          {primitive.method.ml_name, "() takes ", primitive.arity, " arguments, not ", count});
    }
    try {
      return primitive.call(values);
    } catch (py::error_already_set& error) {
      error.restore();
    } catch (const py::builtin_exception& error) {
      error.set_error();
    }
    return nullptr;
  });
}

PyObject* call_primitive(PyObject* capsule, PyObject* const* values, Py_ssize_t count) {
  const auto& primitive = *static_cast<const Primitive*>(PyCapsule_GetPointer(capsule, nullptr));
  if (PyObject* result = call_eagerly(primitive, values, count)) return result;
  const auto pack = [&] {
    PyObject* tuple = PyTuple_New(count);
    for (Py_ssize_t i = 0; tuple && i < count; ++i) {
      PyTuple_SET_ITEM(tuple, i, Py_NewRef(values[i]));
    }
    return tuple;
  };
  return guarded([&] { return call_without_data(primitive.rule.c_str(), pack).release(); });
}

}  // namespace

void Primitive::fail_argument(PyObject* value) const {
  fail<TypeError>(
      {method.ml_name, "() got an argument of the wrong type, ", Py_TYPE(value)->tp_name});
}

void add_primitive(py::module_& module, const char* name, std::unique_ptr<Primitive> primitive) {
  const std::string path = std::string(py::str(module.attr("__name__"))) + "." + name;
  primitive->rule = path.substr(path.find('.', path.rfind("_engine.")) + 1);
  PyMethodDef& method = primitive->method;
  method = {name, reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(call_primitive)),
            METH_FASTCALL, nullptr};
  // Functions of an extension module last as long as the process, so nothing frees the capsule.
  const Reference capsule = Reference::steal(PyCapsule_New(primitive.release(), nullptr, nullptr));
  module.attr(name) = to_object(Reference::steal(PyCFunction_New(&method, capsule.get())));
}

std::int64_t to_integer(PyObject* object) {
  const Py_ssize_t value = PyNumber_AsSsize_t(object, PyExc_ValueError);
  if (value == -1 && PyErr_Occurred()) throw ErrorAlreadySet{};
  return value;
}

Shape to_integers(py::handle object) {
  const auto to_length = [](py::handle item) {
    if (PyBool_Check(item.ptr())) fail<TypeError>({"an integer is required, not a bool"});
    return to_integer(item.ptr());
  };
  if (Shape plain; read_plain(object.ptr(), plain)) return plain;
  const bool is_single = is_array(object.ptr()) ? tensor_of(object.ptr()).ndim() == 0
                                                : !PySequence_Check(object.ptr());
  if (is_single) return {to_length(object)};
  Shape integers;
  for (const py::handle item : object) {
    integers.push_back(to_length(item));
    if (integers.size() > max_ndim)
      fail<ValueError>({"an array has at most ", max_ndim, " dimensions"});
  }
  return integers;
}

PyObject* checked_array(py::handle object) {
  if (!is_array(object.ptr())) {
    fail<TypeError>({"expected a Stridewise array, not ", Py_TYPE(object.ptr())->tp_name});
  }
  return with_data(object.ptr());
}

Scalar to_scalar_argument(PyObject* object) {
  if (is_plain_number(object)) return to_scalar(object);
  const Tensor a = to_tensor(object);
  if (a.size() != 1) fail<ValueError>({"expected one number, not an array of shape ", a.shape()});
  return to_scalar(to_number(a.bytes(), a.dtype()).get());
}

}  // namespace stridewise::python
