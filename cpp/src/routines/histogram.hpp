// Counting values in bins.
#pragma once

#include "routines/vocabulary.hpp"

namespace stridewise::routines {

/// The values of a histogram as a vector of real numbers.
template <class Array>
Array histogram_values(const Array& a, const std::optional<Array>& weights) {
  if (is_complex(a.dtype())) fail<TypeError>({"a histogram needs real numbers, not ", a.dtype()});
  if (weights && shapes_differ(weights->shape(), a.shape())) {
    fail<ValueError>(
        {"the weights have shape ", weights->shape(), ", but the data has ", a.shape()});
  }
  return flattened(a.dtype() == DType::bool_ ? cast(a, DType::uint8) : a);
}

/// The first and the last edge: as given, or else the extremes of the values. They never coincide.
template <class Array>
std::pair<Array, Array> outer_edges(const Array& x, std::optional<std::pair<Array, Array>> range) {
  if (!range && x.size() == 0) return {weak_number_like(x, 0), weak_number_like(x, 1)};
  const auto [first, last] = range ? *range : std::pair(min(x, all_axes, {}), max(x, all_axes, {}));
  if (!is_known(first) || !is_known(last)) {
    const Array is_point = equal(first, last);
    return {where(is_point, first - 0.5, first), where(is_point, last + 0.5, last)};
  }
  if (!(is_finite_number(first) && is_finite_number(last)) || holds_anywhere(first > last)) {
    fail<ValueError>({"the range of a histogram must be finite and ascend, not [", text_of(first),
                      ", ", text_of(last), "]"});
  }
  if (holds_anywhere(first == last)) return {first - 0.5, last + 0.5};
  return {first, last};
}

template <class Array>
Array even_edges(const Array& first, const Array& last, int64_t bins, DType dtype) {
  if (bins < 1) fail<ValueError>({"the number of bins must be positive, not ", bins});
  Array edges = cast(evenly_spaced(first, last, smaller(bins, INT64_MAX - 1) + 1), dtype);
  if (holds_anywhere(pick(edges, Range<Array>{1}) <= pick(edges, Range<Array>{.stop = -1}))) {
    fail<ValueError>({dtype, " cannot tell ", bins, " bins apart in [", text_of(first), ", ",
                      text_of(last), "]"});
  }
  return edges;
}

template <class Array>
void check_edges(const Array& edges) {
  if (edges.ndim() != 1) {
    fail<ValueError>({"the edges of bins must be 1-dimensional, but got shape ", edges.shape()});
  }
  if (holds_anywhere(pick(edges, Range<Array>{1}) < pick(edges, Range<Array>{.stop = -1}))) {
    fail<ValueError>({"the edges of bins must increase monotonically"});
  }
}

/// The number of times that each of `count` slots occurs, or the sum of its weights.
template <class Array>
Array slot_totals(const Array& slots, const std::optional<Array>& weights,
                  const LengthOf<Array>& count) {
  const ShapeOf<Array> shape{count};
  if (!weights || kind(weights->dtype()) == Kind::floating) {
    Array totals = reshape(bincount(slots, weights, count), shape);
    return weights ? cast(totals, weights->dtype()) : totals;
  }
  Array totals =
      allocate_beside(is_known(slots) ? *weights : slots, shape, weights->dtype(), Order::c, true);
  add_at(totals, slots, *weights);
  return totals;
}

template <class Array>
Array count_in_bins(const Array& x, const Array& edges, std::optional<Array> weights,
                    bool is_density) {
  if (weights) weights = flattened(*weights);
  const Array left_edges = pick(edges, Range<Array>{.stop = -1});
  // Slot 0 takes what is outside the bins.
  Array slots = searchsorted(left_edges, x, Side::right);
  if (!(edges.size() == 0)) slots *= x <= pick(edges, -1);
  Array counts = pick(slot_totals(slots, weights, larger(edges.size(), 1)), Range<Array>{1});
  if (!is_density) return counts;
  return counts / cast(pick(edges, Range<Array>{1}) - left_edges, DType::float64) /
         sum(counts, all_axes, {});
}

}  // namespace stridewise::routines
