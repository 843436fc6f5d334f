// Moving, repeating, rolling and cutting an array, and windows on it.
#pragma once

#include "routines/vocabulary.hpp"

namespace stridewise::routines {

template <class Array>
Array moveaxis(const Array& a, const Axes& source, const Axes& destination) {
  const int ndim = a.ndim();
  const Axes moved = distinct_axes(source, ndim);
  const Axes places = distinct_axes(destination, ndim);
  if (moved.size() != places.size()) {
    fail<ValueError>({"source ", source, " and destination ", destination, " differ in length"});
  }
  const Axes from = joined(moved, other_axes(moved, ndim));
  const Axes to = joined(places, other_axes(places, ndim));
  Axes order(ndim, 0);
  for (int i = 0; i < ndim; ++i) order[to[i]] = from[i];
  return transpose(a, order);
}

/// One copy of the array, broadcast along a new axis in front of each repeated one.
template <class Array>
Array tile(const Array& a, const ShapeOf<Array>& repetitions) {
  ShapeOf<Array> counts = repetitions;
  ShapeOf<Array> shape = a.shape();
  const int added = counts.size() - shape.size();
  check_ndim(counts.size());
  while (counts.size() < shape.size()) counts.insert(0, 1);
  while (shape.size() < counts.size()) shape.insert(0, 1);
  KeyFor<Array> key;
  ShapeOf<Array> spread;
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (counts[axis] < 0) fail<ValueError>({"reps may not be negative, but got ", repetitions});
    if (!(counts[axis] == 1)) {
      key.emplace_back(newaxis);
      spread.push_back(counts[axis]);
    }
    axis < added ? key.emplace_back(newaxis) : key.emplace_back(Range<Array>{});
    spread.push_back(shape[axis]);
  }
  key.emplace_back(ellipsis);
  const Array copies = copy(broadcast_to(get_item(a, key), spread), Order::c);
  for (int axis = 0; axis < shape.size(); ++axis) shape[axis] = counts[axis] * shape[axis];
  return reshape(copies, shape);
}

/// For each axis that is rolled, the position that comes first afterwards.
template <class Array>
using Cuts = SmallVector<std::pair<int, LengthOf<Array>>, 2>;

template <class Array>
Cuts<Array> find_cuts(const ShapeOf<Array>& shape, const ShapeOf<Array>& shifts, const Axes& axes) {
  if (shifts.size() != axes.size() && shifts.size() != 1 && axes.size() != 1) {
    fail<ValueError>(
        {"shift ", shifts, " and axis ", axes, " must be numbers or lists of one length"});
  }
  Cuts<Array> cuts;
  for (int i = 0; i < (shifts.size() == 1 ? axes.size() : shifts.size()); ++i) {
    const int axis = normalize_axis(axes[axes.size() == 1 ? 0 : i], shape.size());
    const LengthOf<Array> period = larger(shape[axis], 1);
    const LengthOf<Array> cut = negative_modulo(shifts[shifts.size() == 1 ? 0 : i], period);
    auto* known = cuts.begin();
    while (known != cuts.end() && known->first != axis) ++known;
    if (known == cuts.end()) {
      cuts.emplace_back(axis, cut);
    } else {
      known->second = modulo(known->second + cut, period);
    }
  }
  return cuts;
}

/// Exchanges what lies before and after the cuts from number `next` on, within two blocks.
template <class Array>
void exchange_blocks(const Array& to, KeyFor<Array> target, const Array& from, KeyFor<Array> source,
                     const Cuts<Array>& cuts, int next) {
  if (next == cuts.size()) return set_item(to, target, get_item(from, source));
  const auto& [axis, cut] = cuts[next];
  if (cut == 0) return exchange_blocks(to, target, from, source, cuts, next + 1);
  const LengthOf<Array> rest = from.shape(axis) - cut;
  for (const bool is_front : {true, false}) {
    target[axis] = is_front ? Range<Array>{.stop = rest} : Range<Array>{.start = rest};
    source[axis] = is_front ? Range<Array>{.start = cut} : Range<Array>{.stop = cut};
    exchange_blocks(to, target, from, source, cuts, next + 1);
  }
}

template <class Array>
Array roll(const Array& a, const ShapeOf<Array>& shifts, const std::optional<Axes>& axes) {
  if (!axes) return reshape(routines::roll(ravel(a, Order::c), shifts, Axes{0}), a.shape());
  const Cuts<Array> cuts = find_cuts<Array>(a.shape(), shifts, *axes);
  if (a.size() == 0 || cuts.empty()) return copy(a, Order::keep);
  if (cuts.size() == 1) {
    const auto& [axis, cut] = cuts[0];
    return concatenate(
        std::vector{slice_axis(a, axis, {.start = cut}), slice_axis(a, axis, {.stop = cut})}, axis);
  }
  Array result = empty_like(a);
  const KeyFor<Array> whole(a.ndim(), Range<Array>{});
  exchange_blocks(result, whole, a, whole, cuts, 0);
  return result;
}

/// The pieces from each of `edges` to the next.
template <class Array>
std::vector<Array> pieces_between(const Array& a, int axis,
                                  const std::vector<std::optional<LengthOf<Array>>>& edges) {
  std::vector<Array> pieces;
  pieces.reserve(edges.size() - 1);
  for (std::size_t i = 1; i < edges.size(); ++i) {
    pieces.push_back(slice_axis(a, axis, {edges[i - 1], edges[i]}));
  }
  return pieces;
}

template <class Array>
std::vector<Array> split_at(const Array& a, const ShapeOf<Array>& positions, int64_t axis) {
  std::vector<std::optional<LengthOf<Array>>> edges(1, 0);
  edges.insert(edges.end(), positions.begin(), positions.end());
  edges.emplace_back();
  return pieces_between(a, normalize_axis(axis, a.ndim()), edges);
}

template <class Array>
std::vector<Array> split_into(const Array& a, const LengthOf<Array>& sections, int64_t given_axis,
                              bool evenly) {
  const int axis = normalize_axis(given_axis, a.ndim());
  const int64_t count = known_value(sections);
  if (count <= 0)
    fail<ValueError>({"the number of sections must be larger than 0, not ", sections});
  const LengthOf<Array> length = a.shape(axis);
  if (evenly && modulo(length, sections) != 0) {
    fail<ValueError>(
        {"array split does not result in an equal division: ", length, " by ", sections});
  }
  if (count > INT32_MAX) fail<MemoryError>({"cannot split an array into ", sections, " sections"});
  // The first `length % count` pieces are one longer than the others.
  std::vector<std::optional<LengthOf<Array>>> edges(1, 0);
  LengthOf<Array> end = 0;
  for (int64_t piece = 0; piece < count; ++piece) {
    edges.emplace_back(end = end + count_steps(length - piece, count));
  }
  return pieces_between(a, axis, edges);
}

template <class Array>
Array sliding_window_view(const Array& a, const ShapeOf<Array>& window,
                          const std::optional<Axes>& given, bool writable) {
  Axes axes = given ? *given : other_axes({}, a.ndim());
  for (int64_t& axis : axes) axis = normalize_axis(axis, a.ndim());
  if (window.size() != axes.size()) {
    fail<ValueError>(
        {"window shape ", window, " needs one length for each of ", axes.size(), " axes"});
  }
  ShapeOf<Array> shape = a.shape();
  for (int i = 0; i < axes.size(); ++i) {
    if (window[i] < 0 || window[i] > shape[axes[i]]) {
      fail<ValueError>({"window shape ", window, " does not fit an array of shape ", a.shape()});
    }
    shape[axes[i]] = shape[axes[i]] - (window[i] - 1);
  }
  const auto& strides = a.strides();
  return window_view(a, joined(shape, window), joined(strides, items_at(strides, axes)), axes,
                     writable);
}

}  // namespace stridewise::routines
