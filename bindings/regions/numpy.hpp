// NumPy's arrays and scalars, through its C API. Only numpy.cpp includes that.
#pragma once

#include <optional>

#include "machine/values/objects.hpp"
#include "native/python.hpp"

namespace stridewise::python::regions {

using machine::Family;
using machine::Tag;
using machine::Value;

/// Comes before all that follows.
void import_numpy();

/// The elements of an exact `numpy.ndarray` that the engine can take as it is. They are valid while
/// the object is.
std::optional<Tensor> machine_elements(PyObject* object);

/// Whether such an array is still what `machine_elements` found.
bool has_elements(PyObject* array, const Tensor& elements);

/// The value of one of NumPy's own scalars; else unbound.
Value numpy_scalar(PyObject* object);

/// What a `numpy.dtype` is in the engine.
std::optional<DType> numpy_dtype(PyObject* object);
Reference to_numpy_dtype(DType dtype);

/// An array that is a view of `base`, or without one takes over the tensor's memory as its own.
Reference to_numpy_array(const Tensor& tensor, PyObject* base);

Reference to_numpy_scalar(const char* element, DType dtype);

}  // namespace stridewise::python::regions
