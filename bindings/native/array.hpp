// The base type of `ndarray`. It is made with CPython's own API and holds its tensor inline, since
// a pybind11 instance costs several times what NumPy spends on a whole slice.
#pragma once

#include "native/dispatch.hpp"
#include "native/python.hpp"
#include "stridewise/tensor.hpp"

namespace stridewise::python {

struct Array {
  PyObject ob_base;
  Tensor tensor;
  PyObject* base;  ///< Whose memory this is a view of, or null.
  PyObject* weak_references;
  int users;  ///< Calls that refer to `tensor` just now. It may be replaced only if there are none.
  bool has_data;  ///< If not, `tensor` is an empty vector, and `base` describes the array.
};

inline Array* as_array(PyObject* object) { return reinterpret_cast<Array*>(object); }
inline const Tensor& tensor_of(PyObject* object) { return as_array(object)->tensor; }

inline bool is_array(PyObject* object) {
  // The package's own classes are known by one slot, which spares a walk through their bases.
  PyTypeObject* type = Py_TYPE(object);
  return type->tp_dealloc == registry.array_base->tp_dealloc ||
         PyType_IsSubtype(type, registry.array_base);
}

/// For an array: raises NoDataError if it is a meta or traced one.
inline PyObject* with_data(PyObject* array) {
  if (!as_array(array)->has_data) [[unlikely]] {
    fail_without_data();
  }
  return array;
}

/// For an array: whether it is one of the scalar types.
inline bool is_scalar(PyObject* array) {
  return Py_TYPE(array) == registry.scalar_types[static_cast<int>(tensor_of(array).dtype())];
}

/// Keeps an array's tensor in place while other Python code, or another thread, may run.
class Pinned {
 public:
  Pinned() = default;
  explicit Pinned(Reference array) { pin(std::move(array)); }
  explicit Pinned(PyObject* array) : Pinned(Reference::borrow(array)) {}
  Pinned(const Pinned&) = delete;
  Pinned& operator=(const Pinned&) = delete;
  ~Pinned() {
    if (object()) --as_array(object())->users;
  }

  /// For one that is still empty.
  const Tensor& pin(Reference array) {
    with_data(array.get());
    array_ = std::move(array);
    ++as_array(object())->users;
    return tensor();
  }
  PyObject* object() const { return array_.get(); }
  const Tensor& tensor() const { return tensor_of(object()); }

 private:
  Reference array_;
};

/// A new object of `type`, by default `ndarray`.
Reference wrap(Tensor&& tensor, PyTypeObject* type = nullptr, PyObject* base = nullptr);

/// A result made from the array `parent`: of its class, or of `type`, and with a `base` if it is a
/// view. A scalar's results are plain arrays, and never views.
Reference wrap_derived(Tensor&& tensor, PyObject* parent, PyTypeObject* type = nullptr);

/// A tuple of new arrays.
Reference wrap_each(SmallVector<Tensor, 2>&& tensors);

/// A scalar that takes over a 0-d tensor which nothing else refers to.
inline Reference wrap_scalar(Tensor&& tensor) {
  PyTypeObject* type = registry.scalar_types[static_cast<int>(tensor.dtype())];
  return wrap(std::move(tensor), type);
}

/// A scalar whose element is yet to be written.
Reference new_scalar(DType dtype);

/// A scalar that holds a copy of one element.
Reference copy_to_scalar(const char* element, DType dtype);

/// Gives an array another tensor. Throws ValueError if a call is using the present one.
void rebind(PyObject* array, Tensor tensor);

/// Exchanges all that two arrays of streamlined classes are, their classes too. Throws ValueError
/// if a call is using either.
void exchange(PyObject* a, PyObject* b);

/// Gives a direct subclass with empty `__slots__` the base type's cheap allocation.
void streamline(PyTypeObject* type);

Reference make_array_type();

}  // namespace stridewise::python
