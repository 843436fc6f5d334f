// Moving, repeating, cutting and extending arrays. Each function means what NumPy's does.
#pragma once

#include <cstdint>
#include <vector>

#include "stridewise/reductions.hpp"
#include "stridewise/tensor.hpp"
#include "stridewise/values.hpp"

namespace stridewise {

/// A view with some axes moved to new places, and the others in their old order.
Tensor moveaxis(const Tensor& a, const Axes& source, const Axes& destination);

/// Copies of `a` side by side, `counts[i]` of them along axis `i`.
Tensor tile(const Tensor& a, const Shape& counts);

/// The elements moved along `axes`, or by default through the flattened array. What leaves comes
/// back in front.
Tensor roll(const Tensor& a, const Shape& shifts, const ReducedAxes& axes = {});

/// Views of equal length along `axis`. Throws ValueError if they cannot be equal.
template <detail::Integer Count>
std::vector<Tensor> split(const Tensor& a, Count sections, std::int64_t axis = 0);

/// The views between `positions` along `axis`: `split(a, {2})` cuts once, at 2.
std::vector<Tensor> split(const Tensor& a, const Shape& positions, std::int64_t axis = 0);

/// Views along `axis` whose lengths differ by at most 1.
std::vector<Tensor> array_split(const Tensor& a, std::int64_t sections, std::int64_t axis = 0);

/// A read-only view of every window of a shape, along `axes` or by default along all. The window's
/// axes come last.
Tensor sliding_window_view(const Tensor& a, const Shape& window, const ReducedAxes& axes = {});

/// What `pad` fills a border with.
enum class PadMode : std::uint8_t {
  constant,   ///< `0 0 | 1 2 3`
  edge,       ///< `1 1 | 1 2 3`
  reflect,    ///< `3 2 | 1 2 3`
  symmetric,  ///< `2 1 | 1 2 3`
  wrap,       ///< `2 3 | 1 2 3`
};

/// `a` with a border. `widths` is one number, `{before, after}` for all axes, or such a pair for
/// each axis. `value` is the constant.
Tensor pad(const Tensor& a, const Nested& widths, PadMode mode = PadMode::constant,
           Scalar value = 0);

/// The same with the widths in an array.
Tensor pad(const Tensor& a, const Tensor& widths, PadMode mode = PadMode::constant,
           Scalar value = 0);

/// The keywords of `meshgrid`.
struct MeshgridOptions {
  /// NumPy's `indexing="ij"`: vector `i` runs along axis `i`. By default the first runs along rows.
  bool matrix_indexing = false;
  /// Whether each grid has length 1 along the axes on which it does not vary.
  bool sparse = false;
};

/// Each coordinate of every point of a grid.
std::vector<Tensor> meshgrid(const std::vector<Tensor>& vectors,
                             const MeshgridOptions& options = {});

/// A copy of a matrix, or of a stack of them, with zeros above diagonal `k`.
Tensor tril(const Tensor& a, std::int64_t k = 0);

/// The same with zeros below diagonal `k`.
Tensor triu(const Tensor& a, std::int64_t k = 0);

namespace detail {

/// `split` into sections. That is a template only so that `{2}` is a list to it, and not a number.
std::vector<Tensor> split_evenly(const Tensor& a, std::int64_t sections, std::int64_t axis);

}  // namespace detail

template <detail::Integer Count>
std::vector<Tensor> split(const Tensor& a, Count sections, std::int64_t axis) {
  return detail::split_evenly(a, static_cast<std::int64_t>(sections), axis);
}

}  // namespace stridewise
