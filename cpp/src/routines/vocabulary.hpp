// A routine is one of NumPy's functions that is composed from others. Each is written once, as a
// template over the array. That is `Tensor` for C++, and for Python any of its arrays, also one
// without data, whose lengths may be symbols: see bindings/composed/.
//
// A routine may use the public functions and operators that the bindings repeat for their array,
// and the few words below. As in core/dimension.hpp, a comparison of lengths is true only if it is
// certain.
#pragma once

#include <string>
#include <vector>

#include "core/primitive.hpp"
#include "core/shape_rules.hpp"
#include "stridewise/creation.hpp"
#include "stridewise/elementwise.hpp"
#include "stridewise/joining.hpp"
#include "stridewise/linalg.hpp"
#include "stridewise/operators.hpp"
#include "stridewise/reductions.hpp"
#include "stridewise/sorting.hpp"
#include "stridewise/take.hpp"
#include "stridewise/views.hpp"

namespace stridewise::routines {

template <class Array>
using Range = BasicSlice<LengthOf<Array>>;
template <class Array>
using KeyFor = SmallVector<BasicIndex<Array>, 4>;

/// Whether it has a value, and does not just stand for one.
inline bool is_known(const Tensor&) { return true; }
inline bool is_known(int64_t) { return true; }
/// The value of a length that has to be known.
inline int64_t known_value(int64_t length) { return length; }
/// A value to estimate costs with.
inline double typical(int64_t length) { return static_cast<double>(length); }
/// Python's `%`, for a positive divisor.
inline int64_t modulo(int64_t a, int64_t divisor) { return wrap_negative(a % divisor, divisor); }
/// `-a % divisor`, which cannot overflow.
inline int64_t negative_modulo(int64_t a, int64_t divisor) {
  return modulo(-(a % divisor), divisor);
}

/// Whether a check of elements finds a fault. An array without data passes.
bool holds_anywhere(const Tensor& condition);
bool is_finite_number(const Tensor& number);
/// Python's RuntimeWarning, of which C++ has none.
inline void warn_about(const Tensor&, const char*) {}
/// What Python's `str` gives.
std::string text_of(const Tensor& a);

/// In Python, neither a scalar nor of a subclass.
inline Tensor plain(const Tensor& a) { return a; }
/// `astype`, without a copy if the dtype stays.
Tensor cast(const Tensor& a, DType dtype);
/// The dtype that `dtype` gives beside a real number that has none of its own.
inline DType beside_real(DType dtype) { return Scalar(0.0).promote_with(dtype); }

/// These give an array of the same type as their first argument, and it has data if it can.
Tensor integers_like(const Tensor&, const Shape& integers);
/// In Python it stays a number, which has no dtype of its own.
Tensor weak_number_like(const Tensor&, int64_t number);
Tensor number_like(const Tensor&, const Scalar& number, DType dtype);
Tensor ones_vector_like(const Tensor&, int64_t length, DType dtype);

/// These have data only if their first argument has.
Tensor allocate_beside(const Tensor&, const Shape& shape, DType dtype, Order order, bool zeroed);
Tensor arange_beside(const Tensor&, int64_t start, int64_t stop, DType dtype);

/// `linspace`, which computes in the inexact dtype of its ends.
Tensor evenly_spaced(const Tensor& first, const Tensor& last, int64_t count);
/// `diagonal`, which is writable if `a` is.
Tensor diagonal_view(const Tensor& a, int first, int second);
/// `as_strided`, whose last axes slide along `axes`.
Tensor window_view(const Tensor& a, const Shape& shape, const Strides& strides, const Axes& axes,
                   bool writable);
/// `rint` of a new array, which it may overwrite.
Tensor rint_in_place(const Tensor& a);
void assign_parts(const Tensor& complex, const Tensor& real_parts, const Tensor& imaginary_parts);
void add_at(const Tensor& totals, const Tensor& positions, const Tensor& values);
Tensor sum_where(const Tensor& a, const ReducedAxes& axes, DType dtype, bool keepdims,
                 const Tensor& mask);
/// The flattened array, unless that would be a copy.
std::optional<Tensor> flat_view(const Tensor& a);
/// Throws IndexError for the first that is outside a vector of this size.
void check_positions(const Tensor& positions, int64_t size);
Tensor singular_values(const Tensor& a);

/// `a[items...]`
template <class Array, class... Items>
Array pick(const Array& a, const Items&... items) {
  return get_item(a, KeyFor<Array>{BasicIndex<Array>(items)...});
}

/// A range of one axis, which is counted from the front.
template <class Array>
Array slice_axis(const Array& a, int axis, const Range<Array>& range) {
  KeyFor<Array> key(axis, Range<Array>{});
  key.emplace_back(range);
  return get_item(a, key);
}

/// The axes counted from the front. Throws AxisError, or ValueError for a repeat.
Axes distinct_axes(const Axes& axes, int ndim);
/// The axes of an array, in order, that are not among the normalized `axes`.
Axes other_axes(const Axes& axes, int ndim);

/// The items of several lists.
template <class List, class... More>
List joined(List first, const More&... more) {
  (first.append(more.begin(), more.end()), ...);
  return first;
}

/// The items at some positions.
template <class List>
List items_at(const List& items, const Axes& positions) {
  List chosen;
  for (const int64_t position : positions) chosen.push_back(items[position]);
  return chosen;
}

/// Whether two shapes are certain to differ.
template <class Dim>
bool shapes_differ(const SmallVector<Dim>& a, const SmallVector<Dim>& b) {
  bool differ = a.size() != b.size();
  for (int i = 0; i < a.size() && !differ; ++i) differ = a[i] != b[i];
  return differ;
}

template <class Array>
Array flattened(const Array& a) {
  return reshape(a, ShapeOf<Array>{-1});
}

}  // namespace stridewise::routines
