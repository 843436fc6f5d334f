// Goes through a call without its effects, for `explain`: on copies of the arrays, a few turns of
// each loop, and with a placeholder for each value that only a real call would have.
#pragma once

#include "native/python.hpp"

namespace stridewise::python::regions {

/// `rehearse(library, observer, function, *args, **kwargs)`: whether the machine takes the call.
PyObject* rehearse(PyObject* module, PyObject* const* arguments, Py_ssize_t count,
                   PyObject* keywords);

}  // namespace stridewise::python::regions
