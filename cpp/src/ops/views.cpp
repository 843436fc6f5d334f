#include "stridewise/views.hpp"

#include "loop/overlap.hpp"
#include "loop/parallel.hpp"
#include "ops/views.hpp"
#include "stridewise/creation.hpp"

namespace stridewise {
namespace {

Tensor read_only(Tensor a) {
  a.set_writable(false);
  return a;
}

}  // namespace

std::optional<Tensor> reshape_view(const Tensor& a, const Shape& shape, Order order) {
  auto layout =
      reshaped(a.layout(), resolved_shape(a.size(), shape, a.itemsize()), a.itemsize(), order);
  if (!layout) return std::nullopt;
  return with_layout(a, std::move(*layout));
}

Tensor reshape(const Tensor& a, const Shape& shape, Order order) {
  if (auto result = reshape_view(a, shape, order)) return std::move(*result);
  return reshape(copy(a, order), shape, order);
}

Tensor ravel(const Tensor& a, Order order) {
  if (order == Order::c && a.size() > 1 && a.is_contiguous()) {
    return with_layout(a, {{a.size()}, {a.itemsize()}, a.layout().offset});
  }
  const Tensor ordered =
      with_layout(a, permuted(a.layout(), copy_order(a.layout(), a.itemsize(), order)));
  return reshape(ordered.is_contiguous() ? ordered : copy(ordered), {a.size()});
}

Tensor transpose(const Tensor& a) { return with_layout(a, transposed(a.layout())); }

Tensor transpose(const Tensor& a, const Axes& axes) {
  return view_as(a, Transpose::infer(a, axes));
}

Tensor swapaxes(const Tensor& a, int64_t first, int64_t second) {
  AxisOrder axes = plain_axis_order(a.ndim());
  const int one = normalize_axis(first, a.ndim());
  std::swap(axes[one], axes[normalize_axis(second, a.ndim())]);
  return with_layout(a, permuted(a.layout(), axes));
}

Tensor broadcast_to(const Tensor& a, const Shape& shape) {
  return read_only(view_as(a, BroadcastTo::infer(a, shape)));
}

Shape broadcast_shapes(const Shape& a, const Shape& b) {
  check_shape(a, 1);
  check_shape(b, 1);
  return broadcast_together(a, b);
}

Tensor squeeze(const Tensor& a, const std::optional<Axes>& axes) {
  return view_as(a, Squeeze::infer(a, axes));
}

Tensor expand_dims(const Tensor& a, const Axes& axes) {
  return view_as(a, ExpandDims::infer(a, axes));
}

Tensor diagonal(const Tensor& a, int64_t offset, int64_t axis1, int64_t axis2) {
  return read_only(view_as(a, Diagonal::infer(a, offset, axis1, axis2)));
}

Tensor real(const Tensor& a) { return view_as(a, RealPart::infer(a)); }

Tensor imag(const Tensor& a) {
  if (!is_complex(a.dtype())) return read_only(zeros(a.shape(), a.dtype()));
  Spec parts = RealPart::infer(a);
  if (a.size() != 0) parts.layout.offset += a.itemsize() / 2;
  return view_as(a, std::move(parts));
}

Tensor view(const Tensor& a, DType dtype) { return view_as(a, Reinterpret::infer(a, dtype)); }

Tensor as_strided(const Tensor& a, const Shape& shape, const Strides& strides) {
  Tensor result(a.storage(), {shape, strides, a.layout().offset}, a.dtype());
  result.set_writable(a.is_writable());
  return result;
}

bool may_share_memory(const Tensor& a, const Tensor& b) { return extents_overlap(a, b); }

bool shares_memory(const Tensor& a, const Tensor& b) {
  if (!elements_overlap(a, b)) return false;
  const LongWork scope(INT64_MAX);  // The exact search can be exponential in the number of axes.
  return elements_overlap(a, b, INT64_MAX);
}

}  // namespace stridewise
