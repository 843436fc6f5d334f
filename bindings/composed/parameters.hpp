// Makes a routine a Python function, whose positional arguments are read by its parameters' types.
#pragma once

#include <string_view>

#include "composed/objects.hpp"
#include "native/convert.hpp"
#include "stridewise/products.hpp"
#include "stridewise/take.hpp"

namespace stridewise::python::composed {

template <class T>
using As = std::type_identity<T>;

inline Object read(const Object& given, As<Object>) { return given; }
inline Array read(const Object& given, As<Array>) { return Array(given); }
inline Length read(const Object& given, As<Length>) { return Length(given); }
inline DType read(const Object& given, As<DType>) { return to_dtype(given.get()); }

template <class T>
T unless_failed(T value) {
  if (value == -1 && PyErr_Occurred()) throw ErrorAlreadySet{};
  return value;
}

inline bool read(const Object& given, As<bool>) {
  return unless_failed(PyObject_IsTrue(given.get()));
}

inline double read(const Object& given, As<double>) {
  return unless_failed(PyFloat_AsDouble(given.get()));
}

/// A huge integer becomes the nearest that fits, which is as much out of any range.
inline std::int64_t read(const Object& given, As<std::int64_t>) {
  return unless_failed(PyNumber_AsSsize_t(given.get(), nullptr));
}

/// It lives as long as the argument.
inline std::string_view read(const Object& given, As<std::string_view>) {
  Py_ssize_t size = 0;
  const char* text = PyUnicode_AsUTF8AndSize(given.get(), &size);
  if (!text) throw ErrorAlreadySet{};
  return {text, static_cast<std::size_t>(size)};
}

inline OutOfBounds read(const Object& given, As<OutOfBounds>) {
  if (given.get() == Py_None || is_certain(compare(Py_EQ, given, "raise")))
    return OutOfBounds::raise;
  if (is_certain(compare(Py_EQ, given, "wrap"))) return OutOfBounds::wrap;
  if (is_certain(compare(Py_EQ, given, "clip"))) return OutOfBounds::clip;
  fail<ValueError>({"mode must be 'raise', 'wrap' or 'clip', not ",
                    text_of(Object(Reference::steal(PyObject_Repr(given.get()))))});
}

inline linalg::NormOrder read(const Object& given, As<linalg::NormOrder>) {
  if (given.get() == Py_None) return {};
  if (PyUnicode_Check(given.get())) return text_of(given).c_str();
  return read(given, As<double>());
}

template <class T, int N>
SmallVector<T, N> read(const Object& given, As<SmallVector<T, N>>) {
  SmallVector<T, N> items;
  for (const Object& item : items_of(given)) items.push_back(read(item, As<T>()));
  return items;
}

template <class T>
std::vector<T> read(const Object& given, As<std::vector<T>>) {
  const SmallVector<T> items = read(given, As<SmallVector<T>>());
  return {items.begin(), items.end()};
}

template <class T>
std::pair<T, T> read(const Object& given, As<std::pair<T, T>>) {
  const SmallVector<T> items = read(given, As<SmallVector<T>>());
  if (items.size() != 2) fail<ValueError>({"expected a pair, but got ", text_of(given)});
  return {items[0], items[1]};
}

template <class T>
std::optional<T> read(const Object& given, As<std::optional<T>>) {
  return given.get() == Py_None ? std::nullopt : std::optional(read(given, As<T>()));
}

template <class Parameter>
auto read_argument(PyObject* argument) {
  return read(Object(Reference::borrow(argument)), As<std::decay_t<Parameter>>());
}

template <class Result, class... Parameters>
Object call_routine(Result (*routine)(Parameters...), PyObject* const* arguments,
                    Py_ssize_t count) {
  if (count != sizeof...(Parameters)) {
    fail<TypeError>({"expected ", sizeof...(Parameters), " arguments, but got ", count});
  }
  return [&]<std::size_t... I>(std::index_sequence<I...>) -> Object {
    if constexpr (std::is_void_v<Result>) {
      routine(read_argument<Parameters>(arguments[I])...);
      return std::nullopt;
    } else {
      return routine(read_argument<Parameters>(arguments[I])...);
    }
  }(std::index_sequence_for<Parameters...>());
}

template <auto Routine>
PyObject* enter(PyObject*, PyObject* const* arguments, Py_ssize_t count) {
  return guarded([&] { return Py_NewRef(call_routine(Routine, arguments, count).get()); });
}

template <auto Routine>
PyMethodDef method(const char* name) noexcept {
  return {name, reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(enter<Routine>)),
          METH_FASTCALL, nullptr};
}

}  // namespace stridewise::python::composed
