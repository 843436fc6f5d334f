#include "native/companions.hpp"

#include <structmember.h>

#include <cstddef>

#include "core/dimension.hpp"
#include "native/array.hpp"
#include "native/slots.hpp"

namespace stridewise::python {
namespace {

struct Companion {
  PyObject ob_base;
  PyObject* array;
  Py_ssize_t index;  ///< The position of the next element of `flat`, or of an iterator's next row.
  Py_ssize_t end;    ///< An iterator's length.
};

Companion& as_companion(PyObject* self) { return *reinterpret_cast<Companion*>(self); }

PyObject* create_companion(PyTypeObject* type, PyObject* arguments, PyObject*) {
  PyObject* array = nullptr;
  if (!PyArg_ParseTuple(arguments, "O!", registry.array_base, &array)) return nullptr;
  return guarded([&] { return make_companion(type, array).release(); });
}

/// An array of a subclass may hold its own companion.
int traverse_companion(PyObject* self, visitproc visit, void* arg) {
  Py_VISIT(Py_TYPE(self));
  Py_VISIT(as_companion(self).array);
  return 0;
}

void deallocate_companion(PyObject* self) {
  PyTypeObject* type = Py_TYPE(self);
  PyObject_GC_UnTrack(self);
  Py_XDECREF(as_companion(self).array);
  type->tp_free(self);
  Py_DECREF(type);
}

Reference make_companion_type(const char* name, Slots slots, bool is_base = true) {
  if (is_base) slots.push_back(slot(Py_tp_new, create_companion));
  slots.push_back(slot(Py_tp_traverse, traverse_companion));
  slots.push_back(slot(Py_tp_dealloc, deallocate_companion));
  slots.push_back({});
  const unsigned use = is_base ? Py_TPFLAGS_BASETYPE : Py_TPFLAGS_DISALLOW_INSTANTIATION;
  PyType_Spec spec{name, sizeof(Companion), 0,
                   static_cast<unsigned>(Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC | use),
                   slots.data()};
  return Reference::steal(PyType_FromSpec(&spec));
}

template <Order Which>
PyObject* get_contiguous(PyObject* self, void*) {
  PyObject* array = as_companion(self).array;
  if (as_array(array)->has_data) return PyBool_FromLong(tensor_of(array).is_contiguous(Which));
  return PyObject_CallMethod(self, "_is_contiguous", "s", Which == Order::c ? "C" : "F");
}

PyGetSetDef flags_properties[] = {
    {"c_contiguous", get_contiguous<Order::c>, nullptr,
     "The elements lie without gaps, the last index changing fastest.", nullptr},
    {"f_contiguous", get_contiguous<Order::fortran>, nullptr,
     "The elements lie without gaps, the first index changing fastest.", nullptr},
    {}};

PyMemberDef flags_members[] = {
    {"_array", T_OBJECT_EX, offsetof(Companion, array), READONLY, nullptr}, {}};

/// The tensor of exactly an `ndarray`, or else null.
const Tensor* plain_tensor_of(const Companion& flat) {
  return Py_TYPE(flat.array) == registry.ndarray ? &tensor_of(flat.array) : nullptr;
}

/// The element at a valid position in C order.
PyObject* flat_element(const Tensor& a, int64_t position) {
  const char* element = a.bytes();
  if (a.is_contiguous()) {
    element += position * a.itemsize();
  } else {
    for (int axis = a.ndim() - 1; axis > 0; --axis) {
      const int64_t outer = quotient(position, a.shape()[axis]);
      element += (position - outer * a.shape()[axis]) * a.strides()[axis];
      position = outer;
    }
    element += position * a.strides()[0];
  }
  return guarded([&] { return copy_to_scalar(element, a.dtype()).release(); });
}

PyObject* next_flat_element(PyObject* self) {
  Companion& flat = as_companion(self);
  const Tensor* a = plain_tensor_of(flat);
  if (!a) return PyObject_CallMethod(self, "_next_element", nullptr);
  return flat.index >= 0 && flat.index < a->size() ? flat_element(*a, flat.index++) : nullptr;
}

PyObject* read_flat(PyObject* self, PyObject* key) {
  const Tensor* a = plain_tensor_of(as_companion(self));
  if (a && PyLong_CheckExact(key)) {
    const int64_t position = PyNumber_AsSsize_t(key, nullptr);  // It saturates.
    const int64_t size = a->size();
    if (position >= -size && position < size) {
      return flat_element(*a, position < 0 ? position + size : position);
    }
  }
  return PyObject_CallMethod(self, "_select", "(O)", key);
}

PyMemberDef flat_members[] = {
    {"base", T_OBJECT_EX, offsetof(Companion, array), READONLY, "The array."},
    {"index", T_PYSSIZET, offsetof(Companion, index), 0, "The position of the next element."},
    {}};

PyTypeObject* iterator_type = nullptr;

PyObject* iterate(PyObject* array) {
  if (as_array(array)->has_data && tensor_of(array).ndim() == 0) {
    return PyErr_Format(PyExc_TypeError, "iteration over a 0-d array");
  }
  const Py_ssize_t length = PyObject_Length(array);
  if (length < 0) return nullptr;
  return guarded([&] {
    Reference self = make_companion(iterator_type, array);
    as_companion(self.get()).end = length;
    return self.release();
  });
}

PyObject* next_item(PyObject* self) {
  return guarded([&]() -> PyObject* {
    Companion& iterator = as_companion(self);
    if (iterator.index >= iterator.end) return nullptr;
    const Py_ssize_t position = iterator.index++;
    const Tensor& a = tensor_of(iterator.array);
    if (Py_TYPE(iterator.array) == registry.ndarray && a.ndim() == 1 && position < a.shape()[0]) {
      return copy_to_scalar(a.bytes() + position * a.strides()[0], a.dtype()).release();
    }
    return PyObject_GetItem(iterator.array, Reference::steal(PyLong_FromSsize_t(position)).get());
  });
}

}  // namespace

Reference make_companion(PyTypeObject* type, PyObject* array) {
  if (!type) fail<TypeError>({"import stridewise before using its engine"});
  // A plain array holds nothing that could lead back, so the collector need not know of this.
  const bool is_untracked = type->tp_dealloc == deallocate_companion && is_exact_array(array);
  Reference self =
      Reference::steal(is_untracked ? PyObject_GC_New(PyObject, type) : type->tp_alloc(type, 0));
  Companion& companion = as_companion(self.get());
  companion.array = Py_NewRef(array);
  companion.index = companion.end = 0;
  return self;
}

void streamline_companion(PyTypeObject* type) {
  if (type->tp_basicsize != sizeof(Companion) || type->tp_dictoffset != 0)
    fail<TypeError>({type->tp_name, " must have empty __slots__"});
  type->tp_dealloc = deallocate_companion;
}

Reference make_flags_type() {
  return make_companion_type("stridewise._engine.Flags", {slot(Py_tp_getset, flags_properties),
                                                          slot(Py_tp_members, flags_members)});
}

Reference make_flat_type() {
  return make_companion_type(
      "stridewise._engine.Flat",
      {slot(Py_tp_iter, PyObject_SelfIter), slot(Py_tp_iternext, next_flat_element),
       slot(Py_mp_subscript, read_flat), slot(Py_tp_members, flat_members)});
}

void add_iteration_slots(Slots& slots) {
  const Slots own{slot(Py_tp_iter, PyObject_SelfIter), slot(Py_tp_iternext, next_item)};
  iterator_type = reinterpret_cast<PyTypeObject*>(
      make_companion_type("stridewise._engine.Iterator", own, false).release());
  slots.push_back(slot(Py_tp_iter, iterate));
}

}  // namespace stridewise::python
