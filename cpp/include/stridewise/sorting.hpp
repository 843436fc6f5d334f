// Sorting, selection, searching, counting and bit packing.
//
// The order is NumPy's: -0.0 equals 0.0, complex numbers go by their real and then their imaginary
// part, and NaN comes last, in a descending order too. Positions and counts are int64.
#pragma once

#include <cstdint>
#include <optional>

#include "stridewise/tensor.hpp"

namespace stridewise {

/// Whether the smallest or the largest element comes first.
enum class Direction : std::uint8_t { ascending, descending };

/// Whether `searchsorted` gives the place before or after equal elements.
enum class Side : std::uint8_t { left, right };

/// Whether the first of eight truth values is the highest bit of their byte, or the lowest.
enum class BitOrder : std::uint8_t { big, little };

/// A copy that is sorted along `axis`. Equal elements keep their order.
Tensor sort(const Tensor& a, std::int64_t axis = -1, Direction direction = Direction::ascending);

/// The positions along `axis` that sort `a`. Equal elements keep their order.
Tensor argsort(const Tensor& a, std::int64_t axis = -1, Direction direction = Direction::ascending);

/// The first `k` positions of `argsort` along `axis`, found without sorting the rest.
Tensor argtop_k(const Tensor& a, std::int64_t k, std::int64_t axis = -1,
                Direction direction = Direction::descending);

/// A copy in which each position in `kth`, an integer or a vector of them, has the element that
/// sorting would put there, with none greater before it and none smaller after it.
Tensor partition(const Tensor& a, const Operand& kth, std::int64_t axis = -1);

/// The positions along `axis` that partition `a`.
Tensor argpartition(const Tensor& a, const Operand& kth, std::int64_t axis = -1);

/// Where each of `values` would go into the vector `a`, which ascends, either as it is or in the
/// order of the positions `sorter`.
Tensor searchsorted(const Tensor& a, const Operand& values, Side side = Side::left,
                    const std::optional<Tensor>& sorter = {});

/// The float64 values at `x` of the polyline through the points (`xp`, `fp`), where `xp` ascends.
/// Beyond its ends they are `left` and `right`, by default those at the ends.
Tensor interp(const Tensor& x, const Tensor& xp, const Tensor& fp, std::optional<double> left = {},
              std::optional<double> right = {});

/// How often each number from 0 up occurs in a vector of integers, for at least `minlength`
/// numbers. With `weights`, the float64 sum of each number's weights.
Tensor bincount(const Tensor& x, const std::optional<Tensor>& weights = {},
                std::int64_t minlength = 0);

/// Whether each integer or bool is nonzero, eight to a uint8 along `axis`, padded with zeros.
Tensor packbits(const Tensor& a, std::int64_t axis = -1, BitOrder order = BitOrder::big);

/// The bits of each uint8, as eight that are 0 or 1 along `axis`.
Tensor unpackbits(const Tensor& a, std::int64_t axis = -1, BitOrder order = BitOrder::big);

}  // namespace stridewise
