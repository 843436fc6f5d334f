// Runs the inner loops of NumPy's generalized ufuncs on the engine's arrays: see `_interop`.
#pragma once

#include "native/python.hpp"

namespace stridewise::python {

/// Adds `map_lines` and `decompose`, which `_engine/loops.pyi` describes.
void add_numpy_loops(PyObject* module);

}  // namespace stridewise::python
