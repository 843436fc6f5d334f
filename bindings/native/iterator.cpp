// Iteration over an array's first axis.
#include "native/array.hpp"
#include "native/slots.hpp"

namespace stridewise::python {
namespace {

struct Iterator {
  PyObject ob_base;
  PyObject* array;
  Py_ssize_t position;
  Py_ssize_t length;
};

PyTypeObject* iterator_type = nullptr;

Iterator& as_iterator(PyObject* self) { return *reinterpret_cast<Iterator*>(self); }

PyObject* iterate(PyObject* array) {
  if (as_array(array)->has_data && tensor_of(array).ndim() == 0) {
    return PyErr_Format(PyExc_TypeError, "iteration over a 0-d array");
  }
  const Py_ssize_t length = PyObject_Length(array);
  PyObject* self = length < 0 ? nullptr : iterator_type->tp_alloc(iterator_type, 0);
  if (!self) return nullptr;
  as_iterator(self).array = Py_NewRef(array);
  as_iterator(self).length = length;
  return self;
}

PyObject* next_item(PyObject* self) {
  return guarded([&]() -> PyObject* {
    Iterator& iterator = as_iterator(self);
    if (iterator.position >= iterator.length) return nullptr;
    const Py_ssize_t position = iterator.position++;
    const Tensor& a = tensor_of(iterator.array);
    if (Py_TYPE(iterator.array) == registry.ndarray && a.ndim() == 1 && position < a.shape()[0]) {
      return copy_to_scalar(a.bytes() + position * a.strides()[0], a.dtype()).release();
    }
    return PyObject_GetItem(iterator.array, Reference::steal(PyLong_FromSsize_t(position)).get());
  });
}

/// An array of a subclass may hold its own iterator.
int traverse_iterator(PyObject* self, visitproc visit, void* arg) {
  Py_VISIT(Py_TYPE(self));
  Py_VISIT(as_iterator(self).array);
  return 0;
}

void deallocate_iterator(PyObject* self) {
  PyTypeObject* type = Py_TYPE(self);
  PyObject_GC_UnTrack(self);
  Py_XDECREF(as_iterator(self).array);
  type->tp_free(self);
  Py_DECREF(type);
}

}  // namespace

void add_iteration_slots(Slots& slots) {
  PyType_Slot own[] = {slot(Py_tp_iter, PyObject_SelfIter),
                       slot(Py_tp_iternext, next_item),
                       slot(Py_tp_traverse, traverse_iterator),
                       slot(Py_tp_dealloc, deallocate_iterator),
                       {}};
  PyType_Spec spec{"stridewise._engine.Iterator", sizeof(Iterator), 0,
                   Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_DISALLOW_INSTANTIATION,
                   own};
  iterator_type =
      reinterpret_cast<PyTypeObject*>(Reference::steal(PyType_FromSpec(&spec)).release());
  slots.push_back(slot(Py_tp_iter, iterate));
}

}  // namespace stridewise::python
