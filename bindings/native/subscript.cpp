#include "native/subscript.hpp"

#include <cstring>

#include "core/dispatch_dtype.hpp"
#include "core/float_flags.hpp"
#include "core/tensor.hpp"
#include "index/few_rows.hpp"
#include "index/selector.hpp"
#include "native/convert.hpp"
#include "native/errors.hpp"
#include "native/numpy_operands.hpp"
#include "native/plain_keys.hpp"
#include "native/slots.hpp"
#include "stridewise/creation.hpp"
#include "stridewise/indexing.hpp"

namespace stridewise::python {
namespace {

/// A list of ints that fit, which is not empty.
bool read_positions(PyObject* list, Key& key) {
  const int64_t count = PyList_GET_SIZE(list);
  if (count == 0 || !PyLong_CheckExact(PyList_GET_ITEM(list, 0))) return false;
  const Tensor positions = empty({count}, DType::int64);
  for (int64_t i = 0; i < count; ++i) {
    PyObject* const item = PyList_GET_ITEM(list, i);
    int64_t& position = reinterpret_cast<int64_t*>(positions.bytes())[i];
    if (!PyLong_CheckExact(item) || !read_integer(item, position)) return false;
  }
  key.emplace_back(positions);
  return true;
}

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
  } else if (PyList_CheckExact(item)) {
    return read_positions(item, key);
  } else if (const Reference view = try_view_of_numpy(item); view.get()) {
    key.emplace_back(tensor_of(view.get()));
  } else if (!is_array(item) || !as_array(item)->has_data) {
    return false;
  } else if (const Tensor& a = tensor_of(item); !is_scalar(item) || !is_integer(a.dtype())) {
    key.emplace_back(a);
  } else {
    return false;  // It is too large for a position.
  }
  return true;
}

bool read_key(PyObject* object, Key& key) {
  for (PyObject* item : items_of(object)) {
    if (!read_item(item, key)) return false;
  }
  return true;
}

/// False if a position or a bound is symbolic, or an array has no data.
bool read_any_key(PyObject* object, Key& key) {
  if (read_key(object, key)) return true;
  key.clear();
  return read_key(call(registry.normalize_key, object).get(), key);
}

/// A cast that can warn or raise is made before the write, so that the target stays whole. As in
/// NumPy, a scalar that is scattered by index arrays is cast like an array. Nothing if the value
/// has no data.
std::optional<Tensor> to_value(PyObject* object, DType dtype, bool is_scattered = false) {
  if (is_plain_number(object)) {
    return reporting_float_errors("cast", [&] { return scalar_tensor(to_scalar(object), dtype); });
  }
  const Reference array = try_to_array(object, dtype);
  if (!array.get()) return std::nullopt;
  Tensor value = tensor_of(array.get());
  if (value.dtype() == dtype) return value;
  if (!is_scattered && is_checked_scalar(object, dtype)) check_fits(value, dtype);
  warn_of_cast(value.dtype(), dtype);
  const bool may_raise = is_inexact(value.dtype()) || dtype == DType::float16;
  if (!may_raise || can_cast(value.dtype(), dtype)) return value;
  return reporting_float_errors("cast", [&] { return astype(value, dtype); });
}

/// Stores a Python number, unless that needs a warning first.
bool try_assign_number(char* element, DType dtype, const Scalar& number) {
  if (!is_inexact(dtype) || real_dtype(dtype) == DType::float64) {
    number.store(dtype, element);
    return true;
  }
  alignas(8) char narrowed[8];
  take_float_flags();
  number.store(dtype, narrowed);
  if (take_float_flags()) return false;
  std::memcpy(element, narrowed, itemsize(dtype));
  return true;
}

bool try_store_element(const Tensor& a, PyObject* key, PyObject* value) {
  const bool is_number = is_plain_number(value);
  Element given;
  if (!is_number && is_array(value)) {
    if (tensor_of(value).ndim() == 0) given = {tensor_of(value).bytes(), tensor_of(value).dtype()};
  } else if (!is_number) {
    given = numpy_element_in(value);
  }
  char* element =
      (is_number || given) && a.is_writable() ? find_element(a, items_of(key)) : nullptr;
  if (!element) return false;
  if (is_number) return try_assign_number(element, a.dtype(), to_scalar(value));
  if (given.dtype == a.dtype()) {
    std::memmove(element, given.data, a.itemsize());
    return true;
  }
  // These scalars are stored just as Python's numbers of their value are.
  if (!element_in(value)) return false;
  if (given.dtype == DType::float64 && a.dtype() == DType::float32) {
    const double real = *reinterpret_cast<const double*>(given.data);
    return !may_underflow(real, a.dtype()) && try_assign_number(element, a.dtype(), real);
  }
  int64_t integer = 0;
  return (kind(a.dtype()) == Kind::signed_integer || a.dtype() == DType::float64) &&
         read_integer_scalar(value, integer) && try_assign_number(element, a.dtype(), integer);
}

/// Whether both are exactly `ndarray`s, and the key has axes. The result then needs no other class.
bool is_by_array(PyObject* self, PyObject* key) {
  return is_exact_array(key) && is_exact_array(self) && tensor_of(key).ndim() > 0;
}

/// The same for a key of NumPy's: its elements, if so.
std::optional<Tensor> numpy_key(PyObject* self, PyObject* key) {
  std::optional<Tensor> own = is_exact_array(self) ? numpy_elements(key) : std::nullopt;
  if (own && (own->ndim() == 0 || own->size() == 0)) own.reset();
  return own;
}

/// The shortcut for an array or a number that is assigned to plain slices.
bool try_assign_view(PyObject* self, PyObject* key, PyObject* value) {
  const bool is_plain = is_plain_number(value) || is_array(value) || is_readable_numpy_array(value);
  if (!is_plain || !as_array(self)->has_data || !tensor_of(self).is_writable()) return false;
  Layout layout;
  if (!find_view(tensor_of(self).layout(), items_of(key), layout) || layout.ndim() == 0)
    return false;
  const Pinned a(self);
  const std::optional<Tensor> values = to_value(value, a.tensor().dtype());
  if (values) assign(with_layout(a.tensor(), std::move(layout)), *values);
  return values.has_value();
}

bool try_assign_by_array(PyObject* self, PyObject* key, PyObject* value) {
  const std::optional<Tensor> positions =
      is_by_array(self, key) ? tensor_of(key) : numpy_key(self, key);
  if (!positions) return false;
  const std::optional<Tensor> values =
      is_exact_array(value) ? tensor_of(value) : numpy_elements(value);
  if (!values || values->dtype() != tensor_of(self).dtype()) return false;
  const Pinned pinned_key = is_exact_array(key) ? Pinned(key) : Pinned();
  const Pinned pinned_value = is_exact_array(value) ? Pinned(value) : Pinned();
  set_by_array(Pinned(self).tensor(), *positions, *values);
  return true;
}

bool try_set_item(PyObject* array, PyObject* object, PyObject* value, Indexing indexing) {
  if (as_array(array)->is_frozen) fail<TypeError>({"a scalar that has been hashed cannot change"});
  check_writable(tensor_of(array));
  Key key;
  if (!as_array(array)->has_data || !read_any_key(object, key)) return false;
  const Pinned a(array);
  const std::optional<Tensor> values = to_value(value, a.tensor().dtype(), has_arrays(key));
  if (!values) return false;
  // Only such a list can be too deep, so the others are spared a second plan.
  if ((PyList_Check(value) || PyTuple_Check(value)) && values->shape()[0] == 1 &&
      !has_arrays(key)) {
    check_list_depth(values->shape(), Selector(a.tensor(), key, indexing).plan());
  }
  stridewise::set_item(a.tensor(), key, *values, indexing);
  return true;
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
    if (is_by_array(self, key)) {
      return wrap(get_by_array(Pinned(self).tensor(), Pinned(key).tensor())).release();
    }
    if (const std::optional<Tensor> own = numpy_key(self, key))
      return wrap(get_by_array(Pinned(self).tensor(), *own)).release();
    return get_item(self, key, Indexing::numpy).release();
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
            try_assign_by_array(self, key, value) || try_assign_view(self, key, value))
          return 0;
        set_item(self, key, value, Indexing::numpy);
        return 0;
      },
      -1);
}

}  // namespace

bool read_integer_scalar(PyObject* object, int64_t& value) {
  const Element element = element_in(object);
  return element && visit_dtype(element.dtype, [&]<class T>() {
           if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
             T number;
             std::memcpy(&number, element.data, sizeof number);
             value = static_cast<int64_t>(
                 number);  // NOLINT(bugprone-signed-char-misuse): it is a number
             return std::is_signed_v<T> || value >= 0;
           }
           return false;
         });
}

Key to_key(PyObject* object) {
  Key key;
  if (!read_any_key(object, key)) fail_without_data();
  return key;
}

Reference try_to_plain_key(PyObject* object) {
  if (Key key; read_key(object, key)) return Reference::borrow(object);
  Reference normalized = call(registry.normalize_key, object);
  Key key;
  return read_key(normalized.get(), key) ? std::move(normalized) : Reference();
}

Reference get_item(PyObject* array, PyObject* object, Indexing indexing) {
  Key key;
  if (!as_array(array)->has_data || !read_any_key(object, key)) {
    return call_rule(registry.primitives.get_item,
                     Py_BuildValue("OOi", array, object, static_cast<int>(indexing)));
  }
  const Pinned a(array);
  Tensor result = stridewise::get_item(a.tensor(), key, indexing);
  if (selects_element(key, result.ndim())) return wrap_scalar(result);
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

void set_item(PyObject* array, PyObject* key, PyObject* value, Indexing indexing) {
  if (try_set_item(array, key, value, indexing)) return;
  call_rule(registry.primitives.set_item,
            Py_BuildValue("OOOi", array, key, value, static_cast<int>(indexing)));
}

void add_subscript_slots(Slots& slots) {
  slots.push_back(slot(Py_mp_subscript, subscript));
  slots.push_back(slot(Py_sq_item, sequence_item));
  slots.push_back(slot(Py_sq_ass_item, assign_sequence_item));
  slots.push_back(slot(Py_mp_ass_subscript, assign_subscript));
}

}  // namespace stridewise::python
