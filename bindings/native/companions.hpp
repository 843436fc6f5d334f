// `a.flags`, `a.flat` and `iter(a)`: small objects that hold an array. The package's classes derive
// from the first two types, which serve the commonest uses without a Python frame.
#pragma once

#include "native/python.hpp"

namespace stridewise::python {

/// The type `_engine.Flags`.
Reference make_flags_type();

/// The type `_engine.Flat`.
Reference make_flat_type();

/// An instance of a class that derives from either.
Reference make_companion(PyTypeObject* type, PyObject* array);

/// Gives a direct subclass with empty `__slots__` its base type's deallocator, which is faster.
void streamline_companion(PyTypeObject* type);

}  // namespace stridewise::python
