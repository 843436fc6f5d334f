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

std::optional<Tensor> numpy_elements(PyObject* object, bool keeps_alive) {
  const std::optional<DType> dtype = dtype_of_numpy_array(object);
  auto* const array = reinterpret_cast<PyArrayObject*>(object);
  if (!dtype || (PyArray_FLAGS(array) & ~plain_flags)) return {};
  const int ndim = PyArray_NDIM(array);
  return borrow(PyArray_DATA(array), {PyArray_DIMS(array), PyArray_DIMS(array) + ndim},
                {PyArray_STRIDES(array), PyArray_STRIDES(array) + ndim}, *dtype,
                PyArray_ISWRITEABLE(array), keeps_alive ? release_object : nullptr,
                keeps_alive ? Py_NewRef(object) : nullptr);
}

Reference try_view_of_numpy(PyObject* object) {
  std::optional<Tensor> elements = numpy_elements(object, true);
  return elements && elements->size() > 0 ? wrap(std::move(*elements), nullptr, object)
                                          : Reference();
}

}  // namespace stridewise::python
