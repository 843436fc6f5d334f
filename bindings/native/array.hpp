// The base type of `ndarray`. It is made with CPython's own API and holds its tensor inline, since
// a pybind11 instance costs several times what NumPy spends on a whole slice.
#pragma once

#include "native/dispatch.hpp"
#include "native/python.hpp"
#include "stridewise/tensor.hpp"

namespace stridewise::python {

struct Array {
  PyObject ob_base;
  alignas(8) char element[16];  ///< A scalar's, in the place where NumPy and CPython look for it.
  Tensor tensor;
  PyObject* base;  ///< Whose memory this is a view of, or null.
  PyObject* weak_references;
  int users;  ///< Calls that refer to `tensor` just now. It may be replaced only if there are none.
  bool has_data;  ///< If not, `tensor` is an empty vector, and `base` describes the array.
  bool is_scalar;
  bool is_frozen;  ///< Whether it is a scalar that has been hashed.
};

inline Array* as_array(PyObject* object) { return reinterpret_cast<Array*>(object); }
inline const Tensor& tensor_of(PyObject* object) { return as_array(object)->tensor; }

/// Whether it is an array of one of the package's own classes, which are known by one slot.
inline bool has_own_class(PyObject* object) {
  return Py_TYPE(object)->tp_dealloc == registry.array_base->tp_dealloc;
}

/// Whether it is any array of ours: also a scalar, one without data, or one of a user's subclass.
inline bool is_array(PyObject* object) {
  return has_own_class(object) || PyType_IsSubtype(Py_TYPE(object), registry.array_base);
}

/// Whether its class is exactly `ndarray`.
inline bool is_exact_array(PyObject* object) { return Py_TYPE(object) == registry.ndarray; }

/// Whether it is a meta or traced array, or a symbolic length.
inline bool is_symbolic(PyObject* object) {
  if (!PyType_HasFeature(Py_TYPE(object), Py_TPFLAGS_HEAPTYPE)) return false;
  if (has_own_class(object)) return !as_array(object)->has_data;
  return registry.symbolic_number && PyObject_TypeCheck(object, registry.symbolic_number);
}

/// For an array: raises NoDataError if it is a meta or traced one.
inline PyObject* with_data(PyObject* array) {
  if (!as_array(array)->has_data) [[unlikely]] {
    fail_without_data();
  }
  return array;
}

/// For an array: whether it is one of the scalar types.
inline bool is_scalar(PyObject* array) { return as_array(array)->is_scalar; }

/// The same for any object. Ask this before `PyFloat_Check` or NumPy's tests, which scalars pass.
inline bool is_exact_scalar(PyObject* object) { return has_own_class(object) && is_scalar(object); }

/// For a scalar: its element, of the dtype of its tensor.
inline char* element_of(PyObject* scalar) { return as_array(scalar)->element; }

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

/// A scalar whose element is yet to be written.
Reference new_scalar(DType dtype);

/// A scalar that holds a copy of one element.
Reference copy_to_scalar(const char* element, DType dtype);

/// A scalar that holds a copy of the element of a 0-d tensor.
inline Reference wrap_scalar(const Tensor& tensor) {
  return copy_to_scalar(tensor.bytes(), tensor.dtype());
}

/// Gives an array another tensor. Throws ValueError if a call is using the present one.
void rebind(PyObject* array, Tensor tensor);

/// Exchanges all that two arrays of streamlined classes are, their classes too. Throws ValueError
/// if a call is using either, or if either is a scalar.
void exchange(PyObject* a, PyObject* b);

/// Gives a direct subclass with empty `__slots__` the base type's cheap allocation.
void streamline(PyTypeObject* type);

Reference make_array_type();

}  // namespace stridewise::python
