#include "native/dispatch.hpp"

namespace stridewise::python {
namespace {

PyObject* try_eager_first(PyObject* name_and_eager, PyObject* const* values, Py_ssize_t count) {
  PyObject* const eager = PyTuple_GET_ITEM(name_and_eager, 1);
  if (PyObject* result = PyObject_Vectorcall(eager, values, count, nullptr)) return result;
  const auto pack = [&] {
    PyObject* tuple = PyTuple_New(count);
    for (Py_ssize_t i = 0; tuple && i < count; ++i) {
      PyTuple_SET_ITEM(tuple, i, Py_NewRef(values[i]));
    }
    return tuple;
  };
  const char* name = PyBytes_AS_STRING(PyTuple_GET_ITEM(name_and_eager, 0));
  return guarded([&] { return call_without_data(name, pack).release(); });
}

}  // namespace

void fail_without_data() {
  PyErr_SetString(registry.no_data_error,
                  "this needs the elements of an array, but a meta or traced array has none");
  throw ErrorAlreadySet{};
}

Reference call_without_data(const char* name, FunctionRef<PyObject*()> arguments) {
  // pybind11 turns the NoDataError of an integer argument into a TypeError of its own.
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

Reference dispatching(Reference name, Reference eager) {
  static PyMethodDef method{
      "primitive", reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(try_eager_first)),
      METH_FASTCALL, nullptr};
  const Reference pair = Reference::steal(PyTuple_Pack(2, name.get(), eager.get()));
  return Reference::steal(PyCFunction_New(&method, pair.get()));
}

}  // namespace stridewise::python
