// What sets scalars apart from other arrays. array.hpp declares how to make and read them.
#pragma once

#include "core/sanitizer.hpp"
#include "native/array.hpp"

namespace stridewise::python {

/// Dead scalars, kept whole: loops over elements, and lists of them, then allocate nothing.
struct SpareScalars {
  static constexpr int capacity = 4096;  ///< About a megabyte.
  PyObject* last = nullptr;              ///< The `base` of each is the one before it.
  int count = 0;
};
inline SpareScalars spare_scalars[dtype_count];

/// The memory and the tensor of a scalar that is not yet an object.
PyObject* allocate_scalar(DType dtype);

/// As `new_scalar`, for the few callers to whom a call matters.
[[gnu::always_inline]] inline PyObject* take_scalar(DType dtype) {
  auto& spares = spare_scalars[static_cast<int>(dtype)];
  PyObject* scalar = spares.last;
  if (scalar) {
    spares.last = std::exchange(as_array(scalar)->base, nullptr);
    --spares.count;
  } else {
    scalar = allocate_scalar(dtype);
  }
  return PyObject_Init(scalar, registry.scalar_types[static_cast<int>(dtype)]);
}

/// For a scalar whose last reference has gone: whether it has become a spare.
inline bool try_keep_scalar(PyObject* scalar) {
  const Tensor& a = tensor_of(scalar);
  auto& spares = spare_scalars[static_cast<int>(a.dtype())];
  const bool is_kept = !is_address_sanitized && spares.count < SpareScalars::capacity &&
                       a.storage().use_count() == 1 && a.is_writable();
  if (is_kept) {
    as_array(scalar)->base = std::exchange(spares.last, scalar);
    ++spares.count;
  }
  return is_kept;
}

/// Ends the life of one that has not.
void release_scalar(PyObject* scalar);

/// The `__instancecheck__` of the scalar types' class. It asks `__subclasscheck__` only if needed.
Reference make_instance_check();

/// Makes one of NumPy's scalar types a base of a class of ours: before its own base, or after it.
void add_numpy_base(PyTypeObject* type, PyTypeObject* base, bool comes_first);

/// Makes a streamlined class the one for the scalars of `dtype`.
void register_scalar_type(PyTypeObject* type, DType dtype);

}  // namespace stridewise::python
