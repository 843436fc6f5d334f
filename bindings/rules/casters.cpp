#include "rules/casters.hpp"

namespace stridewise::python {

Lengths to_lengths(PyObject* object) {
  Lengths lengths;
  for (const py::handle item : py::handle(object)) lengths.push_back(Symbolic::from(item.ptr()));
  return lengths;
}

py::tuple to_tuple(const Lengths& lengths) {
  py::tuple result(lengths.size());
  for (int i = 0; i < lengths.size(); ++i) result[i] = to_object(lengths[i].object());
  return result;
}

MetaLayout to_layout(PyObject* object) {
  const py::handle array(object);
  MetaLayout layout{to_lengths(array.attr("shape").ptr()), to_lengths(array.attr("strides").ptr())};
  check_stride_count(layout.shape, layout.strides);
  check_ndim(layout.ndim());
  return layout;
}

Described Described::from(PyObject* object) {
  Described a(to_layout(object), to_dtype(py::handle(object).attr("dtype").ptr()));
  if (is_array(object) && as_array(object)->has_data) a.elements_ = tensor_of(object);
  return a;
}

}  // namespace stridewise::python
