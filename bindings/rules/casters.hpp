// Converts the arguments and results of the rules, which are instantiated with `Symbolic`.
#pragma once

#include "core/shape_rules.hpp"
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

/// The layouts of a sequence of arrays, as the rules take them.
class MetaLayouts {
 public:
  explicit MetaLayouts(py::handle arrays);
  MetaLayouts(const MetaLayouts&) = delete;
  MetaLayouts& operator=(const MetaLayouts&) = delete;

  std::span<const MetaLayout* const> list() const { return pointers_; }

 private:
  std::vector<MetaLayout> layouts_;
  std::vector<const MetaLayout*> pointers_;
};

/// The layout of a new array.
MetaLayout dense(const Lengths& shape, DType dtype, const AxisOrder& axes);

void bind_operation_rules(py::module_& module);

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

/// To a pair of shape and strides.
template <>
struct type_caster<sw::python::MetaLayout>
    : sw::python::ThrowingCaster<sw::python::MetaLayout, sw::python::to_layout> {
  static handle cast(const sw::python::MetaLayout& layout, return_value_policy, handle) {
    return make_tuple(layout.shape, layout.strides).release();
  }
};

}  // namespace pybind11::detail
