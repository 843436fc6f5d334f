// The kinds of parameters that primitives have. A kind says where an argument can lack data, how
// the package converts it for a rule (`_meta/dispatch.py`), and what the stub says.
#pragma once

#include "casters.hpp"
#include "core/primitive.hpp"

namespace stridewise::python {

enum class ParameterKind : std::uint8_t {
  array,
  arrays,
  number,
  key,
  count,
  counts,
  axes,
  integer,
  flag,
  dtype,
  real,
  order,
  ufunc,
  other
};

inline constexpr const char* parameter_kind_names[] = {
    "array",   "arrays", "number", "key",  "count", "counts", "axes",
    "integer", "flag",   "dtype",  "real", "order", "ufunc",  "other"};

struct Parameter {
  ParameterKind kind;
  bool is_optional = false;
};

template <class T>
inline constexpr Parameter parameter_of{ParameterKind::other};
template <class T>
inline constexpr Parameter parameter_of<std::optional<T>>{parameter_of<T>.kind, true};

template <>
inline constexpr Parameter parameter_of<Tensor>{ParameterKind::array};
template <>
inline constexpr Parameter parameter_of<std::vector<Tensor>>{ParameterKind::arrays};
template <>
inline constexpr Parameter parameter_of<Scalar>{ParameterKind::number};
template <>
inline constexpr Parameter parameter_of<Key>{ParameterKind::key};
template <>
inline constexpr Parameter parameter_of<Shape>{ParameterKind::counts};
template <>
inline constexpr Parameter parameter_of<std::int64_t>{ParameterKind::integer};
template <>
inline constexpr Parameter parameter_of<bool>{ParameterKind::flag};
template <>
inline constexpr Parameter parameter_of<DType>{ParameterKind::dtype};
template <>
inline constexpr Parameter parameter_of<double>{ParameterKind::real};
template <>
inline constexpr Parameter parameter_of<Order>{ParameterKind::order};
template <>
inline constexpr Parameter parameter_of<Operation>{ParameterKind::ufunc};

/// Whether an argument is seen at a glance to have data, and to need no conversion.
inline bool is_ready(Parameter parameter, PyObject* value) {
  using enum ParameterKind;
  if (is_exact_array(value)) return parameter.kind != arrays;
  const auto are_all = [value](PyTypeObject* type) {
    if (!PyTuple_CheckExact(value) && !PyList_CheckExact(value)) return false;
    for (Py_ssize_t i = 0; i < PySequence_Fast_GET_SIZE(value); ++i) {
      if (Py_TYPE(PySequence_Fast_GET_ITEM(value, i)) != type) return false;
    }
    return true;
  };
  switch (parameter.kind) {
    case array: return value == Py_None && parameter.is_optional;
    case arrays: return are_all(registry.ndarray);
    case number: return is_plain_number(value) || (value == Py_None && parameter.is_optional);
    case key: return false;
    case counts: return PyLong_CheckExact(value) || value == Py_None || are_all(&PyLong_Type);
    // An array without data still has a dtype, and a comparison of lengths may have a truth.
    case dtype:
    case flag: return true;
    default: return !is_symbolic(value);
  }
}

/// For any other: null if it has no data. Lists and foreign arrays are converted to find that out,
/// so the result is quick to read.
Reference try_with_data(Parameter parameter, PyObject* value);

}  // namespace stridewise::python
