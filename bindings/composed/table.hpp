#pragma once

#include "native/python.hpp"

namespace stridewise::python::composed {

/// Adds the engine's routines to a module, as functions of any of the package's arrays.
void add_routines(PyObject* module);

}  // namespace stridewise::python::composed
