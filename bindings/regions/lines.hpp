// Runs the loop of one of NumPy's generalized ufuncs on the engine's threads.
#pragma once

#include "native/python.hpp"

namespace stridewise::python::regions {

/// `map_lines(ufunc, number, a, factor, out)`, for the loop with this number of a ufunc whose
/// signature is `(n),()->(m)`, along the last axes of NumPy's arrays. `factor` has the bytes of the
/// second operand. False, with nothing done, unless the engine can take the arrays as they are.
PyObject* map_ufunc_lines(PyObject* module, PyObject* arguments);

}  // namespace stridewise::python::regions
