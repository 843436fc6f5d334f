#include "native/dispatch.hpp"

namespace stridewise::python {

void fail_without_data() {
  PyErr_SetString(registry.no_data_error,
                  "this needs the elements of an array, but a meta or traced array has none");
  throw ErrorAlreadySet{};
}

Reference call_without_data(const char* name, FunctionRef<PyObject*()> arguments) {
  // Not only a NoDataError: pybind11's casters drop that, and so leave a plain TypeError.
  if (!registry.call_without_data || !PyErr_ExceptionMatches(PyExc_TypeError)) {
    throw ErrorAlreadySet{};
  }
  PyObject *type = nullptr, *error = nullptr, *traceback = nullptr;
  PyErr_Fetch(&type, &error, &traceback);
  PyErr_NormalizeException(&type, &error, &traceback);
  PyObject* const given = arguments();
  PyObject* const result =
      given ? PyObject_CallFunction(registry.call_without_data, "sNO", name, given, error) : given;
  if (result == Py_NotImplemented) {
    Py_DECREF(result);
    PyErr_Restore(type, error, traceback);
    throw ErrorAlreadySet{};
  }
  for (PyObject* part : {type, error, traceback}) Py_XDECREF(part);
  return Reference::steal(result);
}

}  // namespace stridewise::python
