// Both extensions keep their state in globals, which one GIL has to guard.
#pragma once

#include <Python.h>

namespace stridewise::python {

/// False, with an ImportError set, in an interpreter that the extensions are not safe in.
inline bool check_interpreter() {
  if (PyInterpreterState_Get() != PyInterpreterState_Main()) {
    PyErr_SetString(PyExc_ImportError, "stridewise cannot be imported in a subinterpreter");
    return false;
  }
#ifdef Py_GIL_DISABLED
  // Python turns the GIL on before it runs such an extension, unless the user has forbidden that.
  PyObject* const sys = PyImport_ImportModule("sys");
  PyObject* const answer = sys ? PyObject_CallMethod(sys, "_is_gil_enabled", nullptr) : nullptr;
  const bool has_gil = answer == Py_True;
  if (answer && !has_gil) {
    PyErr_SetString(PyExc_ImportError,
                    "stridewise needs the GIL, which PYTHON_GIL=0 or -X gil=0 keeps off");
  }
  Py_XDECREF(answer);
  Py_XDECREF(sys);
  return has_gil;
#else
  return true;
#endif
}

}  // namespace stridewise::python
