// What an integer and a slice do to one axis, generic in the dimension.
#pragma once

#include "core/shape_rules.hpp"
#include "stridewise/key.hpp"

namespace stridewise {

[[noreturn]] inline void fail_out_of_bounds(MessagePart index, int axis, MessagePart size) {
  fail<IndexError>({"index ", index, " is out of bounds for axis ", axis, " with size ", size});
}

/// The position, from the front, that `index` names along `axis`.
template <class Dim>
Dim checked_position(const Dim& index, const Dim& size, int axis) {
  if (index >= size || index < 0 - size) fail_out_of_bounds(index, axis, size);
  return wrap_negative(index, size);
}

/// The positions `start + i * step` for `i` below `length`.
template <class Dim>
struct SliceRange {
  Dim start;
  Dim length;
  Dim step;
};

template <class Dim>
SliceRange<Dim> resolve_slice(const BasicSlice<Dim>& slice, const Dim& size) {
  if (slice.step == 0) fail<ValueError>({"slice step cannot be zero"});
  const Dim step = larger(slice.step, Dim(-INT64_MAX));
  // Going backwards, the positions run from size - 1 down to -1, which stands for "past the front".
  const Dim lowest = select_negative(step, Dim(-1), Dim(0));
  const Dim highest = size + lowest;
  const auto clamped = [&](const Dim& bound) {
    return smaller(larger(wrap_negative(bound, size), lowest), highest);
  };
  const Dim start = slice.start ? clamped(*slice.start) : select_negative(step, highest, lowest);
  const Dim stop = slice.stop ? clamped(*slice.stop) : select_negative(step, lowest, highest);
  const Dim length = count_steps(select_negative(step, start - stop, stop - start),
                                 select_negative(step, 0 - step, step));
  if (length == 0) return {0, 0, 1};
  return {start, length, step};
}

/// Appends to `view` what `slice` leaves of an axis.
template <class Dim>
void add_sliced_axis(BasicLayout<Dim>& view, const BasicSlice<Dim>& slice, const Dim& size,
                     const Dim& stride) {
  const SliceRange<Dim> range = resolve_slice(slice, size);
  view.offset = view.offset + range.start * stride;
  // A step beyond the axis is never taken, and could overflow the stride.
  const bool is_beyond = range.step > size || range.step < 0 - size;
  view.add_axis(range.length, is_beyond ? stride : stride * range.step);
}

}  // namespace stridewise
