#include "composed/objects.hpp"

#include "native/convert.hpp"

namespace stridewise::python::composed {
namespace {

PyObject* vocabulary = nullptr;

/// The result of a function of CPython's that may run any Python code.
template <class Function>
Object result_of(const Function& function) {
  return Object(Reference::steal(surviving_exit(function)));
}

Lengths lengths_in(const Object& sequence) {
  Lengths lengths;
  const Py_ssize_t count = PyObject_Length(sequence.get());
  if (count < 0) throw ErrorAlreadySet{};
  for (Py_ssize_t i = 0; i < count; ++i) {
    lengths.emplace_back(Object(Reference::steal(PySequence_GetItem(sequence.get(), i))));
  }
  return lengths;
}

Object index_object(const BasicIndex<Array>& index) {
  switch (index.kind()) {
    case IndexKind::integer: return index.integer();
    case IndexKind::ellipsis: return Object(Reference::borrow(Py_Ellipsis));
    case IndexKind::new_axis: return std::nullopt;
    case IndexKind::array: return index.array();
    case IndexKind::slice: break;
  }
  const auto& [start, stop, step] = index.slice();
  return Object(
      Reference::steal(PySlice_New(start ? start->get() : nullptr, stop ? stop->get() : nullptr,
                                   step == 1 ? nullptr : step.get())));
}

Object key_object(const Key& key) {
  if (key.size() == 1) return index_object(key[0]);
  SmallVector<Object> items;
  for (const BasicIndex<Array>& index : key) items.push_back(index_object(index));
  return items;
}

PyObject* interned(Word& name) {
  if (!name.found) name.found = Reference::steal(PyUnicode_InternFromString(name.text)).release();
  return name.found;
}

Word shape_word{"shape"};

}  // namespace

void set_vocabulary(PyObject* module) { vocabulary = Py_NewRef(module); }

Object::~Object() = default;
Object::Object(std::nullopt_t) : reference_(Reference::borrow(Py_None)) {}
Object::Object(bool truth) : reference_(Reference::borrow(truth ? Py_True : Py_False)) {}
Object::Object(std::int64_t number) : reference_(Reference::steal(PyLong_FromLongLong(number))) {}
Object::Object(double number) : reference_(Reference::steal(PyFloat_FromDouble(number))) {}
Object::Object(const char* text) : reference_(Reference::steal(PyUnicode_FromString(text))) {}
Object::Object(DType dtype) : reference_(Reference::borrow(dtype_object(dtype))) {}

Object::Object(const Scalar& number)
    : reference_(Reference::steal(is_inexact(number.dtype()) ? PyFloat_FromDouble(number.real())
                                                             : PyLong_FromDouble(number.real()))) {}

Object::Object(Order order)
    : reference_(Reference::steal(PyUnicode_FromOrdinal("CFAK"[static_cast<int>(order)]))) {}

Object Object::attribute(Word& name) const {
  PyObject* const text = interned(name);
  return result_of([&] { return PyObject_GetAttr(get(), text); });
}

Object call_object(const Object& function, std::initializer_list<Object> arguments) {
  SmallVector<PyObject*, 8> list;
  for (const Object& argument : arguments) list.push_back(argument.get());
  return result_of(
      [&] { return PyObject_Vectorcall(function.get(), list.data(), arguments.size(), nullptr); });
}

Object invoke(Word& function, std::initializer_list<Object> arguments) {
  if (!function.found) {
    if (!vocabulary) fail<TypeError>({"import stridewise before using its engine"});
    function.found = Reference::steal(PyObject_GetAttrString(vocabulary, function.text)).release();
  }
  return call_object(Object(Reference::borrow(function.found)), arguments);
}

Object call_method(Word& name, std::initializer_list<Object> arguments) {
  SmallVector<PyObject*, 8> list;
  for (const Object& argument : arguments) list.push_back(argument.get());
  PyObject* const text = interned(name);
  return result_of(
      [&] { return PyObject_VectorcallMethod(text, list.data(), arguments.size(), nullptr); });
}

Object operate(binaryfunc operation, const Object& a, const Object& b) {
  return result_of([&] { return operation(a.get(), b.get()); });
}

Object compare(int relation, const Object& a, const Object& b) {
  return result_of([&] { return PyObject_RichCompare(a.get(), b.get(), relation); });
}

bool is_known(const Object& object) {
  static Word word{"is_known"};
  if (PyLong_CheckExact(object.get())) return true;
  return is_array(object.get()) ? as_array(object.get())->has_data
                                : invoke(word, {object}).get() == Py_True;
}

bool is_certain(const Object& condition) {
  static Word word{"certainly"};
  return (PyBool_Check(condition.get()) ? condition.get() : invoke(word, {condition}).get()) ==
         Py_True;
}

std::string text_of(const Object& object) {
  const Object spelled = result_of([&] { return PyObject_Str(object.get()); });
  const char* text = PyUnicode_AsUTF8(spelled.get());
  if (!text) throw ErrorAlreadySet{};
  return text;
}

std::vector<Object> items_of(const Object& sequence) {
  const Object tuple = result_of([&] { return PySequence_Tuple(sequence.get()); });
  std::vector<Object> items;
  items.reserve(PyTuple_GET_SIZE(tuple.get()));
  for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(tuple.get()); ++i) {
    items.emplace_back(Reference::borrow(PyTuple_GET_ITEM(tuple.get(), i)));
  }
  return items;
}

const Tensor* Array::tensor() const {
  return is_exact_array(get()) || is_exact_scalar(get()) ? &tensor_of(get()) : nullptr;
}

DType Array::dtype() const {
  if (const Tensor* own = tensor()) return own->dtype();
  static Word word{"dtype"};
  return to_dtype(attribute(word).get());
}

int Array::ndim() const {
  if (const Tensor* own = tensor()) return own->ndim();
  static Word word{"ndim"};
  const long count = PyLong_AsLong(attribute(word).get());
  if (count == -1 && PyErr_Occurred()) throw ErrorAlreadySet{};
  return static_cast<int>(count);
}

Length Array::size() const {
  if (const Tensor* own = tensor()) return own->size();
  static Word word{"size"};
  return Length(attribute(word));
}

Lengths Array::shape() const {
  if (const Tensor* own = tensor()) return {own->shape().begin(), own->shape().end()};
  return lengths_in(attribute(shape_word));
}

Length Array::shape(int axis) const {
  return Length(Object(Reference::steal(PySequence_GetItem(attribute(shape_word).get(), axis))));
}

Lengths Array::strides() const {
  static Word word{"strides"};
  return lengths_in(attribute(word));
}

bool Array::is_contiguous(Order order) const {
  static Word words[] = {{"flags"}, {"c_contiguous"}, {"f_contiguous"}};
  return is_certain(attribute(words[0]).attribute(words[order == Order::fortran ? 2 : 1]));
}

Array get_item(const Array& a, const Key& key) {
  return Array(operate(PyObject_GetItem, a, key_object(key)));
}

void set_item(const Array& a, const Key& key, const Object& value) {
  const Object items = key_object(key);
  if (surviving_exit([&] { return PyObject_SetItem(a.get(), items.get(), value.get()); }) < 0) {
    throw ErrorAlreadySet{};
  }
}

}  // namespace stridewise::python::composed
