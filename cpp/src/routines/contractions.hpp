// Sums of products over axes, as matrix products.
#pragma once

#include "routines/vocabulary.hpp"

namespace stridewise::routines {

/// Sums over the last `count` axes of `a` and the first of `b`, after `stacked` shared ones.
template <class Array>
Array contract(const Array& a, const Array& b, int count, int stacked) {
  if (count == 1 && a.ndim() == stacked + 2 && b.ndim() == stacked + 2) return matmul(a, b);
  using List = ShapeOf<Array>;
  const auto& first = a.shape();
  const auto& second = b.shape();
  const List shared(first.begin(), first.begin() + stacked);
  const List left(first.begin() + stacked, first.end() - count);
  const List right(second.begin() + stacked + count, second.end());
  const List rows{element_count(left), element_count(List(first.end() - count, first.end()))};
  const List columns{element_count(List(second.begin() + stacked, second.end() - right.size())),
                     element_count(right)};
  const Array product =
      matmul(reshape(a, joined(shared, rows)), reshape(b, joined(shared, columns)));
  return reshape(product, joined(shared, left, right));
}

template <class Array>
Array tensordot(const Array& a, const Array& b, const Axes& of_a, const Axes& of_b) {
  const Axes first = distinct_axes(of_a, a.ndim());
  const Axes second = distinct_axes(of_b, b.ndim());
  if (shapes_differ(items_at(a.shape(), first), items_at(b.shape(), second))) {
    fail<ValueError>({"shape-mismatch for sum: axes ", first, " of shape ", a.shape(), " and axes ",
                      second, " of shape ", b.shape()});
  }
  return contract(transpose(a, joined(other_axes(first, a.ndim()), first)),
                  transpose(b, joined(second, other_axes(second, b.ndim()))), first.size(), 0);
}

template <class Array>
Array dot(const Array& a, const Array& b) {
  if (a.ndim() == 0 || b.ndim() == 0) return a * b;
  return b.ndim() <= 2 ? matmul(a, b) : routines::tensordot(a, b, {-1}, {-2});
}

/// The column and the row whose product is `outer`.
template <class Array>
std::pair<Array, Array> outer_factors(const Array& a, const Array& b) {
  return {pick(flattened(a), Range<Array>{}, newaxis), flattened(b)};
}

}  // namespace stridewise::routines
