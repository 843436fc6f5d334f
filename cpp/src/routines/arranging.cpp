#include "stridewise/arranging.hpp"

#include "core/tensor.hpp"
#include "routines/arranging.hpp"
#include "routines/grids.hpp"
#include "routines/padding.hpp"
#include "stridewise/access.hpp"

namespace stridewise {

Tensor moveaxis(const Tensor& a, const Axes& source, const Axes& destination) {
  return routines::moveaxis(a, source, destination);
}

Tensor tile(const Tensor& a, const Shape& counts) { return routines::tile(a, counts); }

Tensor roll(const Tensor& a, const Shape& shifts, const ReducedAxes& axes) {
  return routines::roll(a, shifts, axes.listed());
}

std::vector<Tensor> detail::split_evenly(const Tensor& a, int64_t sections, int64_t axis) {
  return routines::split_into(a, sections, axis, true);
}

std::vector<Tensor> split(const Tensor& a, const Shape& positions, int64_t axis) {
  return routines::split_at(a, positions, axis);
}

std::vector<Tensor> array_split(const Tensor& a, int64_t sections, int64_t axis) {
  return routines::split_into(a, sections, axis, false);
}

Tensor sliding_window_view(const Tensor& a, const Shape& window, const ReducedAxes& axes) {
  return routines::sliding_window_view(a, window, axes.listed(), false);
}

Tensor pad(const Tensor& a, const Nested& widths, PadMode mode, Scalar value) {
  return pad(a, array(widths), mode, value);
}

Tensor pad(const Tensor& a, const Tensor& widths, PadMode mode, Scalar value) {
  const Shape pairs{a.ndim(), 2};
  if (!is_integer(widths.dtype()))
    fail<TypeError>({"pad_width must be integers, not ", widths.dtype()});
  if (widths.ndim() > 2 || !may_fill(widths.shape(), pairs)) {
    fail<ValueError>({"pad_width of shape ", widths.shape(), " does not give a pair for each of ",
                      a.ndim(), " axes"});
  }
  const auto border = [&](const Tensor& lines, int64_t width, int) {
    if (mode == PadMode::constant) return scalar_tensor(value, a.dtype());
    if (mode == PadMode::edge) return lines(Slice{-1});
    return routines::periodic_border(lines, width, mode, false);
  };
  return routines::pad(a, to_vector<int64_t>(broadcast_to(widths, pairs)),
                       mode != PadMode::constant, border);
}

std::vector<Tensor> meshgrid(const std::vector<Tensor>& vectors, const MeshgridOptions& options) {
  return routines::meshgrid(vectors, !options.matrix_indexing, options.sparse, true);
}

Tensor tril(const Tensor& a, int64_t k) { return routines::triangle(a, k, false); }

Tensor triu(const Tensor& a, int64_t k) { return routines::triangle(a, k, true); }

}  // namespace stridewise
