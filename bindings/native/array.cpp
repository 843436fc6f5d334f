#include "native/array.hpp"

#include <structmember.h>

#include <cstddef>

#include "core/tensor.hpp"
#include "core/view_rules.hpp"
#include "native/companions.hpp"
#include "native/numbers.hpp"
#include "native/scalars.hpp"
#include "native/slots.hpp"
#include "stridewise/creation.hpp"
#include "stridewise/views.hpp"

namespace stridewise::python {
namespace {

void deallocate(PyObject* self) {
  Array* array = as_array(self);
  PyTypeObject* type = Py_TYPE(self);
  if (array->weak_references) PyObject_ClearWeakRefs(self);
  if (array->is_scalar) {
    if (!try_keep_scalar(self)) release_scalar(self);
  } else {
    array->tensor.~Tensor();
    Py_XDECREF(array->base);
    type->tp_free(self);
  }
  Py_DECREF(type);
}

PyObject* to_tuple(const Shape& numbers) {
  return guarded([&] {
    // An allocation can run a finalizer that reshapes the array.
    const Shape kept = numbers;  // NOLINT(performance-unnecessary-copy-initialization)
    Reference tuple = Reference::steal(PyTuple_New(kept.size()));
    for (int i = 0; i < kept.size(); ++i) {
      PyTuple_SET_ITEM(tuple.get(), i, Reference::steal(PyLong_FromLongLong(kept[i])).release());
    }
    return tuple.release();
  });
}

PyObject* get_shape(PyObject* self, void*) { return to_tuple(tensor_of(self).shape()); }
PyObject* get_strides(PyObject* self, void*) { return to_tuple(tensor_of(self).strides()); }
PyObject* get_ndim(PyObject* self, void*) { return PyLong_FromLong(tensor_of(self).ndim()); }
PyObject* get_size(PyObject* self, void*) { return PyLong_FromLongLong(tensor_of(self).size()); }
PyObject* get_itemsize(PyObject* self, void*) {
  return PyLong_FromLong(tensor_of(self).itemsize());
}

PyObject* get_nbytes(PyObject* self, void*) {
  return PyLong_FromLongLong(tensor_of(self).size() * tensor_of(self).itemsize());
}

PyObject* get_dtype(PyObject* self, void*) {
  return guarded([&] { return Py_NewRef(dtype_object(tensor_of(self).dtype())); });
}

PyObject* get_base(PyObject* self, void*) {
  return Py_NewRef(as_array(self)->base ? as_array(self)->base : Py_None);
}

[[gnu::flatten]] PyObject* get_transposed(PyObject* self, void*) {
  if (!is_exact_array(self)) return PyObject_CallMethod(self, "_transposed", nullptr);
  return guarded([&] {
    const Tensor& a = tensor_of(self);
    return wrap_derived(with_layout(a, transposed(a.layout())), self).release();
  });
}

PyObject* get_real(PyObject* self, void*) {
  if (!is_exact_array(self)) return PyObject_CallMethod(self, "_real_parts", nullptr);
  if (!is_complex(tensor_of(self).dtype())) return Py_NewRef(self);
  return guarded([&] { return wrap_derived(real(tensor_of(self)), self).release(); });
}

PyObject* get_flags(PyObject* self, void*) {
  return guarded([&] { return make_companion(registry.flags, self).release(); });
}

PyObject* get_flat(PyObject* self, void*) {
  return guarded([&] { return make_companion(registry.flatiter, self).release(); });
}

int set_flat(PyObject* self, PyObject* value, void*) {
  if (!value) {
    PyErr_SetString(PyExc_AttributeError, "cannot delete an array's flat iterator");
    return -1;
  }
  return guarded(
      [&] {
        return PyObject_SetItem(make_companion(registry.flatiter, self).get(), Py_Ellipsis, value);
      },
      -1);
}

int set_by_method(PyObject* self, const char* method, const char* what, PyObject* value) {
  PyObject* result = value
                         ? PyObject_CallMethod(self, method, "(O)", value)
                         : PyErr_Format(PyExc_AttributeError, "cannot delete an array's %s", what);
  Py_XDECREF(result);
  return result ? 0 : -1;
}

int set_shape(PyObject* self, PyObject* shape, void*) {
  return set_by_method(self, "_set_shape", "shape", shape);
}

int set_real(PyObject* self, PyObject* value, void*) {
  return set_by_method(self, "_set_real_parts", "real parts", value);
}

Py_ssize_t length(PyObject* self) {
  if (tensor_of(self).ndim() > 0) return tensor_of(self).shape()[0];
  PyErr_SetString(PyExc_TypeError, "len() of unsized object");
  return -1;
}

/// Without this slot, `operator.concat` adds. Python also tries it last when `+` has failed.
PyObject* refuse_concatenation(PyObject* self, PyObject* other) {
  return PyErr_Format(PyExc_TypeError,
                      "unsupported operand type(s) for +: '%s' and '%s'; to join arrays, use "
                      "concatenate()",
                      Py_TYPE(self)->tp_name, Py_TYPE(other)->tp_name);
}

PyObject* to_list_method(PyObject* self, PyObject*) {
  return guarded([&] { return to_list(Pinned(self).tensor()).release(); });
}

PyGetSetDef properties[] = {
    {"shape", get_shape, set_shape, "The length of each axis. Setting it reshapes in place.",
     nullptr},
    {"strides", get_strides, nullptr, "The step along each axis, in bytes.", nullptr},
    {"ndim", get_ndim, nullptr, "The number of axes.", nullptr},
    {"size", get_size, nullptr, "The number of elements.", nullptr},
    {"itemsize", get_itemsize, nullptr, "The size of one element, in bytes.", nullptr},
    {"nbytes", get_nbytes, nullptr, "The size of all elements, in bytes.", nullptr},
    {"dtype", get_dtype, nullptr, "The type of the elements, a `numpy.dtype`.", nullptr},
    {"base", get_base, nullptr, "The object whose memory this is a view of, or None.", nullptr},
    {"T", get_transposed, nullptr, "A view with the axes reversed.", nullptr},
    {"real", get_real, set_real, "A view of the real parts.", nullptr},
    {"flags", get_flags, nullptr, "Facts about the memory.", nullptr},
    {"flat", get_flat, set_flat, "The elements in C order, to iterate over, read and write.",
     nullptr},
    {}};

PyMethodDef methods[] = {
    {"tolist", to_list_method, METH_NOARGS,
     "tolist($self, /)\n--\n\nThe elements as nested lists of Python numbers."},
    {}};

PyMemberDef members[] = {
    {"__weaklistoffset__", T_PYSSIZET, offsetof(Array, weak_references), READONLY, nullptr}, {}};

}  // namespace

Reference wrap(Tensor&& tensor, PyTypeObject* type, PyObject* base) {
  if (!type) type = registry.ndarray;
  if (!type) fail<TypeError>({"import stridewise before using its engine"});
  Reference object = Reference::steal(type->tp_dealloc == deallocate ? PyObject_New(PyObject, type)
                                                                     : type->tp_alloc(type, 0));
  Array* array = as_array(object.get());
  new (&array->tensor) Tensor(std::move(tensor));
  array->base = Py_XNewRef(base);
  array->weak_references = nullptr;
  array->users = 0;
  array->has_data = true;
  array->is_scalar = array->is_frozen = false;
  return object;
}

Reference wrap_derived(Tensor&& tensor, PyObject* parent, PyTypeObject* type) {
  const bool is_view = tensor.storage() == tensor_of(parent).storage();
  if (is_scalar(parent)) {
    return wrap(is_view ? copy(tensor) : std::move(tensor), type);
  }
  if (!type) type = Py_TYPE(parent);
  // As in NumPy, a chain of views is shortened only as far as its class stays the same.
  PyObject* owner = as_array(parent)->base;
  if (!owner || Py_TYPE(owner) != type) owner = parent;
  Reference result = wrap(std::move(tensor), type, is_view ? owner : nullptr);
  if (type != registry.ndarray) {
    Reference::steal(PyObject_CallMethod(result.get(), "__array_finalize__", "(O)", parent));
  }
  return result;
}

Reference wrap_each(SmallVector<Tensor, 2>&& tensors) {
  Reference tuple = Reference::steal(PyTuple_New(tensors.size()));
  for (int i = 0; i < tensors.size(); ++i) {
    PyTuple_SET_ITEM(tuple.get(), i, wrap(std::move(tensors[i])).release());
  }
  return tuple;
}

void rebind(PyObject* array, Tensor tensor) {
  if (as_array(array)->users > 0) {
    fail<ValueError>({"cannot resize or reshape an array in place while an operation is using it"});
  }
  if (is_scalar(array)) fail<ValueError>({"cannot resize or reshape a scalar in place"});
  std::swap(as_array(array)->tensor, tensor);
  if (tensor_of(array).storage().data() != tensor.storage().data()) Py_CLEAR(as_array(array)->base);
}

void exchange(PyObject* a, PyObject* b) {
  for (PyObject* array : {a, b}) {
    if (as_array(array)->users > 0 || !has_own_class(array) || is_scalar(array)) {
      fail<ValueError>({"cannot replace a scalar, or an array that is in use or is of a subclass"});
    }
  }
  std::swap(as_array(a)->tensor, as_array(b)->tensor);
  std::swap(as_array(a)->base, as_array(b)->base);
  std::swap(as_array(a)->has_data, as_array(b)->has_data);
  std::swap(a->ob_type, b->ob_type);
}

void streamline(PyTypeObject* type) {
  // A class statement adds garbage collection, which an object without attributes has no use for.
  if (type->tp_basicsize != sizeof(Array) || type->tp_dictoffset != 0) {
    fail<TypeError>({type->tp_name, " must have empty __slots__"});
  }
  type->tp_flags &= ~Py_TPFLAGS_HAVE_GC;
  type->tp_free = PyObject_Free;
  type->tp_dealloc = deallocate;
  // It also routes these through `__getitem__`, which would wrap a negative position twice.
  type->tp_as_sequence->sq_item = registry.array_base->tp_as_sequence->sq_item;
  type->tp_as_sequence->sq_ass_item = registry.array_base->tp_as_sequence->sq_ass_item;
  type->tp_as_sequence->sq_concat = registry.array_base->tp_as_sequence->sq_concat;
  type->tp_as_sequence->sq_inplace_concat = nullptr;
}

Reference make_array_type() {
  Slots slots{slot(Py_tp_dealloc, deallocate),
              slot(Py_tp_getset, properties),
              slot(Py_tp_methods, methods),
              slot(Py_tp_members, members),
              slot(Py_tp_hash, PyObject_HashNotImplemented),
              slot(Py_mp_length, length),
              slot(Py_sq_length, length),
              slot(Py_sq_concat, refuse_concatenation)};
  add_subscript_slots(slots);
  add_operator_slots(slots);
  add_number_slots(slots);
  add_iteration_slots(slots);
  add_buffer_slots(slots);
  slots.push_back({});
  PyType_Spec spec{"stridewise._engine.Array", sizeof(Array), 0,
                   Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION,
                   slots.data()};
  Reference type = Reference::steal(PyType_FromSpec(&spec));
  registry.array_base = reinterpret_cast<PyTypeObject*>(Py_NewRef(type.get()));
  return type;
}

}  // namespace stridewise::python
