#include "shortcuts/parameters.hpp"

#include "core/float_flags.hpp"
#include "core/tensor.hpp"
#include "native/number_lists.hpp"
#include "native/numbers.hpp"
#include "native/numpy_operands.hpp"
#include "native/plain_keys.hpp"

namespace stridewise::python {
namespace {

bool is_plain_or_scalar(PyObject* object) {
  return is_exact_array(object) || is_exact_scalar(object);
}

Rest items_in(PyObject* sequence) {
  return {PySequence_Fast_ITEMS(sequence), static_cast<std::size_t>(Py_SIZE(sequence))};
}

}  // namespace

Tensor PlainSource::tensor(std::optional<DType> dtype) const {
  if (is_array(object)) {
    Tensor a = tensor_of(object);
    return dtype && *dtype != a.dtype() ? cast_reporting(a, *dtype, Order::keep) : a;
  }
  try {
    return from_nested(object, dtype);
  } catch (const ValueError&) {
    // An item's own code may have changed the list, so the package must not read it again.
    set_python_error();
    throw ErrorAlreadySet{};
  }
}

bool read_plain(PyObject* object, Plain& array) {
  Reference found = is_exact_array(object) ? Reference::borrow(object) : try_view_of_numpy(object);
  if (found.get()) array.pin(std::move(found));
  return array.object();
}

bool read_plain(PyObject* object, PlainOrScalar& array) {
  if (!is_plain_or_scalar(object)) return false;
  array.pin(Reference::borrow(object));
  return true;
}

bool read_plain(PyObject* object, PlainSource& source) {
  source.object = object;
  if (is_exact_array(object) || is_plain_sequence(object) || is_plain_number(object) ||
      is_exact_scalar(object)) {
    return true;
  }
  const Element element = numpy_element_in(object);
  source.stand_in =
      element ? copy_to_scalar(element.data, element.dtype) : try_view_of_numpy(object);
  return (source.object = source.stand_in.get()) != nullptr;
}

bool read_plain(PyObject* object, PlainNumber& number) {
  if (is_plain_number(object)) return number.value = to_scalar(object), true;
  const Element element = element_in(object);
  if (!element || (element.dtype != DType::int64 && element.dtype != DType::float64)) return false;
  const Reference same = to_number(element.data, element.dtype);
  number.value = to_scalar(same.get());
  // Unlike a Python float, a scalar that is too small for its new dtype raises a flag.
  if (element.dtype == DType::float64) return !may_underflow(number.value.real(), DType::float16);
  // A Python integer becomes a float32 by way of a double, which would round a large one twice.
  return std::abs(PyLong_AsDouble(same.get())) < 0x1p53;
}

bool read_plain(PyObject* object, std::vector<Tensor>& arrays) {
  if (!is_plain_sequence(object)) return false;
  arrays.reserve(Py_SIZE(object));
  for (PyObject* item : items_in(object)) {
    Plain array;
    if (!read_plain(item, array)) return false;
    arrays.push_back(*array);
  }
  return true;
}

bool read_plain(PyObject* object, bool& flag) {
  flag = object == Py_True;
  return PyBool_Check(object);
}

bool read_plain(PyObject* object, std::int64_t& integer) { return read_integer(object, integer); }

bool read_plain(PyObject* object, double& real) {
  std::int64_t integer = 0;
  const bool is_float = PyFloat_CheckExact(object);
  if (!is_float && !(PyLong_CheckExact(object) && read_plain(object, integer))) return false;
  real = is_float ? PyFloat_AS_DOUBLE(object) : static_cast<double>(integer);
  return true;
}

bool read_plain(PyObject* object, DType& dtype) {
  const std::optional<DType> found = known_dtype(object);
  if (found) dtype = *found;
  return found.has_value();
}

bool read_plain(PyObject* object, Shape& integers) {
  return read_each(is_plain_sequence(object) ? items_in(object) : Rest(&object, 1), integers);
}

bool read_plain(PyObject* object, ReducedAxes& axes) {
  if (object == Py_None) return true;
  Axes listed;
  if (PyList_CheckExact(object) || !read_plain(object, listed)) return false;
  axes = std::move(listed);
  return true;
}

bool read_each(Rest objects, Shape& integers) {
  if (std::ssize(objects) > max_ndim) return false;
  for (PyObject* object : objects) {
    if (!read_plain(object, integers.emplace_back(0))) return false;
  }
  return true;
}

Reference scalar_or_array(Tensor&& result) {
  return result.ndim() == 0 ? wrap_scalar(result) : wrap(std::move(result));
}

}  // namespace stridewise::python
