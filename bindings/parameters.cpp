#include "parameters.hpp"

namespace stridewise::python {
namespace {

bool has_symbolic_length(PyObject* lengths) {
  if (is_array(lengths) || !PySequence_Check(lengths)) return false;
  int count = 0;
  for (const py::handle length : py::handle(lengths)) {
    if (is_symbolic(length.ptr())) return true;
    if (++count > max_ndim) break;
  }
  return false;
}

Reference try_to_arrays(PyObject* sequence) {
  Reference arrays = Reference::steal(PySequence_List(sequence));
  for (Py_ssize_t i = 0; i < PyList_GET_SIZE(arrays.get()); ++i) {
    Reference array = try_to_array(PyList_GET_ITEM(arrays.get(), i));
    if (!array.get()) return {};
    PyList_SetItem(arrays.get(), i, array.release());
  }
  return arrays;
}

}  // namespace

Reference try_with_data(Parameter parameter, PyObject* value) {
  if (is_symbolic(value)) return {};
  switch (parameter.kind) {
    case ParameterKind::arrays: return try_to_arrays(value);
    case ParameterKind::key: return try_to_plain_key(value);
    case ParameterKind::counts:
      return has_symbolic_length(value) ? Reference() : Reference::borrow(value);
    default: return try_to_array(value);
  }
}

}  // namespace stridewise::python
