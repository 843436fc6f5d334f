#pragma once

#include "native/python.hpp"
#include "stridewise/tensor.hpp"

namespace stridewise::python {

/// A view of an object's buffer, with its strides, as elements of `dtype`. It keeps the object
/// alive.
Tensor borrow_buffer(PyObject* exporter, DType dtype);

}  // namespace stridewise::python
