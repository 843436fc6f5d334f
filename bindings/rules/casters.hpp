// Converts the arguments and results of the rules, which are instantiated with `Symbolic`.
#pragma once

#include "define.hpp"
#include "native/symbolic.hpp"

namespace stridewise::python {

using Lengths = SmallVector<Symbolic>;
using MetaLayout = BasicLayout<Symbolic>;

/// From a sequence of ints and expressions.
Lengths to_lengths(PyObject* object);
py::tuple to_tuple(const Lengths& lengths);

/// From anything that has `shape` and `strides`.
MetaLayout to_layout(PyObject* object);

/// What `infer` sees of an array that may have no data.
class Described {
 public:
  using Dim = Symbolic;

  /// From anything that has `shape`, `strides` and `dtype`.
  static Described from(PyObject* object);

  const MetaLayout& layout() const { return layout_; }
  const Lengths& shape() const { return layout_.shape; }
  int ndim() const { return layout_.ndim(); }
  Symbolic size() const { return element_count(shape()); }
  DType dtype() const { return dtype_; }
  int itemsize() const { return stridewise::itemsize(dtype_); }

  friend Described with_layout(const Described& a, MetaLayout layout) {
    return {std::move(layout), a.dtype_};
  }
  friend const Tensor* elements_to_check(const Described& a) {
    return a.elements_ ? &*a.elements_ : nullptr;
  }

 private:
  Described(MetaLayout layout, DType dtype) : layout_(std::move(layout)), dtype_(dtype) {}

  MetaLayout layout_;
  DType dtype_;
  std::optional<Tensor> elements_;
};

template <>
inline constexpr Parameter parameter_of<Described>{ParameterKind::array};
template <>
inline constexpr Parameter parameter_of<std::vector<Described>>{ParameterKind::arrays};
template <>
inline constexpr Parameter parameter_of<Symbolic>{ParameterKind::count};
template <>
inline constexpr Parameter parameter_of<Lengths>{ParameterKind::counts};

}  // namespace stridewise::python

namespace pybind11::detail {

template <>
struct type_caster<sw::python::Symbolic>
    : sw::python::ThrowingCaster<sw::python::Symbolic, sw::python::Symbolic::from> {
  static handle cast(const sw::python::Symbolic& length, return_value_policy, handle) {
    return length.object().release();
  }
};

template <>
struct type_caster<sw::python::Lengths>
    : sw::python::ThrowingCaster<sw::python::Lengths, sw::python::to_lengths> {
  static handle cast(const sw::python::Lengths& lengths, return_value_policy, handle) {
    return sw::python::to_tuple(lengths).release();
  }
};

template <>
struct type_caster<sw::python::Described>
    : sw::python::ThrowingCaster<sw::python::Described, sw::python::Described::from> {};

/// To a pair of shape and strides.
template <>
struct type_caster<sw::python::MetaLayout>
    : sw::python::ThrowingCaster<sw::python::MetaLayout, sw::python::to_layout> {
  static handle cast(const sw::python::MetaLayout& layout, return_value_policy, handle) {
    return make_tuple(layout.shape, layout.strides).release();
  }
};

}  // namespace pybind11::detail
