#include "native/numbers.hpp"

#include <algorithm>
#include <cstring>
#include <functional>
#include <span>

#include "core/dispatch_dtype.hpp"
#include "core/half.hpp"
#include "native/array.hpp"
#include "native/slots.hpp"

namespace stridewise::python {
namespace {

constexpr std::int64_t items_between_signal_checks = 65536;

using Box = PyObject* (*)(const char* element);

template <class T>
PyObject* box(const char* element) {
  if constexpr (std::is_same_v<T, bool>) {
    return PyBool_FromLong(*element != 0);
  } else {
    T value;
    std::memcpy(&value, element, sizeof(T));
    if constexpr (std::is_unsigned_v<T>)
      return PyLong_FromUnsignedLongLong(value);
    else if constexpr (std::is_integral_v<T>)
      return PyLong_FromLongLong(value);
    else if constexpr (is_half<T>)
      return PyFloat_FromDouble(to_float(value));
    else if constexpr (ComplexNumber<T>)
      return PyComplex_FromDoubles(value.re, value.im);
    else
      return PyFloat_FromDouble(value);
  }
}

Box box_for(DType dtype) {
  return visit_dtype(dtype, []<class T>() -> Box { return box<T>; });
}

Reference list_from(const Tensor& a, int axis, const char* start, Box box) {
  if (axis == a.ndim()) return Reference::steal(box(start));
  const std::int64_t length = a.shape()[axis];
  const std::int64_t stride = a.strides()[axis];
  const bool is_last = axis + 1 == a.ndim();
  Reference list = Reference::steal(PyList_New(length));
  for (std::int64_t i = 0; i < length; ++i) {
    if (i % items_between_signal_checks == 0 && PyErr_CheckSignals()) throw ErrorAlreadySet{};
    const char* const part = start + i * stride;
    Reference item = is_last ? Reference::steal(box(part)) : list_from(a, axis + 1, part, box);
    PyList_SET_ITEM(list.get(), i, item.release());
  }
  return list;
}

Scalar large_integer(PyObject* number, int sign) {
  if (sign > 0) {
    const unsigned long long value = PyLong_AsUnsignedLongLong(number);
    if (!PyErr_Occurred()) return value;
    PyErr_Clear();
  }
  const double nearest = PyLong_AsDouble(number);
  if (!PyErr_Occurred()) return Scalar::huge_integer(nearest);
  PyErr_Clear();
  return Scalar::huge_integer(sign * __builtin_inf());
}

bool is_scalar_of(PyObject* self, DType dtype) {
  return Py_TYPE(self) == registry.scalar_types[static_cast<int>(dtype)];
}

int to_bool(PyObject* self) {
  if (is_scalar_of(self, DType::bool_)) return *element_of(self) != 0;
  if (is_scalar_of(self, DType::float64)) return PyFloat_AS_DOUBLE(self) != 0;
  if (const DType dtype = tensor_of(self).dtype(); is_scalar(self) && !is_inexact(dtype)) {
    return std::ranges::any_of(std::span(element_of(self), itemsize(dtype)), std::identity());
  }
  return guarded(
      [&]() -> int {
        const Tensor& a = tensor_of(self);
        if (a.size() == 1) return a.item<bool>();
        fail<ValueError>({"The truth value of an ",
                          a.size() ? "array with more than one element" : "empty array",
                          " is ambiguous. Use a.any(), a.all() or a.size"});
      },
      -1);
}

PyObject* convert_number(PyObject* self, PyTypeObject* wanted, PyObject* (*convert)(PyObject*)) {
  return guarded([&] {
    const Tensor& a = tensor_of(self);
    if (a.ndim() != 0) {
      fail<TypeError>(
          {"only 0-dimensional arrays can be converted to Python scalars, not shape ", a.shape()});
    }
    Reference number = to_number(a.bytes(), a.dtype());
    return Py_TYPE(number.get()) == wanted ? number.release() : convert(number.get());
  });
}

PyObject* to_int(PyObject* self) {
  if (is_scalar_of(self, DType::float64)) return PyLong_FromDouble(PyFloat_AS_DOUBLE(self));
  if (is_scalar_of(self, DType::int64)) return box<std::int64_t>(element_of(self));
  return convert_number(self, &PyLong_Type, PyNumber_Long);
}

PyObject* to_real(PyObject* self) {
  if (is_scalar_of(self, DType::float64)) return box<double>(element_of(self));
  return convert_number(self, &PyFloat_Type, PyNumber_Float);
}

PyObject* to_index(PyObject* self) {
  const Tensor& a = tensor_of(self);
  if (a.ndim() == 0 && is_integer(a.dtype())) return box_for(a.dtype())(a.bytes());
  PyErr_SetString(PyExc_TypeError, "only integer scalar arrays can be converted to a scalar index");
  return nullptr;
}

}  // namespace

Scalar to_scalar(PyObject* number) {
  if (PyFloat_CheckExact(number)) return PyFloat_AS_DOUBLE(number);
  if (PyBool_Check(number)) return number == Py_True;
  if (PyLong_Check(number)) {
    int sign = 0;
    const long long value = PyLong_AsLongLongAndOverflow(number, &sign);
    return sign == 0 ? Scalar(value) : large_integer(number, sign);
  }
  if (PyFloat_Check(number)) return PyFloat_AS_DOUBLE(number);
  return {PyComplex_RealAsDouble(number), PyComplex_ImagAsDouble(number)};
}

Reference to_number(const char* element, DType dtype) {
  return Reference::steal(box_for(dtype)(element));
}

Reference to_list(const Tensor& a) { return list_from(a, 0, a.bytes(), box_for(a.dtype())); }

void add_number_slots(Slots& slots) {
  slots.push_back(slot(Py_nb_bool, to_bool));
  slots.push_back(slot(Py_nb_int, to_int));
  slots.push_back(slot(Py_nb_float, to_real));
  slots.push_back(slot(Py_nb_index, to_index));
}

}  // namespace stridewise::python
