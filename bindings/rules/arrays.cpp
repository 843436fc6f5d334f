// The engine's rules for what has no `infer`: keys, ufuncs, reshaping and ranges.
#include "core/view_rules.hpp"
#include "index/selector.hpp"
#include "linalg/linalg_rules.hpp"
#include "ops/elementwise.hpp"
#include "ops/values_rules.hpp"
#include "rules/casters.hpp"

namespace stridewise::python {

namespace {

/// All that the planner asks of an array in a key.
struct KeyArray {
  using Dim = Symbolic;
  const Lengths& shape() const { return lengths; }
  int ndim() const { return lengths.size(); }
  DType dtype() const { return type; }

  Lengths lengths;
  DType type;
  std::optional<Tensor> elements;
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
  KeyArray array{to_lengths(item.attr("shape").ptr()), to_dtype(item.attr("dtype").ptr()), {}};
  if (is_array(item.ptr()) && !is_symbolic(item.ptr())) array.elements = tensor_of(item.ptr());
  return array;
}

/// Checks the index arrays that have data, as far as the lengths are known.
void check_positions(const Lengths& shape, std::span<const MetaIndex> key,
                     const Plan<Symbolic>& plan) {
  for (int i = 0; i < std::ssize(key); ++i) {
    if (key[i].kind() != IndexKind::array || key[i].is_mask()) continue;
    const std::optional<Tensor>& indices = key[i].array().elements;
    const int axis = plan.placements[i].first_axis;
    const std::optional<int64_t> length = shape[axis].known();
    if (indices && length && plan.uses_indices(i, indices->ndim()))
      check_bounds(*indices, *length, axis);
  }
}

/// The plan's view and placements, whether it has arrays, and whether it names one element.
/// `counts` holds each mask's count at the mask's place in the key.
py::tuple plan_without_data(const MetaLayout& source, const py::tuple& items, int indexing,
                            const py::tuple& counts, const std::optional<Lengths>& assigned,
                            bool is_list) {
  std::vector<MetaIndex> key;
  for (const py::handle item : items) key.push_back(to_index(item));
  const auto count = [&](int item, int) { return Symbolic::from(counts[item].ptr()); };
  const auto plan = Planner<KeyArray>(source, key, static_cast<Indexing>(indexing)).plan(count);
  if (assigned && is_list) check_list_depth(*assigned, plan);
  if (assigned) check_assignable<KeyArray>(*assigned, key, plan);
  check_positions(source.shape, key, plan);
  return py::make_tuple(plan.view, plan.all_placements(), plan.has_arrays,
                        selects_element(key, plan.view.ndim()));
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
  std::vector<MetaLayout> layouts;
  for (const py::handle array : arrays) layouts.push_back(to_layout(array.ptr()));
  std::vector<const MetaLayout*> pointers;
  pointers.reserve(layouts.size());
  for (const MetaLayout& layout : layouts) pointers.push_back(&layout);
  const std::span<const MetaLayout* const> all = pointers;
  const Lengths shape = elementwise_shape(all, all.last(std::min(outs, all.size())));
  const AxisOrder axes = elementwise_order(all, shape.size(), order, all_fortran);
  return dense_layout(shape, itemsize(dtype), &axes);
}

void bind_layout_rules(py::module_& module) {
  module.def("integers", [](const Shape& numbers) { return numbers; });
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
  module.def("resolved_shape", &resolved_shape<Symbolic>);
  module.def("reshaped", [](const MetaLayout& a, const Lengths& shape, int size, Order order) {
    return reshaped(a, shape, size, order);
  });
  module.def("check_strides", &check_stride_count<Symbolic>);
  module.def("check_square", &linalg::check_square<Symbolic>);
  module.def("check_assignable",
             static_cast<void (*)(const Lengths&, const Lengths&)>(check_assignable));
}

void bind_dtype_rules(py::module_& module) {
  module.def("loop_dtypes", loop_dtypes);
  module.def("check_mask", check_mask);
  module.def("check_update", [](Operation operation, DType target, std::optional<DType> value) {
    resolve_update_loop(operation, target, value);
  });
  module.def("check_exponent", [](DType dtype, const Tensor& exponent) {
    const kernels::OperationInfo& info = kernels::operation_info(Operation::power);
    if (const auto* loop = info.exact[static_cast<int>(dtype)])
      check_second_input(info, *loop, exponent);
  });
  module.def("range_dtype",
             [](DType start, DType stop, DType step) { return range_dtype({start, stop, step}); });
}

}  // namespace

void bind_rules(py::module_ module) {
  bind_layout_rules(module);
  bind_dtype_rules(module);
  module.def("plan", plan_without_data);
  module.def("elementwise", elementwise);
}

}  // namespace stridewise::python
