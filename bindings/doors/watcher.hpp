// The iterator through which a door times a loop.
#pragma once

#include "doors/door.hpp"

namespace stridewise::python::doors {

/// Makes what `watch` needs, once. False after an error.
bool prepare_watchers();

/// `watch(site, nest_lines, iterable)`, or without the last for a `while` loop. The lines are
/// those of a loop that has inner ones, and else 0.
PyObject* watch(PyObject* self, PyObject* const* arguments, Py_ssize_t count);

}  // namespace stridewise::python::doors
