// Between Python's numbers and elements.
#pragma once

#include "native/python.hpp"
#include "stridewise/tensor.hpp"

namespace stridewise::python {

/// Whether it is exactly a bool, int, float or complex: a scalar without a dtype.
inline bool is_plain_number(PyObject* object) {
  return PyFloat_CheckExact(object) || PyLong_CheckExact(object) || PyBool_Check(object) ||
         PyComplex_CheckExact(object);
}

/// The value of an instance of one of those types.
Scalar to_scalar(PyObject* number);

/// One element as a Python number.
Reference to_number(const char* element, DType dtype);

Reference to_list(const Tensor& a);

}  // namespace stridewise::python
