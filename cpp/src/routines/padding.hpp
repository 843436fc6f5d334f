// Extending an array beyond its edges.
#pragma once

#include "routines/vocabulary.hpp"
#include "stridewise/arranging.hpp"

namespace stridewise::routines {

/// `a` in the middle of a larger array. `widths` has those before and after each axis in turn.
template <class Array>
Array embed(const Array& a, const ShapeOf<Array>& widths, bool zeroed) {
  ShapeOf<Array> shape = a.shape();
  if (widths.size() != 2 * shape.size()) fail<ValueError>({"pad needs two widths for each axis"});
  KeyFor<Array> middle;
  for (int axis = 0; axis < shape.size(); ++axis) {
    const LengthOf<Array>& before = widths[2 * axis];
    const LengthOf<Array>& after = widths[2 * axis + 1];
    if (before < 0 || after < 0) {
      fail<ValueError>({"pad_width may not be negative, but got ", ShapeOf<Array>{before, after}});
    }
    // The sums below then cannot overflow.
    if (is_known(before) && is_known(after) && is_known(shape[axis]) &&
        after > INT64_MAX - shape[axis] - before) {
      fail<ValueError>({"array is too big: pad_width is ", ShapeOf<Array>{before, after}});
    }
    middle.emplace_back(Range<Array>{before, before + shape[axis]});
    shape[axis] = before + shape[axis] + after;
  }
  const bool is_fortran = a.is_contiguous(Order::fortran) && !a.is_contiguous(Order::c);
  Array result =
      allocate_beside(a, shape, a.dtype(), is_fortran ? Order::fortran : Order::c, zeroed);
  set_item(result, middle, a);
  return result;
}

/// `border(lines, width, side)` continues `lines` past the end of their first axis, for the width
/// number `side`. The border in front is that of the reversed lines.
///
/// Filling one array copies the middle once, where joining would copy it once for each axis.
template <class Array, class Border>
Array pad(const Array& a, const ShapeOf<Array>& widths, bool needs_elements, const Border& border) {
  Array result = embed(a, widths, false);
  const auto& shape = a.shape();
  const auto middle = [&](int axis) {
    return Range<Array>{widths[2 * axis], widths[2 * axis] + shape[axis]};
  };
  const Range<Array> reversed{.step = -1};
  for (int axis = 0; axis < shape.size(); ++axis) {
    const LengthOf<Array>& before = widths[2 * axis];
    const LengthOf<Array>& after = widths[2 * axis + 1];
    if (before + after == 0) continue;
    if (needs_elements && shape[axis] == 0) {
      fail<ValueError>(
          {"cannot extend empty axis ", axis, " with any mode but 'constant' or 'empty'"});
    }
    // Earlier axes have their borders by now, so the corners follow from those.
    KeyFor<Array> key{ellipsis};
    for (int later = axis + 1; later < shape.size(); ++later) key.emplace_back(middle(later));
    const Array lines = swapaxes(get_item(result, key), 0, axis);
    if (lines.size() == 0) continue;
    const Array inner = pick(lines, middle(axis));
    if (!(before == 0)) {
      set_item(pick(lines, Range<Array>{.stop = before}), KeyFor<Array>{reversed},
               border(pick(inner, reversed), before, 2 * axis));
    }
    if (!(after == 0)) {
      set_item(lines, KeyFor<Array>{Range<Array>{middle(axis).stop}},
               border(inner, after, 2 * axis + 1));
    }
  }
  return result;
}

/// As `periodic_border`, where the number of images is not known: each position has a formula.
template <class Array>
Array border_by_position(const Array& lines, const LengthOf<Array>& width, PadMode mode,
                         bool is_odd) {
  const LengthOf<Array> length = lines.shape(0);
  const Array steps = arange_beside(lines, 0, width, DType::int64);
  if (mode == PadMode::wrap) return pick(lines, steps % length);
  // A reflection does not repeat the ends, so its period is shorter, and it starts one step in.
  const int shift = mode == PadMode::reflect;
  const LengthOf<Array> period = larger(2 * (length - shift), 1);
  const Array phase = (steps + shift) % period;
  const Array is_mirrored = phase < length;
  Array image = pick(lines, where(is_mirrored, length - 1 - phase, phase - length + shift));
  if (!is_odd) return image;
  KeyFor<Array> column(lines.ndim(), newaxis);
  column[0] = ellipsis;
  const Array last = pick(lines, Range<Array>{-1});
  const Array periods = cast(floor_divide(steps + shift, period) + ~is_mirrored, lines.dtype());
  return where(get_item(is_mirrored, column), 2 * last - image, image) +
         get_item(periods, column) * (2 * (last - pick(lines, Range<Array>{.stop = 1})));
}

/// Continues with an image of the lines, which doubles until it is as wide as the border. An odd
/// image is also mirrored in the last value.
template <class Array>
Array periodic_border(const Array& lines, const LengthOf<Array>& width, PadMode mode, bool is_odd) {
  if (lines.shape(0) == 1) return lines;
  if (!is_known(lines.shape(0) + width)) return border_by_position(lines, width, mode, is_odd);
  Range<Array> whole{.step = mode == PadMode::wrap ? 1 : -1};
  if (mode == PadMode::reflect) whole.start = -2;
  Array image = pick(pick(lines, whole), Range<Array>{.stop = width});
  if (is_odd) image = cast(2 * pick(lines, Range<Array>{-1}) - image, lines.dtype());
  if (image.shape(0) == width) return image;
  const Array longer = concatenate(std::vector{lines, image}, 0);
  return concatenate(
      std::vector{image, periodic_border(longer, width - image.shape(0), mode, is_odd)}, 0);
}

}  // namespace stridewise::routines
