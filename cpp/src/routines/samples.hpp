// An array as the samples of a median or a quantile.
#pragma once

#include "routines/vocabulary.hpp"

namespace stridewise::routines {

inline constexpr const char* all_nan = "All-NaN slice encountered";

/// An array whose reduced axes have become its last: each row is one sample.
template <class Array>
struct Samples {
  Samples(const Array& a, const std::optional<Axes>& given, bool keepdims, bool skip_nan)
      : shape(a.shape()),
        axes(given ? distinct_axes(*given, shape.size()) : other_axes({}, shape.size())),
        kept(other_axes(axes, shape.size())),
        length(element_count(items_at(shape, axes))),
        result_shape(keepdims ? shape : items_at(shape, kept)),
        rows(as_rows(a)),
        size(number_like(a, length, DType::int64)),
        skips_nan(skip_nan && is_inexact(a.dtype())),
        shows_nan(!skip_nan && is_inexact(a.dtype())) {
    for (int i = 0; keepdims && i < axes.size(); ++i) result_shape[axes[i]] = 1;
    if (!skips_nan) return;
    size = size - sum(isnan(rows), -1, {.keepdims = true});
    if (holds_anywhere(size == 0) && !(a.size() == 0)) warn_about(a, all_nan);
  }

  /// Any array of the same shape, arranged in the same way.
  Array as_rows(const Array& a) const {
    return reshape(transpose(a, joined(kept, axes)),
                   joined(items_at(shape, kept), ShapeOf<Array>{length}));
  }

  /// The nearest rank that a sample has.
  Array rank_at(const Array& position) const {
    return plain(maximum(minimum(cast(position, DType::int64), size - 1), 0));
  }

  /// `picked`, but NaN for the rows of `arranged` that end in one and must show it.
  Array unless_nan(const Array& picked, const Array& arranged) const {
    if (!shows_nan) return picked;
    const Array largest = pick(arranged, ellipsis, Range<Array>{-1});
    return where(isnan(largest), largest, picked);
  }

  /// The values of these ranks.
  Array select(const Array& ranks) const {
    if (ranks.ndim() > 1) return take_along_axis(sort(rows), ranks, -1);
    const Array fixed =
        shows_nan ? concatenate(std::vector{ranks, integers_like(rows, Shape{-1})}, 0) : ranks;
    const Array arranged = partition(rows, fixed);
    return unless_nan(pick(arranged, ellipsis, ranks), arranged);
  }

  ShapeOf<Array> shape;
  Axes axes;
  Axes kept;
  LengthOf<Array> length;
  ShapeOf<Array> result_shape;
  Array rows;
  Array
      size;  ///< The number of values that count: one for all rows, or a column with one for each.
  bool skips_nan;
  bool shows_nan;
};

}  // namespace stridewise::routines
