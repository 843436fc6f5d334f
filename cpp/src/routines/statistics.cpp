#include "stridewise/statistics.hpp"

#include "core/tensor.hpp"
#include "routines/histogram.hpp"
#include "routines/quantiles.hpp"
#include "routines/unique.hpp"
#include "stridewise/wrap.hpp"

namespace stridewise {
namespace {

std::optional<Tensor> if_given(const Tensor* a) { return a ? std::optional(*a) : std::nullopt; }

Tensor find_quantiles(const Tensor& a, const Operand& q, const ReducedAxes& axes,
                      const QuantileOptions& options, bool skips_nan) {
  return routines::quantile(a, as_tensor(q, q.dtype()), axes.listed(), if_given(options.weights),
                            {options.method, options.keepdims, skips_nan, !q.tensor(), 1});
}

Tensor as_vector(std::initializer_list<double> numbers) {
  return wrap(numbers.begin(), {std::ssize(numbers)});
}

}  // namespace

Tensor unique(const Tensor& a, std::optional<int64_t> axis) {
  return routines::unique(a, axis, {})[0];
}

UniqueResult unique_all(const Tensor& a, std::optional<int64_t> axis) {
  const auto found = routines::unique(
      a, axis, {.indices = true, .inverse = true, .counts = true, .equal_nan = false});
  return {found[0], found[1], found[2], found[3]};
}

std::pair<Tensor, Tensor> unique_counts(const Tensor& a, std::optional<int64_t> axis) {
  const auto found = routines::unique(a, axis, {.counts = true, .equal_nan = false});
  return {found[0], found[1]};
}

Tensor median(const Tensor& a, const ReducedAxes& axes, const MedianOptions& options) {
  return routines::median(a, axes.listed(), options.keepdims, false);
}

Tensor nanmedian(const Tensor& a, const ReducedAxes& axes, const MedianOptions& options) {
  return routines::median(a, axes.listed(), options.keepdims, true);
}

Tensor quantile(const Tensor& a, const Operand& q, const ReducedAxes& axes,
                const QuantileOptions& options) {
  return find_quantiles(a, q, axes, options, false);
}

Tensor quantile(const Tensor& a, std::initializer_list<double> q, const ReducedAxes& axes,
                const QuantileOptions& options) {
  return find_quantiles(a, as_vector(q), axes, options, false);
}

Tensor nanquantile(const Tensor& a, const Operand& q, const ReducedAxes& axes,
                   const QuantileOptions& options) {
  return find_quantiles(a, q, axes, options, true);
}

Tensor nanquantile(const Tensor& a, std::initializer_list<double> q, const ReducedAxes& axes,
                   const QuantileOptions& options) {
  return find_quantiles(a, as_vector(q), axes, options, true);
}

HistogramResult histogram(const Tensor& a, int64_t bins, const HistogramOptions& options) {
  const Tensor x = routines::histogram_values(a, if_given(options.weights));
  std::optional<std::pair<Tensor, Tensor>> range;
  if (options.range) range.emplace(full({}, options.range->first), full({}, options.range->second));
  const auto [first, last] = routines::outer_edges(x, range);
  const Tensor edges = routines::even_edges(first, last, bins, routines::beside_real(x.dtype()));
  return {routines::count_in_bins(x, edges, if_given(options.weights), options.density), edges};
}

HistogramResult histogram(const Tensor& a, const Tensor& edges, const HistogramOptions& options) {
  const Tensor x = routines::histogram_values(a, if_given(options.weights));
  routines::check_edges(edges);
  return {routines::count_in_bins(x, edges, if_given(options.weights), options.density), edges};
}

}  // namespace stridewise
