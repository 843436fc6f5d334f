#pragma once

#include "native/python.hpp"
#include "stridewise/tensor.hpp"

namespace stridewise::python {

/// A view of an object's buffer, with its strides, as elements of `dtype`. It keeps the object
/// alive.
Tensor borrow_buffer(PyObject* exporter, DType dtype);

/// A `Storage::Release` that gives back a reference to the owner of the memory.
void release_object(void* object);

}  // namespace stridewise::python
