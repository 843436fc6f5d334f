#include "native/dispatch.hpp"

namespace stridewise::python {

void fail_without_data() {
  PyErr_SetString(registry.no_data_error,
                  "this needs the elements of an array, but a meta or traced array has none");
  throw ErrorAlreadySet{};
}

Reference call_rule(PyObject* primitive, PyObject* arguments, const char* attribute) {
  const Reference kept = Reference::steal(arguments);
  const Reference rule = Reference::steal(PyObject_GetAttrString(primitive, attribute));
  if (rule.get() == Py_None) fail_without_data();
  return Reference::steal(
      surviving_exit([&] { return PyObject_Call(rule.get(), arguments, nullptr); }));
}

}  // namespace stridewise::python
