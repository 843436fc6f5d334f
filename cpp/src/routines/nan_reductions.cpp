#include "stridewise/nan_reductions.hpp"

#include "routines/missing.hpp"
#include "routines/moments.hpp"

namespace stridewise {

using routines::without_nan;

Tensor nansum(const Tensor& a, const ReducedAxes& axes, const ReduceOptions& options) {
  return sum(without_nan(a, 0), axes, options);
}

Tensor nanprod(const Tensor& a, const ReducedAxes& axes, const ReduceOptions& options) {
  return prod(without_nan(a, 1), axes, options);
}

Tensor nancumsum(const Tensor& a, std::optional<int64_t> axis, std::optional<DType> dtype) {
  return cumsum(without_nan(a, 0), axis, dtype);
}

Tensor nancumprod(const Tensor& a, std::optional<int64_t> axis, std::optional<DType> dtype) {
  return cumprod(without_nan(a, 1), axis, dtype);
}

Tensor nanmin(const Tensor& a, const ReducedAxes& axes, const ReduceOptions& options) {
  return reduce(Operation::fmin, a, axes, options);
}

Tensor nanmax(const Tensor& a, const ReducedAxes& axes, const ReduceOptions& options) {
  return reduce(Operation::fmax, a, axes, options);
}

Tensor nanargmin(const Tensor& a, std::optional<int64_t> axis, bool keepdims) {
  return argmin(routines::searchable(a, axis, __builtin_inf()), axis, keepdims);
}

Tensor nanargmax(const Tensor& a, std::optional<int64_t> axis, bool keepdims) {
  return argmax(routines::searchable(a, axis, -__builtin_inf()), axis, keepdims);
}

Tensor nanmean(const Tensor& a, const ReducedAxes& axes, const MeanOptions& options) {
  if (!is_inexact(a.dtype())) return mean(a, axes, options);
  const DType dtype = routines::checked_nan_dtype(a.dtype(), options.dtype.value_or(a.dtype()));
  return routines::masked_mean(a, ~isnan(a), {axes, options.keepdims, dtype});
}

Tensor nanvar(const Tensor& a, const ReducedAxes& axes, const VarianceOptions& options) {
  if (!is_inexact(a.dtype())) return var(a, axes, options);
  const DType dtype = routines::checked_nan_dtype(a.dtype(), options.dtype.value_or(a.dtype()));
  const Tensor variance = routines::masked_variance<Tensor>(a, ~isnan(a), {}, options.correction,
                                                            true, {axes, options.keepdims, dtype});
  return routines::cast(variance, real_dtype(dtype));
}

Tensor nanstd(const Tensor& a, const ReducedAxes& axes, const VarianceOptions& options) {
  return sqrt(nanvar(a, axes, options));
}

}  // namespace stridewise
