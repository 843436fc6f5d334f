// The rules of new arrays, views, keys and elementwise operations, for arrays without data.
#include "core/view_rules.hpp"
#include "index/plan.hpp"
#include "ops/elementwise.hpp"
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
  if (layout.shape.size() != layout.strides.size()) {
    fail<ValueError>(
        {"shape ", layout.shape, " and strides ", layout.strides, " differ in length"});
  }
  check_ndim(layout.ndim());
  return layout;
}

MetaLayouts::MetaLayouts(py::handle arrays) {
  for (const py::handle array : arrays) layouts_.push_back(to_layout(array.ptr()));
  for (const MetaLayout& layout : layouts_) pointers_.push_back(&layout);
}

MetaLayout dense(const Lengths& shape, DType dtype, const AxisOrder& axes) {
  return dense_layout(shape, itemsize(dtype), &axes);
}

namespace {

/// All that the planner asks of an array in a key.
struct KeyArray {
  using Dim = Symbolic;
  const Lengths& shape() const { return lengths; }
  int ndim() const { return lengths.size(); }
  DType dtype() const { return type; }

  Lengths lengths;
  DType type;
};

using MetaIndex = BasicIndex<KeyArray>;

MetaIndex to_index(py::handle item) {
  if (item.is_none()) return newaxis;
  if (item.ptr() == Py_Ellipsis) return ellipsis;
  if (PySlice_Check(item.ptr())) {
    const auto* given = reinterpret_cast<PySliceObject*>(item.ptr());
    BasicSlice<Symbolic> slice;
    if (given->start != Py_None) slice.start = Symbolic::from(given->start);
    if (given->stop != Py_None) slice.stop = Symbolic::from(given->stop);
    if (given->step != Py_None) slice.step = Symbolic::from(given->step);
    return slice;
  }
  if (!py::hasattr(item, "shape")) return Symbolic::from(item.ptr());
  return KeyArray{to_lengths(item.attr("shape").ptr()), to_dtype(item.attr("dtype").ptr())};
}

/// The plan's view and placements. `counts` holds each mask's count at the mask's place in the key.
py::tuple plan_without_data(const MetaLayout& source, const py::tuple& items, int indexing,
                            const py::tuple& counts, const std::optional<Lengths>& assigned) {
  std::vector<MetaIndex> key;
  for (const py::handle item : items) key.push_back(to_index(item));
  const auto count = [&](int item, int) { return Symbolic::from(counts[item].ptr()); };
  const auto plan = Planner<KeyArray>(source, key, static_cast<Indexing>(indexing)).plan(count);
  if (assigned) check_assignable<KeyArray>(*assigned, key, plan);
  py::list placements;
  for (const Placement& item : plan.placements) {
    placements.append(
        py::make_tuple(item.first_axis, item.axes, item.first_result_axis, item.result_axes));
  }
  return py::make_tuple(plan.view, placements);
}

/// The dtypes of a loop's inputs and results. An operand is a dtype or a Python number.
py::list loop_dtypes(Operation operation, const py::list& operands, const py::list& outs,
                     std::optional<DType> dtype, Casting casting) {
  std::vector<Scalar> scalars;
  std::vector<InputType> types;
  scalars.reserve(operands.size());
  for (const py::handle operand : operands) {
    const Scalar* scalar =
        is_plain_number(operand.ptr()) ? &scalars.emplace_back(to_scalar(operand.ptr())) : nullptr;
    types.push_back({scalar ? scalar->dtype() : to_dtype(operand.ptr()), scalar});
  }
  const kernels::Loop& loop = resolve_loop(operation, types, dtype, casting);
  py::list dtypes;
  for (int i = 0; i < loop.operand_count(); ++i) {
    dtypes.append(loop.dtypes[i]);
    if (alignas(16) char element[16]; i < loop.inputs && types[i].scalar) {
      store_input(kernels::operation_info(operation), loop, types, i, element);
    } else if (i >= loop.inputs && !outs[i - loop.inputs].is_none()) {
      check_output_cast(operation, loop.dtypes[i], to_dtype(outs[i - loop.inputs].ptr()), casting);
    }
  }
  return dtypes;
}

/// The layout of a new result. The last `outs` of the arrays are those given as `out`.
MetaLayout elementwise(const py::list& arrays, std::size_t outs, DType dtype, Order order,
                       bool all_fortran) {
  const MetaLayouts layouts(arrays);
  const auto all = layouts.list();
  const Lengths shape = elementwise_shape(all, all.last(std::min(outs, all.size())));
  return dense(shape, dtype, elementwise_order(all, shape.size(), order, all_fortran));
}

void bind_layout_rules(py::module_& module) {
  module.def("integers", [](const Shape& numbers) { return numbers; });
  module.def("dense", [](const Lengths& shape, DType dtype, Order order) {
    return dense(shape, dtype, plain_axis_order(shape.size(), order));
  });
  module.def("dense_like", [](const MetaLayout& a, int size, DType dtype, Order order) {
    return dense(a.shape, dtype, copy_order(a, size, order));
  });
  module.def("copy_order", [](const MetaLayout& a, int size, Order order) {
    const AxisOrder axes = copy_order(a, size, order);
    return Axes(axes.begin(), axes.end());
  });
  module.def("is_contiguous", &is_contiguous<Symbolic>);
  module.def("broadcast_shapes", [](const Lengths& a, const Lengths& b) {
    check_shape(a, 1);
    check_shape(b, 1);
    return broadcast_together(a, b);
  });
  module.def("check_assignable",
             static_cast<void (*)(const Lengths&, const Lengths&)>(check_assignable));
}

void bind_view_rules(py::module_& module) {
  module.def("resolved_shape", &resolved_shape<Symbolic>);
  module.def("reshaped", [](const MetaLayout& a, const Lengths& shape, int size, Order order) {
    return reshaped(a, shape, size, order);
  });
  module.def("transposed",
             [](const MetaLayout& a, const Axes& axes) { return transposed(a, axes); });
  module.def("broadcast_layout", &broadcast_layout<Symbolic>);
  module.def("squeezed", &squeezed<Symbolic>);
  module.def("expanded", &expanded<Symbolic>);
  module.def("diagonal_layout", &diagonal_layout<Symbolic>);
  module.def("reinterpreted", &reinterpreted<Symbolic>);
}

}  // namespace

void bind_rules(py::module_ module) {
  bind_layout_rules(module);
  bind_view_rules(module);
  module.def("plan", plan_without_data);
  module.def("loop_dtypes", loop_dtypes);
  module.def("elementwise", elementwise);
  bind_operation_rules(module);
}

}  // namespace stridewise::python
