// The distinct elements of an array, or its distinct slices.
#pragma once

#include "routines/arranging.hpp"
#include "routines/take.hpp"

namespace stridewise::routines {

/// What `unique` is to find besides the values.
struct UniqueRequest {
  bool indices = false;
  bool inverse = false;
  bool counts = false;
  bool equal_nan = true;
};

/// Marks the entries along the first axis that differ from the one before.
template <class Array>
Array run_starts(const Array& ordered, bool equal_nan) {
  const Array earlier = pick(ordered, Range<Array>{.stop = -1});
  Array differs = pick(ordered, Range<Array>{1}) != earlier;
  if (ordered.ndim() > 1) {
    differs = any(differs, other_axes({0}, ordered.ndim()), {});
  } else if (equal_nan && is_inexact(ordered.dtype()) &&
             (!is_known(ordered) || holds_anywhere(isnan(pick(ordered, Range<Array>{-1}))))) {
    differs &= ~isnan(earlier);
  }
  const Array first = ones_vector_like(ordered, smaller(ordered.shape(0), 1), DType::bool_);
  return concatenate(std::vector{first, differs}, 0);
}

template <class Array>
Array order_of_entries(const Array& entries) {
  if (entries.ndim() == 1) return argsort(entries);
  if (entries.size() == 0) return arange_beside(entries, 0, entries.shape(0), DType::int64);
  ShapeOf<Array> shape = entries.shape();
  shape.erase(0);
  const LengthOf<Array> width = element_count(shape);
  const Array rows = reshape(entries, ShapeOf<Array>{entries.shape(0), width});
  std::vector<Array> keys;
  for (int64_t column = known_value(width) - 1; column >= 0; --column) {
    keys.push_back(pick(rows, Range<Array>{}, column));
  }
  return lexsort(keys, -1);
}

/// The values, and then what is requested, in that order.
template <class Array>
std::vector<Array> unique(const Array& a, std::optional<int64_t> axis,
                          const UniqueRequest& request) {
  const Array entries = axis ? routines::moveaxis(a, {*axis}, {0}) : flattened(a);
  const bool needs_order = request.indices || request.inverse || entries.ndim() > 1;
  const Array order = needs_order ? order_of_entries(entries) : entries;
  const Array ordered = needs_order ? pick(entries, order) : sort(entries);
  const Array starts = run_starts(ordered, request.equal_nan);
  std::vector results{pick(ordered, starts)};
  if (axis) results[0] = routines::moveaxis(results[0], {0}, {*axis});
  if (request.indices) results.push_back(pick(order, starts));
  if (request.inverse) {
    const Array runs = empty_like(order);
    set_item(runs, KeyFor<Array>{order}, cumsum(starts) - 1);
    results.push_back(axis ? runs : reshape(runs, a.shape()));
  }
  if (request.counts) {
    const Array bounds =
        flatnonzero(concatenate(std::vector{starts, ones_vector_like(a, 1, DType::bool_)}, 0));
    results.push_back(pick(bounds, Range<Array>{1}) - pick(bounds, Range<Array>{.stop = -1}));
  }
  return results;
}

}  // namespace stridewise::routines
