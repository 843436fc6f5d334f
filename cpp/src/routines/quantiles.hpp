// Medians and quantiles.
#pragma once

#include <string_view>

#include "routines/arranging.hpp"
#include "routines/estimators.hpp"
#include "routines/samples.hpp"

namespace stridewise::routines {

struct QuantileRequest {
  std::string_view method;
  bool keepdims;
  bool skips_nan;
  bool is_weak;   ///< The fractions were one number, which has no dtype of its own.
  int64_t whole;  ///< 1, or 100 for percentiles.
};

template <class Array>
Array median_of(const Samples<Array>& samples) {
  if (samples.length == 0) return reshape(mean(samples.rows, -1, {}), samples.result_shape);
  const Array one_and_zero = integers_like(samples.rows, Shape{1, 0});
  const Array middles =
      samples.select(samples.rank_at(floor_divide(samples.size - one_and_zero, 2)));
  // The mean of a value and itself could overflow.
  const Array is_odd = samples.size % 2 == 1;
  const Array between = mean(where(is_odd, 0, middles), -1, {.keepdims = true});
  return reshape(where(is_odd, pick(middles, ellipsis, Range<Array>{.stop = 1}), between),
                 samples.result_shape);
}

template <class Array>
Array median(const Array& a, const std::optional<Axes>& axes, bool keepdims, bool skips_nan) {
  return median_of(Samples<Array>(a, axes, keepdims, skips_nan));
}

/// Where the fractions `q` lie among `size` sorted values, counting from 0.
template <class Array>
Array quantile_positions(const Estimator& estimator, const Array& size, const Array& q) {
  const bool counts_gaps =
      estimator.rule >= Estimator::lower && estimator.rule <= Estimator::midpoint;
  Array scaled = cast(counts_gaps ? size - 1 : size, q.dtype()) * q;
  switch (estimator.rule) {
    case Estimator::inverted_cdf: return ceil(scaled - 1);
    case Estimator::closest_observation: return rint(scaled) - 1;
    case Estimator::lower: return floor(scaled);
    case Estimator::higher: return ceil(scaled);
    case Estimator::nearest: return rint(scaled);
    case Estimator::linear: return scaled;
    case Estimator::midpoint: return 0.5 * (floor(scaled) + ceil(scaled));
    case Estimator::averaged_inverted_cdf: return scaled - 1;
    default: break;
  }
  const auto shifted = [&](auto alpha, auto beta) {
    return scaled + (alpha + q * (1 - alpha - beta)) - 1;
  };
  // As in NumPy, whole parameters leave the positions of whole fractions integers.
  return estimator.alpha == 0 ? shifted(0, static_cast<int>(estimator.beta))
                              : shifted(estimator.alpha, estimator.beta);
}

template <class Array>
Array interpolate(const Samples<Array>& samples, const Array& position, const Estimator& estimator,
                  bool is_weak) {
  const DType given = samples.rows.dtype();
  if (given == DType::bool_) {
    fail<TypeError>({"method '", estimator.name, "' cannot interpolate between bools"});
  }
  const Array below = floor(position);
  Array weight = position - below;
  if (estimator.rule == Estimator::averaged_inverted_cdf) {
    weight = where(weight == 0, 0.5, number_like(weight, 1, weight.dtype()));
  }
  const DType dtype = is_weak ? beside_real(given) : promote_types(given, position.dtype());
  const Array ends =
      cast(samples.select(samples.rank_at(concatenate(std::vector{below, below + 1}, -1))), dtype);
  const Array low = pick(ends, ellipsis, Range<Array>{.stop = position.shape(-1)});
  const Array high = pick(ends, ellipsis, Range<Array>{position.shape(-1)});
  // Measuring from the nearer end keeps the result between the two.
  const Array is_high_nearer = weight >= 0.5;
  const Array offset = cast(where(is_high_nearer, weight - 1, weight), dtype);
  return where(is_high_nearer, high, low) + (high - low) * offset;
}

template <class Array>
Array unweighted_quantiles(const Samples<Array>& samples, const Array& q,
                           const Estimator& estimator, bool is_weak) {
  const bool is_whole = !is_inexact(q.dtype());
  const Array position =
      quantile_positions(estimator, samples.size, is_whole ? cast(q, DType::int64) : q);
  if (estimator.rule < Estimator::linear || (is_whole && estimator.rule == Estimator::linear)) {
    return samples.select(samples.rank_at(position));
  }
  return interpolate(samples, position, estimator, is_weak);
}

/// Checks the weights, and arranges them as the samples are.
template <class Array>
Array weight_rows(const Samples<Array>& samples, const Array& weights, bool has_axes) {
  if (holds_anywhere(weights < 0)) fail<ValueError>({"weights must not be negative"});
  const auto& shape = weights.shape();
  if (shape == samples.shape || !(has_axes || shapes_differ(shape, samples.shape))) {
    return samples.as_rows(weights);
  }
  if (!has_axes) {
    fail<TypeError>({"weights of shape ", shape, " for shape ", samples.shape, " need an axis"});
  }
  const ShapeOf<Array> expected = items_at(samples.shape, samples.axes);
  if (shapes_differ(shape, expected)) {
    fail<ValueError>({"weights need shape ", expected, " or ", samples.shape, ", not ", shape});
  }
  return broadcast_to(flattened(weights), samples.rows.shape());
}

/// Each sample's first values at which the weights add up to the shares `q`.
template <class Array>
Array weighted_quantiles(const Samples<Array>& samples, const Array& q, const Array& given) {
  const Array order = argsort(samples.rows);
  const Array values = take_along_axis(samples.rows, order, -1);
  Array weights = take_along_axis(given, order, -1);
  if (samples.skips_nan) weights = where(isnan(values), samples.size == 0, weights);
  const Array cumulative = cumsum(weights, -1, DType::float64);
  const Array total = pick(cumulative, ellipsis, Range<Array>{-1});
  if (holds_anywhere(~isfinite(total) | (total == 0))) {
    fail<ValueError>({"the weights of each sample must have a finite, positive sum"});
  }
  // Leading values without weight are not even the 0th quantile.
  const Array shares = cast(where(cumulative == 0, -1, cumulative / total), beside_real(q.dtype()));
  const Range<Array> whole;
  const Array ranks =
      shares.ndim() == 1
          ? searchsorted(shares, q, Side::left)
          : sum(pick(shares, ellipsis, newaxis, whole) < pick(q, whole, newaxis), -1, {});
  return samples.unless_nan(take_along_axis(values, samples.rank_at(ranks), -1), values);
}

template <class Array>
Array checked_fractions(const Array& q, int64_t whole) {
  Array fractions = whole == 1 ? q : plain(q / whole);
  if (q.ndim() > 2) fail<ValueError>({"q has at most 2 dimensions, but got shape ", q.shape()});
  const Array is_invalid = ~((fractions >= 0) & (fractions <= 1));
  if (holds_anywhere(is_invalid)) {
    fail<ValueError>({whole == 1 ? "quantiles" : "percentiles", " must be in the range [0, ", whole,
                      "], not ", text_of(pick(pick(q, is_invalid), 0))});
  }
  return fractions;
}

template <class Array>
Array quantile(const Array& a, const Array& q, const std::optional<Axes>& axes,
               const std::optional<Array>& weights, const QuantileRequest& request) {
  const Array fractions = flattened(checked_fractions(q, request.whole));
  for (const DType dtype : {a.dtype(), q.dtype()}) {
    if (is_complex(dtype)) fail<TypeError>({"quantiles need real numbers, not ", dtype});
  }
  const Estimator& estimator = Estimator::named(request.method);
  if (weights && estimator.rule != Estimator::inverted_cdf) {
    fail<ValueError>({"only the method 'inverted_cdf' takes weights, not '", estimator.name, "'"});
  }
  const Samples<Array> samples(a, axes, request.keepdims, request.skips_nan);
  const ShapeOf<Array> shape = joined(q.shape(), samples.result_shape);
  if (samples.length == 0) {
    if (request.skips_nan) return copy(broadcast_to(median_of(samples), shape), Order::c);
    fail<IndexError>({"cannot take a quantile of no values, in shape ", samples.shape});
  }
  const Array values =
      weights
          ? weighted_quantiles(samples, fractions, weight_rows(samples, *weights, axes.has_value()))
          : unweighted_quantiles(samples, fractions, estimator, request.is_weak);
  return reshape(ascontiguousarray(routines::moveaxis(values, {-1}, {0})), shape);
}

}  // namespace stridewise::routines
