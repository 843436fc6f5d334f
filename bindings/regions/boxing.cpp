#include "regions/boxing.hpp"

#include <cmath>
#include <unordered_map>

#include "machine/builtins/builtin.hpp"
#include "machine/values/elements.hpp"
#include "native/convert.hpp"
#include "stridewise/creation.hpp"

namespace stridewise::python::regions {
namespace {

using machine::make;

/// A longer or deeper tuple is data, and stays an object.
constexpr Py_ssize_t max_tuple_size = 16;
constexpr int max_tuple_depth = 3;

struct KnownFunction {
  machine::Object* builtin;  ///< The one object that stands for it, if the machine does it itself.
  bool has_substitute;
};

auto& known_functions = *new std::unordered_map<PyObject*, KnownFunction>;

PyObject* held(const machine::Held& host) { return static_cast<PyObject*>(host.handle); }

template <class T, class... Arguments>
Value holding(PyObject* object, Arguments&&... arguments) {
  Value value = make<T>(std::forward<Arguments>(arguments)...);
  value.as<T>().host.handle = Py_NewRef(object);
  return value;
}

Reference box_array(machine::Array& array) {
  if (array.is_lost) fail<MemoryError>({"this array was not computed, since memory ran out"});
  Reference base = array.owner ? box(array.owner) : Reference();
  if (array.seems_view) base = box(make<machine::Array>(Tensor(array.tensor), array.family));
  if (array.family == Family::numpy) return to_numpy_array(array.tensor, base.get());
  return base.get() ? wrap_derived(Tensor(array.tensor), base.get()) : wrap(Tensor(array.tensor));
}

Reference box_tuple(std::span<const Value> items) {
  Reference tuple = Reference::steal(PyTuple_New(std::ssize(items)));
  for (std::size_t i = 0; i < items.size(); ++i)
    PyTuple_SET_ITEM(tuple.get(), i, box(items[i]).release());
  return tuple;
}

Reference box_method(const machine::Method& method) {
  const Reference self = box(method.self);
  return Reference::steal(method.builtin ? PyObject_GetAttr(self.get(), text_of_name(*method.name))
                                         : PyMethod_New(box(method.function).get(), self.get()));
}

/// What is left to walk through.
Reference box_iterator(const machine::Iterator& iterator) {
  const auto type = [](PyTypeObject& object) { return reinterpret_cast<PyObject*>(&object); };
  const auto position = static_cast<long long>(iterator.position);
  if (iterator.kind == machine::Iterator::range) {
    return Reference::steal(PyObject_CallFunction(type(PyRange_Type), "LLL", position,
                                                  static_cast<long long>(iterator.stop),
                                                  static_cast<long long>(iterator.step)));
  }
  const Reference sources = box_tuple({iterator.sources.begin(), iterator.sources.end()});
  PyObject* const first = PyTuple_GET_ITEM(sources.get(), 0);
  if (iterator.kind == machine::Iterator::zip)
    return Reference::steal(PyObject_CallObject(type(PyZip_Type), sources.get()));
  if (iterator.kind == machine::Iterator::enumerate) {
    return Reference::steal(PyObject_CallFunction(type(PyEnum_Type), "OL", first, position));
  }
  Reference rest = Reference::steal(PySeqIter_New(first));
  Reference::steal(PyObject_CallMethod(rest.get(), "__setstate__", "L", position));
  return rest;
}

Reference box_slice(const Value& slice) {
  const auto bound = [](std::int64_t value, std::int64_t open) {
    return value == open ? Reference() : Reference::steal(PyLong_FromLongLong(value));
  };
  return Reference::steal(PySlice_New(bound(slice.integer, Value::open).get(),
                                      bound(slice.stop, Value::open).get(),
                                      bound(slice.step, 0).get()));
}

template <class T, class Make>
Reference kept(T& counted, const Make& make_object) {
  if (!counted.host.handle) counted.host.handle = make_object().release();
  return Reference::borrow(held(counted.host));
}

Value unbox_integer(PyObject* object) {
  int overflows = 0;
  const std::int64_t value = PyLong_AsLongLongAndOverflow(object, &overflows);
  return overflows ? Value() : Value(Tag::integer, value);
}

Value unbox_slice(PyObject* object) {
  const auto* slice = reinterpret_cast<PySliceObject*>(object);
  Value bounds[3];
  int count = 0;
  for (PyObject* bound : {slice->start, slice->stop, slice->step}) {
    bounds[count++] = bound == Py_None           ? Value(Tag::none)
                      : PyLong_CheckExact(bound) ? unbox_integer(bound)
                                                 : Value();
  }
  return machine::make_slice(bounds[0], bounds[1], bounds[2]);
}

Value unbox_array(PyObject* object, Tensor elements, Family family, bool copies) {
  if (!copies) return holding<machine::Array>(object, std::move(elements), family);
  Tensor own = copy(elements, Order::keep);
  own.set_writable(elements.is_writable());
  return make<machine::Array>(std::move(own), family);
}

Value unbox_other(PyObject* object) {
  const auto known = known_functions.find(object);
  if (known != known_functions.end() && known->second.builtin)
    return machine::share(*known->second.builtin);
  Value value = holding<machine::Object>(object);
  auto& other = value.as<machine::Object>();
  if (PyModule_CheckExact(object)) other.module_globals = PyModule_GetDict(object);
  other.has_substitute = known != known_functions.end() && known->second.has_substitute;
  other.is_list = PyList_CheckExact(object);
  other.is_nan = PyFloat_CheckExact(object);
  return value;
}

Value unbox_nested(PyObject* object, bool copies, int depth) {
  if (PyFloat_CheckExact(object)) {
    const double real = PyFloat_AS_DOUBLE(object);
    const bool is_usual_nan = __builtin_bit_cast(std::uint64_t, real) ==
                              __builtin_bit_cast(std::uint64_t, __builtin_nan(""));
    return is_usual_nan ? Value() : Value::of_real(Tag::real, real);
  }
  if (PyLong_CheckExact(object)) return unbox_integer(object);
  if (std::optional<Tensor> elements = machine_elements(object))
    return unbox_array(object, std::move(*elements), Family::numpy, copies);
  if (object == Py_None) return Value(Tag::none);
  if (object == Py_Ellipsis) return Value(Tag::ellipsis);
  if (PyBool_Check(object)) return Value::of_truth(object == Py_True);
  if (PyComplex_CheckExact(object))
    return Value::of_real(Tag::complex, PyComplex_RealAsDouble(object),
                          PyComplex_ImagAsDouble(object));
  if (PySlice_Check(object)) return unbox_slice(object);
  if (is_exact_scalar(object))
    return machine::make_result(Tensor(tensor_of(object)), Family::stridewise);
  if (is_exact_array(object)) {
    const Tensor& elements = tensor_of(object);
    const bool is_plain =
        as_array(object)->has_data && elements.ndim() > 0 && elements.is_aligned();
    return is_plain ? unbox_array(object, elements, Family::stridewise, copies) : Value();
  }
  const auto inner = [&](PyObject* item) {
    Value value = unbox_nested(item, copies, depth + 1);
    return value ? value : unbox_other(item);
  };
  if (depth == max_tuple_depth) return numpy_scalar(object);
  if (PyTuple_CheckExact(object) && PyTuple_GET_SIZE(object) <= max_tuple_size) {
    Value tuple = copies ? make<machine::Tuple>() : holding<machine::Tuple>(object);
    for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(object); ++i)
      tuple.as<machine::Tuple>().items.push_back(inner(PyTuple_GET_ITEM(object, i)));
    return tuple;
  }
  if (PyMethod_Check(object)) {
    Value method = holding<machine::Method>(object);
    method.as<machine::Method>().self = inner(PyMethod_GET_SELF(object));
    method.as<machine::Method>().function = unbox_other(PyMethod_GET_FUNCTION(object));
    return method;
  }
  return numpy_scalar(object);
}

}  // namespace

Reference box(const Value& value) {
  switch (value.tag) {
    case Tag::unbound: fail<MemoryError>({"this value was not computed, since memory ran out"});
    case Tag::none: return Reference::borrow(Py_None);
    case Tag::ellipsis: return Reference::borrow(Py_Ellipsis);
    case Tag::dtype: return to_numpy_dtype(static_cast<DType>(value.integer));
    case Tag::slice: return box_slice(value);
    case Tag::boolean: return Reference::borrow(value.integer ? Py_True : Py_False);
    case Tag::integer: return Reference::steal(PyLong_FromLongLong(value.integer));
    case Tag::real: return Reference::steal(PyFloat_FromDouble(value.real));
    case Tag::complex: return Reference::steal(PyComplex_FromDoubles(value.real, value.imag));
    case Tag::array:
      return kept(value.as<machine::Array>(),
                  [&] { return box_array(value.as<machine::Array>()); });
    case Tag::method:
      return kept(value.as<machine::Method>(),
                  [&] { return box_method(value.as<machine::Method>()); });
    case Tag::tuple: {
      auto& tuple = value.as<machine::Tuple>();
      return kept(tuple, [&] {
        Reference items = box_tuple({tuple.items.begin(), tuple.items.end()});
        return tuple.is_list ? Reference::steal(PySequence_List(items.get())) : std::move(items);
      });
    }
    case Tag::iterator: return box_iterator(value.as<machine::Iterator>());
    case Tag::object: return Reference::borrow(object_of(value));
    default: break;
  }
  const DType dtype = machine::dtype_of_number(value.tag);
  alignas(16) char element[16];
  machine::store_element(value, dtype, element);
  return machine::family_of(value.tag) == Family::numpy ? to_numpy_scalar(element, dtype)
                                                        : copy_to_scalar(element, dtype);
}

Value unbox(PyObject* object, bool copies) {
  Value value = unbox_nested(object, copies, 0);
  return value ? value : unbox_other(object);
}

void add_builtin(PyObject* function, int number, Family family, bool is_slow) {
  KnownFunction& known = known_functions[Py_NewRef(function)];
  known.builtin = &holding<machine::Object>(function).as<machine::Object>().make_builtin(
      *machine::builtins().at(number), family);
  known.builtin->is_slow = is_slow;
  known.builtin->has_substitute = known.has_substitute;
}

void add_substituted(PyObject* function) {
  known_functions[Py_NewRef(function)].has_substitute = true;
}

const machine::Name& to_name(PyObject* text) {
  const char* spelling = PyUnicode_AsUTF8(text);
  if (!spelling) throw ErrorAlreadySet{};
  machine::Name& name = machine::intern(spelling);
  if (!name.text) name.text = Reference::steal(PyUnicode_InternFromString(spelling)).release();
  return name;
}

}  // namespace stridewise::python::regions
