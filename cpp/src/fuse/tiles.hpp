// How a chain's arrays are walked together, and cut into tiles that stay in the first-level cache.
#pragma once

#include "fuse/chain.hpp"
#include "loop/nest.hpp"

namespace stridewise::fuse {

/// The nest's operands are the outputs, and then the inputs. A table is one that does not move.
struct Tiles {
  /// Of the box that starts at `corner` and has `shape`, within which no rolled input wraps. With
  /// `keeps_order`, elements are visited in the order of the first output's addresses.
  Tiles(const Chain& chain, const Shape& corner, const Shape& shape, bool keeps_order = false);

  int operand_of_input(int source) const { return first_input + source; }
  int stream_count() const { return first_input + input_count; }
  /// An operand's first tile.
  Plane plane(int operand) const {
    return {nest.data[operand], nest.axes[tiling.row_axis].strides[operand],
            nest.axes[0].strides[operand]};
  }

  LoopNest nest;
  Tiling tiling = {};
  int first_input;
  int input_count;
  int widest = 1;            ///< The largest item size.
  int64_t work = 0;          ///< Of one element, in the units of `parallel_for`.
  bool is_streamed = false;  ///< The arrays are too large for the caches.
};

}  // namespace stridewise::fuse
