// A scalar is an array of ours and one of NumPy's scalars at once. NumPy and CPython read its
// element from the object itself, so the object is placed inside its own tensor's storage. There is
// then one copy of the element, which stays valid for as long as any handle on it does.
#include "native/scalars.hpp"

#include <cstddef>
#include <cstring>

#include "core/dispatch_dtype.hpp"
#include "native/numbers.hpp"

namespace stridewise::python {
namespace {

static_assert(offsetof(Array, element) == offsetof(PyFloatObject, ob_fval));
static_assert(offsetof(Array, element) == offsetof(PyComplexObject, cval));

/// Only NumPy's scalars and those without data can count for a type that they do not derive from.
PyObject* check_instance(PyObject* type, PyObject* object) {
  if (PyObject_TypeCheck(object, reinterpret_cast<PyTypeObject*>(type))) Py_RETURN_TRUE;
  const bool may_count = has_own_class(object) ? !as_array(object)->has_data
                                               : PyObject_TypeCheck(object, registry.numpy_scalar);
  if (!may_count) Py_RETURN_FALSE;
  const int counts = PyObject_IsSubclass(reinterpret_cast<PyObject*>(Py_TYPE(object)), type);
  return counts < 0 ? nullptr : PyBool_FromLong(counts);
}

/// A scalar that has been hashed may be the key of a dict, so it can never be written again.
Py_hash_t hash_scalar(PyObject* scalar) {
  Tensor& a = as_array(scalar)->tensor;
  if (!std::exchange(as_array(scalar)->is_frozen, true)) a.set_writable(false);
  if (a.dtype() == DType::float64) return PyFloat_Type.tp_hash(scalar);
  return guarded(
      [&] {
        const Reference number = to_number(element_of(scalar), a.dtype());
        // A NaN equals nothing, so as in Python it hashes by identity.
        const double imag =
            PyComplex_CheckExact(number.get()) ? PyComplex_ImagAsDouble(number.get()) : 0.0;
        const bool is_nan =
            is_inexact(a.dtype()) && __builtin_isunordered(to_scalar(number.get()).real(), imag);
        return is_nan ? PyBaseObject_Type.tp_hash(scalar) : PyObject_Hash(number.get());
      },
      Py_hash_t{-1});
}

}  // namespace

PyObject* allocate_scalar(DType dtype) {
  if (!registry.ndarray) fail<TypeError>({"import stridewise before using its engine"});
  Storage storage = Storage::allocate(sizeof(Array));
  Array* const scalar = reinterpret_cast<Array*>(storage.data());
  Layout layout;
  layout.offset = offsetof(Array, element);
  new (&scalar->tensor) Tensor(Tensor::Unchecked{}, std::move(storage), std::move(layout), dtype);
  scalar->base = scalar->weak_references = nullptr;
  scalar->users = 0;
  scalar->has_data = scalar->is_scalar = true;
  scalar->is_frozen = false;
  return &scalar->ob_base;
}

Reference new_scalar(DType dtype) { return Reference::steal(take_scalar(dtype)); }

Reference copy_to_scalar(const char* element, DType dtype) {
  PyObject* const scalar = take_scalar(dtype);
  visit_itemsize(itemsize(dtype),
                 [&]<class T>() { std::memcpy(element_of(scalar), element, sizeof(T)); });
  return Reference::steal(scalar);
}

void release_scalar(PyObject* scalar) {
  Tensor& a = as_array(scalar)->tensor;
  if (!a.is_writable()) {
    a.set_writable(true);
    as_array(scalar)->is_frozen = false;
    if (try_keep_scalar(scalar)) return;
  }
  const Tensor owner = std::move(a);  // The object's memory goes with the last handle.
  a.~Tensor();                        // NOLINT(bugprone-use-after-move)
}

Reference make_instance_check() {
  static PyMethodDef method{"__instancecheck__", check_instance, METH_O, nullptr};
  return Reference::steal(PyDescr_NewMethod(&PyType_Type, &method));
}

// A class statement refuses two bases with fields, as it cannot know that `Array` leaves room for
// the other's. NumPy's own float64 comes to derive from `float` in the same way.
void add_numpy_base(PyTypeObject* type, PyTypeObject* base, bool comes_first) {
  if (!PyType_IsSubtype(type, registry.array_base) ||
      !PyType_IsSubtype(base, registry.numpy_scalar) ||
      base->tp_basicsize > static_cast<Py_ssize_t>(offsetof(Array, tensor))) {
    fail<TypeError>({base->tp_name, " cannot be a base of ", type->tp_name});
  }
  PyTypeObject* const own = type->tp_base;
  Reference bases =
      Reference::steal(comes_first ? PyTuple_Pack(2, base, own) : PyTuple_Pack(2, own, base));
  Py_SETREF(type->tp_bases, bases.release());
  const Reference order = Reference::steal(
      PyObject_CallMethod(reinterpret_cast<PyObject*>(&PyType_Type), "mro", "O", type));
  Py_SETREF(type->tp_mro, Reference::steal(PySequence_Tuple(order.get())).release());
  PyType_Modified(type);
}

void register_scalar_type(PyTypeObject* type, DType dtype) {
  registry.scalar_types[static_cast<int>(dtype)] = type;
  type->tp_hash = hash_scalar;
  // Code in C tells containers and integers by these slots.
  type->tp_iter = nullptr;
  *type->tp_as_sequence = {};
  type->tp_as_mapping->mp_length = nullptr;
  if (!is_integer(dtype)) type->tp_as_number->nb_index = nullptr;
  // This forbids assigning to `__class__`, which would make NumPy misread the object.
  type->tp_flags |= Py_TPFLAGS_IMMUTABLETYPE;
}

}  // namespace stridewise::python
