#include "casters.hpp"

#include "shortcuts/parameters.hpp"

namespace stridewise::python {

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

PyObject* any_array(py::handle object) {
  if (!is_array(object.ptr())) {
    fail<TypeError>({"expected a Stridewise array, not ", Py_TYPE(object.ptr())->tp_name});
  }
  return object.ptr();
}

Scalar to_scalar_argument(PyObject* object) {
  if (is_plain_number(object)) return to_scalar(object);
  const Tensor a = to_tensor(object);
  if (a.size() != 1) fail<ValueError>({"expected one number, not an array of shape ", a.shape()});
  return to_scalar(to_number(a.bytes(), a.dtype()).get());
}

}  // namespace stridewise::python
