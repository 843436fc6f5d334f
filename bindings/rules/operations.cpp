// The rules of reductions, sorting, joining, random arrays, linear algebra and neural networks, for
// arrays without data.
#include "linalg/linalg_rules.hpp"
#include "ops/joining/joining_rules.hpp"
#include "ops/nn/nn_rules.hpp"
#include "ops/random/random_rules.hpp"
#include "ops/reduce/reduction_rules.hpp"
#include "ops/sort/sorting_rules.hpp"
#include "rules/casters.hpp"

namespace stridewise::python {
namespace {

using OptionalAxes = std::optional<Axes>;

void bind_reduction_rules(py::module_& module) {
  module.def("reduction_dtype", [](Operation operation, DType input, std::optional<DType> dtype) {
    return reduction_loop(operation, input, dtype).dtypes[0];
  });
  module.def("scan_dtype", [](Operation operation, DType input, std::optional<DType> dtype) {
    return scan_loop(operation, input, dtype).dtypes[0];
  });
  module.def("mean_dtype", mean_dtype);
  module.def("check_reduction_mask", check_reduction_mask);
  module.def("reduction_layout",
             [](const MetaLayout& a, const OptionalAxes& axes, bool keepdims, DType dtype) {
               return reduction_shape(a, axes, keepdims).layout(dtype);
             });
  module.def("reduce_layout", [](Operation operation, const MetaLayout& a, const OptionalAxes& axes,
                                 bool keepdims, bool has_initial,
                                 const std::optional<Lengths>& where, DType dtype) {
    return reduce_shape(operation, a, axes, keepdims, has_initial, where ? &*where : nullptr)
        .layout(dtype);
  });
  module.def("position_layout", [](const char* function, const MetaLayout& a,
                                   std::optional<int64_t> axis, bool keepdims) {
    return position_shape(function, a, axis, keepdims).layout(DType::int64);
  });
  module.def("scanned_axis", scanned_axis);
  module.def("accumulate_layout", &accumulate_layout<Symbolic>);
  module.def("reduceat_layout", [](const MetaLayout& a, int64_t axis, const Lengths& indices,
                                   DType index_dtype, DType dtype) {
    check_reduceat_indices(indices, index_dtype);
    return reduceat_layout(a, scanned_axis("reduceat", axis, a.ndim()), indices[0], dtype);
  });
}

void bind_sorting_rules(py::module_& module) {
  module.def("top_k_shape", [](const Lengths& shape, const Symbolic& k, int64_t axis) {
    return top_k_shape(shape, k, normalize_axis(axis, shape.size()));
  });
  module.def("check_kth", check_kth);
  module.def("check_rank", &check_rank<Symbolic>);
  module.def("packed_shape", [](const Lengths& shape, DType dtype, int64_t axis, bool unpacks) {
    const int along = normalize_axis(axis, shape.size());
    return unpacks ? unpacked_shape(shape, dtype, along) : packed_shape(shape, dtype, along);
  });
  module.def("check_searched", &check_searched<Symbolic>);
  module.def("check_sorter", [](const Lengths& sorter, DType dtype, const Symbolic& searched) {
    check_sorter(sorter, dtype, {searched});
  });
  module.def("check_interp", [](const Lengths& xp, const Lengths& fp, DType x, DType y, DType z) {
    check_interp(xp, fp, {x, y, z});
  });
  module.def("check_bincount", &check_bincount<Symbolic>);
  module.def("check_bincount_weights",
             [](const Lengths& weights, DType dtype, const Symbolic& counted) {
               check_bincount_weights(weights, dtype, {counted});
             });
}

void bind_joining_rules(py::module_& module) {
  module.def("concatenated", [](const py::list& arrays, int64_t axis, DType dtype) {
    const MetaLayouts parts(arrays);
    const Lengths shape = concatenated_shape(parts.list(), axis);
    return dense(shape, dtype, common_memory_order(parts.list(), shape.size()));
  });
  module.def("joined_dtype", [](const py::list& dtypes) {
    struct Typed {
      DType dtype() const { return type; }
      DType type;
    };
    SmallVector<Typed> parts;
    for (const py::handle dtype : dtypes) parts.push_back({to_dtype(dtype.ptr())});
    return joined_dtype(parts);
  });
  module.def("check_stackable",
             [](const py::list& arrays) { check_stackable(MetaLayouts(arrays).list()); });
  module.def("repeated_shape", [](const Lengths& shape, const Symbolic& count, int64_t axis) {
    return repeated_shape(shape, count, normalize_axis(axis, shape.size()));
  });
  module.def("flipped", &flipped<Symbolic>);
  module.def("check_repeat_counts", &check_repeat_counts<Symbolic>);
}

py::tuple to_triple(const linalg::FactorShapes<Symbolic>& shapes) {
  return py::make_tuple(shapes.left, shapes.values, shapes.right);
}

void bind_linalg_rules(py::module_& module) {
  using namespace linalg;
  module.def("matmul_shape", [](const Lengths& a, const Lengths& b) { return matmul_shape(a, b); });
  module.def("correlate_shape", [](const Lengths& a, const Lengths& v, int mode) {
    return correlate_shape(a, v, static_cast<Overlap>(mode));
  });
  module.def("factor_dtype", factor_dtype);
  module.def("eig_dtype", eig_dtype);
  module.def("det_shape", &det_shape<Symbolic>);
  module.def("solve_shape", &solve_shape<Symbolic>);
  module.def("svd_shapes", [](const Lengths& a, int basis) {
    return to_triple(svd_shapes(a, static_cast<Basis>(basis)));
  });
  module.def("qr_shapes", [](const Lengths& a, int basis) {
    return to_triple(qr_shapes(a, static_cast<Basis>(basis)));
  });
  module.def("eig_shapes", [](const Lengths& a, bool with_vectors) {
    return to_triple(eig_shapes(a, with_vectors));
  });
}

}  // namespace

void bind_operation_rules(py::module_& module) {
  bind_reduction_rules(module);
  bind_sorting_rules(module);
  bind_joining_rules(module);
  bind_linalg_rules(module);
  module.def("selected_axis", selected_axis);
  module.def("selected_shape", &selected_shape<Symbolic>);
  module.def("reflection_padded", &reflection_padded<Symbolic>);
  module.def("adaptively_pooled", &adaptively_pooled<Symbolic>);
  module.def("check_sample_count", &random::check_sample_count<Symbolic>);
  module.def("check_probability_dtype", random::check_probability_dtype);
}

}  // namespace stridewise::python
