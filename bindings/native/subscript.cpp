#include "native/subscript.hpp"

#include <cstring>

#include "core/tensor.hpp"
#include "index/few_rows.hpp"
#include "native/convert.hpp"
#include "native/errors.hpp"
#include "native/plain_keys.hpp"
#include "native/slots.hpp"
#include "stridewise/creation.hpp"
#include "stridewise/indexing.hpp"

namespace stridewise::python {
namespace {

bool read_item(PyObject* item, Key& key) {
  if (int64_t position; read_integer(item, position)) {
    key.emplace_back(position);
  } else if (PySlice_Check(item)) {
    Slice slice;
    if (!read_slice(item, slice)) return false;
    key.emplace_back(slice);
  } else if (item == Py_None) {
    key.emplace_back(newaxis);
  } else if (item == Py_Ellipsis) {
    key.emplace_back(ellipsis);
  } else if (!is_array(item)) {
    return false;
  } else if (const Tensor& a = tensor_of(with_data(item));
             !is_scalar(item) || !is_integer(a.dtype())) {
    key.emplace_back(a);
  } else {
    return read_item(Reference::steal(PyNumber_Index(item)).get(), key);
  }
  return true;
}

bool read_key(PyObject* object, Key& key) {
  for (PyObject* item : items_of(object)) {
    if (!read_item(item, key)) return false;
  }
  return true;
}

bool has_item(const Key& key, IndexKind kind) {
  for (const Index& item : key) {
    if (item.kind() == kind) return true;
  }
  return false;
}

/// A cast that can warn or raise is made before the write, so that the target stays whole. As in
/// NumPy, a scalar that is scattered by index arrays is cast like an array.
Tensor to_value(PyObject* object, DType dtype, bool is_scattered = false) {
  if (is_plain_number(object)) {
    return reporting_float_errors("cast", [&] { return scalar_tensor(to_scalar(object), dtype); });
  }
  Tensor value = tensor_of(to_array(object, dtype).get());
  if (value.dtype() == dtype) return value;
  if (!is_scattered && is_checked_scalar(object, dtype)) check_fits(value, dtype);
  warn_of_cast(value.dtype(), dtype);
  const bool may_raise = is_inexact(value.dtype()) || dtype == DType::float16;
  if (!may_raise || can_cast(value.dtype(), dtype)) return value;
  return reporting_float_errors("cast", [&] { return astype(value, dtype); });
}

bool try_store_element(const Tensor& a, PyObject* key, PyObject* value) {
  // Narrower floats can overflow, which must be reported first.
  const bool is_number =
      is_plain_number(value) && (!is_inexact(a.dtype()) || real_dtype(a.dtype()) == DType::float64);
  const bool is_element = !is_number && is_array(value) && tensor_of(value).ndim() == 0 &&
                          tensor_of(value).dtype() == a.dtype();
  char* element =
      (is_number || is_element) && a.is_writable() ? find_element(a, items_of(key)) : nullptr;
  if (!element) return false;
  if (is_number) {
    to_scalar(value).store(a.dtype(), element);
  } else {
    std::memmove(element, tensor_of(value).bytes(), a.itemsize());
  }
  return true;
}

bool is_plain_array(PyObject* object) {
  return Py_TYPE(object) == registry.ndarray && as_array(object)->has_data;
}

/// The shortcut for an array or a number that is assigned to plain slices.
bool try_assign_view(PyObject* self, PyObject* key, PyObject* value) {
  const bool is_plain = is_plain_number(value) || (is_array(value) && as_array(value)->has_data);
  if (!is_plain || !as_array(self)->has_data || !tensor_of(self).is_writable()) return false;
  Layout layout;
  if (!find_view(tensor_of(self).layout(), items_of(key), layout) || layout.ndim() == 0)
    return false;
  const Pinned a(self);
  assign(with_layout(a.tensor(), std::move(layout)), to_value(value, a.tensor().dtype()));
  return true;
}

bool try_assign_few_rows(PyObject* self, PyObject* key, PyObject* value) {
  return is_plain_array(key) && is_plain_array(value) && is_plain_array(self) &&
         tensor_of(self).is_writable() &&
         try_set_few_rows(tensor_of(self), tensor_of(key), tensor_of(value));
}

PyObject* subscript(PyObject* self, PyObject* key) {
  return guarded([&] {
    const Tensor& a = tensor_of(self);
    const KeyItems items = items_of(key);
    if (const char* element = find_element(a, items)) {
      return copy_to_scalar(element, a.dtype()).release();
    }
    if (Layout view; find_view(a.layout(), items, view)) {
      return wrap_derived(with_layout(a, std::move(view)), self).release();
    }
    if (is_plain_array(key) && is_plain_array(self)) {
      if (auto rows = try_get_few_rows(a, tensor_of(key))) return wrap(std::move(*rows)).release();
    }
    try {
      return get_item(self, key, Indexing::numpy).release();
    } catch (const ErrorAlreadySet&) {
      const auto arguments = [&] { return Py_BuildValue("OOi", self, key, 0); };
      return call_without_data("get_item", arguments).release();
    }
  });
}

/// The key for a position from the sequence protocol, which has added the length to a negative one.
Reference sequence_key(PyObject* self, Py_ssize_t position) {
  const Py_ssize_t length = position < 0 ? PyObject_Length(self) : 0;
  if (length < 0) throw ErrorAlreadySet{};
  return Reference::steal(PyLong_FromSsize_t(position - length));
}

PyObject* sequence_item(PyObject* self, Py_ssize_t position) {
  return guarded([&] { return PyObject_GetItem(self, sequence_key(self, position).get()); });
}

int assign_sequence_item(PyObject* self, Py_ssize_t position, PyObject* value) {
  return guarded(
      [&] {
        const Reference key = sequence_key(self, position);
        return value ? PyObject_SetItem(self, key.get(), value) : PyObject_DelItem(self, key.get());
      },
      -1);
}

int assign_subscript(PyObject* self, PyObject* key, PyObject* value) {
  return guarded(
      [&] {
        if (!value) fail<ValueError>({"cannot delete array elements"});
        if (try_store_element(tensor_of(self), key, value) ||
            try_assign_few_rows(self, key, value) || try_assign_view(self, key, value))
          return 0;
        try {
          set_item(self, key, value, Indexing::numpy);
        } catch (const ErrorAlreadySet&) {
          call_without_data("set_item", [&] { return Py_BuildValue("OOOi", self, key, value, 0); });
        }
        return 0;
      },
      -1);
}

}  // namespace

Key to_key(PyObject* object) {
  Key key;
  if (read_key(object, key)) return key;
  key.clear();
  // What is left after normalization is a symbolic position or bound.
  if (!read_key(call(registry.normalize_key, object).get(), key)) fail_without_data();
  return key;
}

Reference get_item(PyObject* array, PyObject* object, Indexing indexing) {
  const Key key = to_key(object);
  const Pinned a(array);
  Tensor result = stridewise::get_item(a.tensor(), key, indexing);
  if (result.ndim() == 0 && !has_item(key, IndexKind::ellipsis)) return wrap_scalar(result);
  if (Py_TYPE(array) == registry.ndarray || is_scalar(array) ||
      result.storage() == a.tensor().storage()) {
    return wrap_derived(std::move(result), array);
  }
  // As in NumPy, what a subclass gathers is a view of a plain array.
  Reference plain = wrap(Tensor(result));
  Reference derived = wrap_derived(std::move(result), array);
  as_array(derived.get())->base = plain.release();
  return derived;
}

void set_item(PyObject* array, PyObject* object, PyObject* value, Indexing indexing) {
  if (as_array(array)->is_frozen) fail<TypeError>({"a scalar that has been hashed cannot change"});
  check_writable(tensor_of(array));
  const Key key = to_key(object);
  const Pinned a(array);
  const bool is_scattered = has_item(key, IndexKind::array);
  const Tensor values = to_value(value, a.tensor().dtype(), is_scattered);
  // A view drops an array's extra leading axes of length 1, but refuses a list that is too deep.
  if ((PyList_Check(value) || PyTuple_Check(value)) && values.shape()[0] == 1 && !is_scattered) {
    const Tensor view = stridewise::get_item(a.tensor(), key, indexing);
    if (values.ndim() > view.ndim()) {
      fail<ValueError>({"setting an array element with a sequence: a list of shape ",
                        values.shape(), " is deeper than the target of shape ", view.shape()});
    }
  }
  stridewise::set_item(a.tensor(), key, values, indexing);
}

void add_subscript_slots(Slots& slots) {
  slots.push_back(slot(Py_mp_subscript, subscript));
  slots.push_back(slot(Py_sq_item, sequence_item));
  slots.push_back(slot(Py_sq_ass_item, assign_sequence_item));
  slots.push_back(slot(Py_mp_ass_subscript, assign_subscript));
}

}  // namespace stridewise::python
