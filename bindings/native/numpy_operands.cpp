#include "native/numpy_operands.hpp"

#include "core/tensor.hpp"
#include "native/buffer.hpp"
#include "native/numpy_api.hpp"

namespace stridewise::python {
namespace {

std::optional<DType> dtype_of_numpy_array(PyObject* object) {
  if (Py_TYPE(object) != numpy_array_type) return {};
  return dtype_of_descriptor(PyArray_DESCR(reinterpret_cast<PyArrayObject*>(object)));
}

}  // namespace

void find_numpy_types() {
  if (PyArray_ImportNumPyAPI() < 0) throw ErrorAlreadySet{};
  numpy_array_type = &PyArray_Type;
  numpy_dtype_type = &PyArrayDescr_Type;
  for (int i = 0; i < dtype_count; ++i) {
    if (type_numbers[i] == NPY_NOTYPE) continue;
    numpy_scalar_types[i] = PyArray_DescrFromType(type_numbers[i])->typeobj;
  }
}

bool is_readable_numpy_array(PyObject* object) { return dtype_of_numpy_array(object).has_value(); }

int numpy_rank(PyObject* array) { return PyArray_NDIM(reinterpret_cast<PyArrayObject*>(array)); }

Reference try_view_of_numpy(PyObject* object) {
  const std::optional<DType> dtype = dtype_of_numpy_array(object);
  auto* const array = reinterpret_cast<PyArrayObject*>(object);
  if (!dtype || (PyArray_FLAGS(array) & ~plain_flags)) return {};
  const int ndim = PyArray_NDIM(array);
  Shape shape(PyArray_DIMS(array), PyArray_DIMS(array) + ndim);
  if (std::ranges::find(shape, 0) != shape.end()) return {};
  Strides strides(PyArray_STRIDES(array), PyArray_STRIDES(array) + ndim);
  return wrap(borrow(PyArray_DATA(array), std::move(shape), std::move(strides), *dtype,
                     PyArray_ISWRITEABLE(array), release_object, Py_NewRef(object)),
              nullptr, object);
}

}  // namespace stridewise::python
