// Counts, means and variances.
#include "core/float_flags.hpp"
#include "core/tensor.hpp"
#include "loop/copy.hpp"
#include "ops/reduce/primitives.hpp"
#include "ops/reduce/tree.hpp"
#include "stridewise/creation.hpp"
#include "stridewise/elementwise.hpp"
#include "stridewise/reductions.hpp"
#include "stridewise/views.hpp"

namespace stridewise {
namespace {

/// Fills a result with 0 / 0, as a statistic of no elements is.
void fill_undefined(const Tensor& result) {
  if (result.size() == 0) return;
  const double nan = __builtin_nan("");
  copy_elements(result,
                scalar_tensor(is_complex(result.dtype()) ? Scalar(nan, nan) : nan, result.dtype()));
  raise_float_flags(invalid);
}

/// The variance or its root; and the mean, if `means` is given.
Tensor spread(const Tensor& a, const ReducedAxes& axes, const VarianceOptions& options,
              bool takes_root, Tensor* means) {
  const Reduced reduced = Mean::infer(a, axes.listed(), options.dtype, options.keepdims);
  const DType dtype = reduced.dtype;
  const ReductionShape<int64_t>& shape = reduced.shape;
  const bool has_parts = is_complex(a.dtype());
  const DType spread_dtype = has_parts && shape.count > 0 ? DType::complex128 : real_dtype(dtype);
  Tensor spreads = allocate(shape.layout(spread_dtype), spread_dtype);
  if (means) {
    const DType own = has_parts ? promote_types(dtype, a.dtype()) : dtype;
    *means = allocate(shape.layout(own), own);
  }
  if (a.size() == 0) {
    fill_undefined(spreads);
    if (means) fill_undefined(*means);
  } else {
    const Tensor* const operands[] = {&a, &spreads, means};
    reduce_in_tree(moments_reducer(a.dtype(), options.correction, takes_root && !has_parts),
                   std::span(operands, means ? 3 : 2), shape.axes);
  }
  if (means && means->dtype() != dtype) *means = astype(*means, dtype);
  if (!is_complex(spread_dtype)) return spreads;
  const Tensor total = add(real(spreads), imag(spreads));
  return astype(takes_root ? sqrt(total) : total, real_dtype(dtype));
}

}  // namespace

Tensor count_nonzero(const Tensor& a, const ReducedAxes& axes, bool keepdims) {
  const Reduced reduced = CountNonzero::infer(a, axes.listed(), keepdims);
  Tensor result = allocate(reduced.spec(), a.size() == 0);
  // Any nonzero byte is a true bool, so bytes need no cast.
  const Tensor elements = a.itemsize() == 1 ? view(a, DType::bool_) : a;
  const Tensor* const operands[] = {&elements, &result};
  if (a.size() > 0) reduce_in_tree(count_reducer(), operands, reduced.shape.axes);
  return result;
}

Tensor mean(const Tensor& a, const ReducedAxes& axes, const MeanOptions& options) {
  const Reduced reduced = Mean::infer(a, axes.listed(), options.dtype, options.keepdims);
  Tensor result = allocate(reduced.spec());
  if (a.size() == 0) {
    fill_undefined(result);
  } else {
    const Tensor* const operands[] = {&a, &result};
    reduce_in_tree(mean_reducer(a.dtype(), reduced.dtype, reduced.shape.count), operands,
                   reduced.shape.axes);
  }
  return result;
}

Tensor var(const Tensor& a, const ReducedAxes& axes, const VarianceOptions& options) {
  return spread(a, axes, options, false, nullptr);
}

Tensor stddev(const Tensor& a, const ReducedAxes& axes, const VarianceOptions& options) {
  return spread(a, axes, options, true, nullptr);
}

std::pair<Tensor, Tensor> var_mean(const Tensor& a, const ReducedAxes& axes,
                                   const VarianceOptions& options) {
  Tensor means;
  Tensor variances = spread(a, axes, options, false, &means);
  return {std::move(variances), std::move(means)};
}

}  // namespace stridewise
