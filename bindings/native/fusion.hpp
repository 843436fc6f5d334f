// What `jit` needs of the engine: chains, and the checks that each of its calls makes.
#pragma once

#include "native/python.hpp"

namespace stridewise::python {

/// See `_engine/fusion.pyi`.
PyObject* take_apart(PyObject* module, PyObject* const* values, Py_ssize_t count);
PyObject* run_planned(PyObject* module, PyObject* const* values, Py_ssize_t count);

void add_fusion(PyObject* module);

}  // namespace stridewise::python
