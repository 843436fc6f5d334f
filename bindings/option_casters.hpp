// Casters for the options and the results that only some primitives have.
#pragma once

#include "parameters.hpp"
#include "stridewise/linalg.hpp"
#include "stridewise/random.hpp"
#include "stridewise/sorting.hpp"

namespace stridewise::python {

/// The package passes an enumeration by number, or as a bool if it has two values.
template <class Choice, Choice Last>
Choice to_choice(PyObject* object) {
  const int last = static_cast<int>(Last);
  const std::int64_t number =
      last == 1 ? static_cast<bool>(py::bool_(py::reinterpret_borrow<py::object>(object)))
                : to_integer(object);
  if (number < 0 || number > last) fail<ValueError>({"expected 0 to ", last, ", not ", number});
  return static_cast<Choice>(number);
}

template <auto Last>
using ChoiceCaster = ThrowingCaster<decltype(Last), to_choice<decltype(Last), Last>>;

template <>
inline constexpr Parameter parameter_of<Direction>{ParameterKind::flag};
template <>
inline constexpr Parameter parameter_of<Side>{ParameterKind::flag};
template <>
inline constexpr Parameter parameter_of<BitOrder>{ParameterKind::flag};
template <>
inline constexpr Parameter parameter_of<Overlap>{ParameterKind::integer};
template <>
inline constexpr Parameter parameter_of<linalg::Basis>{ParameterKind::integer};

/// From a pair of its key and its number.
inline random::Stream to_stream(PyObject* object) {
  const auto [key, number] = py::cast<std::pair<std::uint64_t, std::uint64_t>>(py::handle(object));
  return {key, number};
}

inline Unread to_unread(PyObject* object) {
  return object == Py_None ? std::optional<bool>() : true;
}

/// To a tuple, from a struct of two arrays.
template <class Parts>
struct PairCaster {
  static py::handle cast(Parts parts, py::return_value_policy, py::handle) {
    auto& [first, second] = parts;
    return py::make_tuple(std::move(first), std::move(second)).release();
  }
};

}  // namespace stridewise::python

namespace pybind11::detail {

template <>
struct type_caster<sw::Direction> : sw::python::ChoiceCaster<sw::Direction::descending> {};
template <>
struct type_caster<sw::Side> : sw::python::ChoiceCaster<sw::Side::right> {};
template <>
struct type_caster<sw::BitOrder> : sw::python::ChoiceCaster<sw::BitOrder::little> {};
template <>
struct type_caster<sw::Overlap> : sw::python::ChoiceCaster<sw::Overlap::full> {};
template <>
struct type_caster<sw::linalg::Basis> : sw::python::ChoiceCaster<sw::linalg::Basis::complete> {};
template <>
struct type_caster<sw::random::Stream>
    : sw::python::ThrowingCaster<sw::random::Stream, sw::python::to_stream> {};
template <>
struct type_caster<sw::Unread> : sw::python::ThrowingCaster<sw::Unread, sw::python::to_unread> {};

template <>
struct type_caster<sw::linalg::SlogdetResult> : sw::python::PairCaster<sw::linalg::SlogdetResult> {
};
template <>
struct type_caster<sw::linalg::QRResult> : sw::python::PairCaster<sw::linalg::QRResult> {};
template <>
struct type_caster<sw::linalg::Reflectors> : sw::python::PairCaster<sw::linalg::Reflectors> {};

template <>
struct type_caster<sw::SmallVector<sw::Tensor, 2>> {
  static handle cast(sw::SmallVector<sw::Tensor, 2> arrays, return_value_policy, handle) {
    return sw::python::wrap_each(std::move(arrays)).release();
  }
};

}  // namespace pybind11::detail
