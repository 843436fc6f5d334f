#include "routines/vocabulary.hpp"

#include "core/tensor.hpp"
#include "index/selector.hpp"
#include "ops/values.hpp"
#include "stridewise/printing.hpp"
#include "stridewise/wrap.hpp"

namespace stridewise::routines {

bool holds_anywhere(const Tensor& condition) { return any(condition).item<bool>(); }

bool is_finite_number(const Tensor& number) { return isfinite(number).item<bool>(); }

std::string text_of(const Tensor& a) { return to_string(a); }

Tensor cast(const Tensor& a, DType dtype) { return a.dtype() == dtype ? a : astype(a, dtype); }

Tensor integers_like(const Tensor&, const Shape& integers) { return copy(wrap(integers)); }

Tensor weak_number_like(const Tensor&, int64_t number) { return full({}, number); }

Tensor number_like(const Tensor&, const Scalar& number, DType dtype) {
  return scalar_tensor(number, dtype);
}

Tensor ones_vector_like(const Tensor&, int64_t length, DType dtype) { return ones(length, dtype); }

Tensor allocate_beside(const Tensor&, const Shape& shape, DType dtype, Order order, bool zeroed) {
  return zeroed ? zeros(shape, dtype, order) : empty(shape, dtype, order);
}

Tensor arange_beside(const Tensor&, int64_t start, int64_t stop, DType dtype) {
  return arange(start, stop, 1, dtype);
}

Tensor evenly_spaced(const Tensor& first, const Tensor& last, int64_t count) {
  return linspace_in(beside_real(first.dtype()), first.item<double>(), last.item<double>(), count,
                     true);
}

Tensor diagonal_view(const Tensor& a, int first, int second) {
  Tensor view = diagonal(a, 0, first, second);
  view.set_writable(a.is_writable());
  return view;
}

Tensor window_view(const Tensor& a, const Shape& shape, const Strides& strides, const Axes&,
                   bool writable) {
  Tensor view = as_strided(a, shape, strides);
  if (!writable) view.set_writable(false);
  return view;
}

Tensor rint_in_place(const Tensor& a) { return apply(Operation::rint, {a}, {.out = &a}); }

void assign_parts(const Tensor& complex, const Tensor& real_parts, const Tensor& imaginary_parts) {
  assign(real(complex), real_parts);
  assign(imag(complex), imaginary_parts);
}

void add_at(const Tensor& totals, const Tensor& positions, const Tensor& values) {
  const Operand added = values;
  apply_at(Operation::add, totals, {positions}, &added);
}

Tensor sum_where(const Tensor& a, const ReducedAxes& axes, DType dtype, bool keepdims,
                 const Tensor& mask) {
  return sum(a, axes, {.dtype = dtype, .keepdims = keepdims, .where = &mask});
}

std::optional<Tensor> flat_view(const Tensor& a) {
  if (!a.is_contiguous()) return reshape_view(a, {a.size()});
  return view_as(a, {{{a.size()}, {a.itemsize()}, a.layout().offset}, a.dtype()});
}

void check_positions(const Tensor& positions, int64_t size) { check_bounds(positions, size, 0); }

Tensor singular_values(const Tensor& a) { return linalg::svd(a, linalg::Basis::none).s; }

Axes distinct_axes(const Axes& axes, int ndim) {
  Axes normalized;
  AxisMask seen = 0;
  for (const int64_t given : axes) {
    const int axis = normalize_axis(given, ndim);
    if (has_axis(seen, axis)) fail<ValueError>({"repeated axis in ", axes});
    seen |= AxisMask{1} << axis;
    normalized.push_back(axis);
  }
  return normalized;
}

Axes other_axes(const Axes& axes, int ndim) {
  const AxisMask chosen = normalize_axes(axes, ndim);
  Axes others;
  for (int axis = 0; axis < ndim; ++axis) {
    if (!has_axis(chosen, axis)) others.push_back(axis);
  }
  return others;
}

}  // namespace stridewise::routines
