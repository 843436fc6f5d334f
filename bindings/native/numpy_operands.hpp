// Reads NumPy's own arrays and scalars without running Python code, since programs mix them freely
// with ours. Subclasses, and dtypes that the engine lacks, are left to the package.
#pragma once

#include <optional>

#include "native/array.hpp"

namespace stridewise::python {

inline PyTypeObject* numpy_array_type = nullptr;
inline PyTypeObject* numpy_dtype_type = nullptr;
/// Null for bfloat16.
inline PyTypeObject* numpy_scalar_types[dtype_count] = {};

/// Fills those in, when the module loads.
void find_numpy_types();

/// A scalar's element, or none.
struct Element {
  char* data = nullptr;
  DType dtype = DType::bool_;

  explicit operator bool() const { return data; }
};

/// For exactly one of NumPy's scalar types, which keep their element where ours do.
inline Element numpy_element_in(PyObject* object) {
  if (PyType_HasFeature(Py_TYPE(object), Py_TPFLAGS_HEAPTYPE)) return {};
  for (int i = dtype_count - 1; i >= 0; --i) {
    if (Py_TYPE(object) != numpy_scalar_types[i]) continue;
    return {reinterpret_cast<char*>(object) + offsetof(Array, element), static_cast<DType>(i)};
  }
  return {};
}

/// For a scalar of ours or of NumPy's.
inline Element element_in(PyObject* object) {
  if (is_exact_scalar(object)) return {element_of(object), tensor_of(object).dtype()};
  return numpy_element_in(object);
}

/// Whether it is exactly a `numpy.ndarray`, with a dtype of the engine.
bool is_readable_numpy_array(PyObject* object);

/// The number of axes of such an array.
int numpy_rank(PyObject* array);

/// The elements of such an array, unless it has rare flags. Without `keeps_alive`, which takes as
/// long as a small operation, they are valid only while the caller has the object.
std::optional<Tensor> numpy_elements(PyObject* object, bool keeps_alive = false);

/// Our view of such an array. Null for anything else, and for one that is empty or has rare flags.
Reference try_view_of_numpy(PyObject* object);

}  // namespace stridewise::python
