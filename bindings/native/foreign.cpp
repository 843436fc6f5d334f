#include "native/foreign.hpp"

#include "native/numpy_operands.hpp"

namespace stridewise::python {
namespace {

bool is_numpys_own(PyObject* object) {
  return Py_TYPE(object) == numpy_array_type || PyObject_TypeCheck(object, registry.numpy_scalar) ||
         PyObject_TypeCheck(object, numpy_dtype_type);
}

}  // namespace

bool overrides_ufuncs(PyObject* array) {
  static PyObject* const name =
      Reference::steal(PyUnicode_InternFromString("__array_ufunc__")).release();
  return _PyType_Lookup(Py_TYPE(array), name) != _PyType_Lookup(registry.ndarray, name);
}

bool is_otherwise_plain(PyObject* object, Search search) {
  if (object == Py_None || PyUnicode_Check(object) || PyType_Check(object)) return true;
  if (PyList_CheckExact(object) || PyTuple_CheckExact(object)) {
    for (Py_ssize_t i = 0; search.depth > 0 && i < Py_SIZE(object); ++i) {
      const Reference item = Reference::borrow(PySequence_Fast_GET_ITEM(object, i));
      if (!is_plain(item.get(), {search.depth - 1, search.for_ufuncs})) return false;
    }
    return true;
  }
  if (is_numpys_own(object)) return true;
  if (is_array(object)) return search.for_ufuncs && !overrides_ufuncs(object);
  return object == Py_Ellipsis || PySlice_Check(object) ||
         PyObject_TypeCheck(object, registry.symbolic_number);
}

Reference offer_call(PyObject* handler, PyObject* callee, PyObject* const* values, Py_ssize_t count,
                     PyObject* keywords) {
  const Reference arguments = Reference::steal(PyTuple_New(count));
  for (Py_ssize_t i = 0; i < count; ++i) PyTuple_SET_ITEM(arguments.get(), i, Py_NewRef(values[i]));
  const Reference options = Reference::steal(PyDict_New());
  for (Py_ssize_t i = 0; keywords && i < PyTuple_GET_SIZE(keywords); ++i) {
    if (PyDict_SetItem(options.get(), PyTuple_GET_ITEM(keywords, i), values[count + i]) < 0) {
      throw ErrorAlreadySet{};
    }
  }
  return result_in(call(handler, callee, arguments.get(), options.get()));
}

PyObject* retry_call(PyObject* callee, PyObject* const* values, Py_ssize_t count,
                     PyObject* keywords) {
  if (!PyErr_ExceptionMatches(PyExc_TypeError) && !PyErr_ExceptionMatches(PyExc_ValueError) &&
      !PyErr_ExceptionMatches(PyExc_OverflowError)) {
    return nullptr;
  }
  PyObject *type = nullptr, *error = nullptr, *traceback = nullptr;
  PyErr_Fetch(&type, &error, &traceback);
  PyErr_NormalizeException(&type, &error, &traceback);
  PyObject* const result = guarded([&]() -> PyObject* {
    if (!PyObject_HasAttrString(callee, "_retry")) return nullptr;
    const Reference retry = Reference::steal(PyObject_GetAttrString(callee, "_retry"));
    return offer_call(retry.get(), error, values, count, keywords).release();
  });
  if (!result && !PyErr_Occurred()) {
    PyErr_Restore(type, error, traceback);
  } else {
    for (PyObject* part : {type, error, traceback}) Py_XDECREF(part);
  }
  return result;
}

Reference result_in(const Reference& answer) {
  if (answer.get() == Py_None) return {};
  return Reference::steal(PySequence_GetItem(answer.get(), 0));
}

}  // namespace stridewise::python
