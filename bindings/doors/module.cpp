// Doors: the cheap tests that stand in a program's own code, and say when the rest of a call should
// move to the machine. This is a module of its own, since a program that never imports NumPy must
// not wait for the engine. It has no Python frames, so a debugger steps over it.
#include "doors/door.hpp"

#include <frameobject.h>

#include <cstring>

#include "doors/watcher.hpp"
#include "supported_interpreter.hpp"

namespace stridewise::python::doors {
namespace {

/// The door of the code that a function has now, or None. No audit hook is told.
PyObject* door_of(PyObject* module, PyObject* function) {
  if (!PyFunction_Check(function)) Py_RETURN_NONE;
  PyObject* const type = PyDict_GetItemString(PyModule_GetDict(module), "Door");
  PyObject* const constants =
      reinterpret_cast<PyCodeObject*>(PyFunction_GET_CODE(function))->co_consts;
  // The doors of inner functions come later.
  for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(constants); ++i) {
    PyObject* const constant = PyTuple_GET_ITEM(constants, i);
    if (PyObject_TypeCheck(constant, reinterpret_cast<PyTypeObject*>(type)))
      return Py_NewRef(constant);
  }
  Py_RETURN_NONE;
}

/// Calls `report(function)` whenever a function's `__code__` is about to be read.
PyObject* watch_readers(PyObject*, PyObject* report) {
  const Py_AuditHookFunction hook = [](const char* event, PyObject* arguments, void* callback) {
    if (std::strcmp(event, "object.__getattr__") != 0 || PyTuple_GET_SIZE(arguments) != 2 ||
        !PyFunction_Check(PyTuple_GET_ITEM(arguments, 0))) {
      return 0;
    }
    PyObject* const result =
        PyObject_CallOneArg(static_cast<PyObject*>(callback), PyTuple_GET_ITEM(arguments, 0));
    Py_XDECREF(result);
    return result ? 0 : -1;
  };
  if (PySys_AddAuditHook(hook, Py_NewRef(report)) < 0) return nullptr;
  Py_RETURN_NONE;
}

/// Before Python 3.13, `f_locals` is a copy, which this writes back.
PyObject* write_locals(PyObject*, PyObject* frame) {
  if (!PyFrame_Check(frame)) return PyErr_Format(PyExc_TypeError, "expected a frame");
  PyFrame_LocalsToFast(reinterpret_cast<PyFrameObject*>(frame), 0);
  Py_RETURN_NONE;
}

bool add(PyObject* module, const char* name, PyObject* value) {
  const bool is_added = PyModule_AddObjectRef(module, name, value) == 0;
  Py_XDECREF(value);
  return is_added;
}

PyObject* make_module() {
  if (!check_interpreter()) return nullptr;
  static PyMethodDef functions[] = {{"door_of", door_of, METH_O, nullptr},
                                    {"watch_readers", watch_readers, METH_O, nullptr},
                                    {"write_locals", write_locals, METH_O, nullptr},
                                    {}};
  static PyModuleDef definition{PyModuleDef_HEAD_INIT,
                                "stridewise._doors",
                                nullptr,
                                -1,
                                functions,
                                nullptr,
                                nullptr,
                                nullptr,
                                nullptr};
  PyObject* const module = prepare_watchers() ? PyModule_Create(&definition) : nullptr;
  if (module && add(module, "Door", make_door_type()) &&
      add(module, "allocations", PyCapsule_New(&allocations, Allocations::name, nullptr))) {
    return module;
  }
  Py_XDECREF(module);
  return nullptr;
}

}  // namespace
}  // namespace stridewise::python::doors

// NOLINTNEXTLINE(bugprone-reserved-identifier): Python gives it its name
PyMODINIT_FUNC PyInit__doors() { return stridewise::python::doors::make_module(); }
