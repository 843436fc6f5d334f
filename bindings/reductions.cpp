// Reductions and scans. Results are arrays of the input's class, even if they have no axes.
#include "stridewise/reductions.hpp"

#include "define.hpp"

namespace stridewise::python {
namespace {

using OptionalAxes = std::optional<Axes>;
using OptionalDType = std::optional<DType>;

ReducedAxes reduced(const OptionalAxes& axes) { return axes ? ReducedAxes(*axes) : all_axes; }

/// Runs `work` on an array, with NumPy's warnings for its casts to `dtype` and its float flags.
template <class Work>
py::object compute(const char* operation, py::handle array, OptionalDType dtype, const Work& work) {
  const Pinned a(checked_array(array));
  if (dtype) warn_of_cast(a.tensor().dtype(), *dtype);
  Tensor result = reporting_float_errors(operation, [&] { return work(a.tensor()); });
  return to_object(wrap_derived(std::move(result), a.object()));
}

py::object reduce_array(Operation operation, py::handle array, const OptionalAxes& axes,
                        OptionalDType dtype, bool keepdims, const std::optional<Scalar>& initial,
                        const std::optional<Tensor>& where) {
  return compute("reduce", array, dtype, [&](const Tensor& a) {
    return reduce(operation, a, reduced(axes),
                  {dtype, keepdims, initial, where ? &*where : nullptr});
  });
}

py::object accumulate_array(Operation operation, py::handle array, int64_t axis,
                            OptionalDType dtype) {
  return compute("accumulate", array, dtype,
                 [&](const Tensor& a) { return accumulate(operation, a, axis, dtype); });
}

py::object reduce_slices(Operation operation, py::handle array, const Tensor& indices, int64_t axis,
                         OptionalDType dtype) {
  return compute("reduceat", array, dtype,
                 [&](const Tensor& a) { return reduceat(operation, a, indices, axis, dtype); });
}

py::object count(py::handle array, const OptionalAxes& axes, bool keepdims) {
  return compute("count_nonzero", array, {},
                 [&](const Tensor& a) { return count_nonzero(a, reduced(axes), keepdims); });
}

py::object position(py::handle array, std::optional<int64_t> axis, bool keepdims, bool greatest) {
  return compute("reduce", array, {},
                 [&](const Tensor& a) { return (greatest ? argmax : argmin)(a, axis, keepdims); });
}

py::object average(py::handle array, const OptionalAxes& axes, OptionalDType dtype, bool keepdims) {
  return compute("reduce", array, dtype,
                 [&](const Tensor& a) { return mean(a, reduced(axes), {dtype, keepdims}); });
}

py::object spread(py::handle array, const OptionalAxes& axes, OptionalDType dtype, bool keepdims,
                  double correction, bool takes_root) {
  return compute("reduce", array, {}, [&](const Tensor& a) {
    return (takes_root ? stddev : var)(a, reduced(axes), {dtype, keepdims, correction});
  });
}

std::pair<Tensor, Tensor> moments(const Tensor& a, const OptionalAxes& axes, bool keepdims,
                                  double correction) {
  return var_mean(a, reduced(axes), {.keepdims = keepdims, .correction = correction});
}

}  // namespace

void bind_reductions(py::module_ module) {
  define(module, "reduce", reduce_array);
  define(module, "accumulate", accumulate_array);
  define(module, "reduceat", reduce_slices);
  define(module, "count_nonzero", count);
  define(module, "extreme_position", position);
  define(module, "mean", average);
  define(module, "variance", spread);
  define_reporting(module, "var_mean", "var_mean", moments);
}

}  // namespace stridewise::python
