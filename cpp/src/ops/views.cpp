#include "stridewise/views.hpp"

#include "core/tensor.hpp"
#include "core/view_rules.hpp"
#include "loop/overlap.hpp"
#include "loop/parallel.hpp"
#include "stridewise/creation.hpp"

namespace stridewise {
namespace {

Tensor read_only(Tensor a) {
  a.set_writable(false);
  return a;
}

Tensor reinterpret(const Tensor& a, Layout layout, DType dtype) {
  return {Tensor::Unchecked{}, a.storage(), std::move(layout), dtype, a.is_writable()};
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
  return with_layout(a, transposed(a.layout(), axes));
}

Tensor swapaxes(const Tensor& a, int64_t first, int64_t second) {
  AxisOrder axes = plain_axis_order(a.ndim());
  const int one = normalize_axis(first, a.ndim());
  std::swap(axes[one], axes[normalize_axis(second, a.ndim())]);
  return with_layout(a, permuted(a.layout(), axes));
}

Tensor broadcast_to(const Tensor& a, const Shape& shape) {
  return read_only(with_layout(a, broadcast_layout(a.layout(), shape, a.itemsize())));
}

Shape broadcast_shapes(const Shape& a, const Shape& b) {
  check_shape(a, 1);
  check_shape(b, 1);
  return broadcast_together(a, b);
}

Tensor squeeze(const Tensor& a, const std::optional<Axes>& axes) {
  return with_layout(a, squeezed(a.layout(), axes));
}

Tensor expand_dims(const Tensor& a, const Axes& axes) {
  return with_layout(a, expanded(a.layout(), axes));
}

Tensor diagonal(const Tensor& a, int64_t offset, int64_t axis1, int64_t axis2) {
  return read_only(with_layout(a, diagonal_layout(a.layout(), offset, axis1, axis2)));
}

Tensor real(const Tensor& a) { return reinterpret(a, a.layout(), real_dtype(a.dtype())); }

Tensor imag(const Tensor& a) {
  if (!is_complex(a.dtype())) return read_only(zeros(a.shape(), a.dtype()));
  Layout layout = a.layout();
  if (a.size() != 0) layout.offset += a.itemsize() / 2;
  return reinterpret(a, std::move(layout), real_dtype(a.dtype()));
}

Tensor view(const Tensor& a, DType dtype) {
  return reinterpret(a, reinterpreted(a.layout(), a.itemsize(), itemsize(dtype)), dtype);
}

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
