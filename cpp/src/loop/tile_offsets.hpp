// Where in an operand the elements lie that a tile's mask chooses.
#pragma once

#include "kernels/moving/masks.hpp"
#include "loop/nest.hpp"

namespace stridewise {

/// Writes `first` plus the offset in `tile[operand]` of each element where the dense `mask` is
/// true, and returns how many there are. `offsets` needs `mask_offsets_slack` beyond the tile's
/// size.
inline int64_t true_offsets(int64_t* offsets, const char* mask, const Tile& tile, int operand,
                            int64_t first = 0) {
  const auto mask_offsets = kernels::mask_kernels().mask_offsets;
  const Plane plane = tile[operand];
  const int64_t gap = plane.row_stride - tile.columns * plane.column_stride;
  if (tile.rows == 1 || gap == 0) {
    return mask_offsets(offsets, mask, tile.rows * tile.columns, first, plane.column_stride);
  }
  const int64_t count = mask_offsets(offsets, mask, tile.rows * tile.columns, 0, 1);
  // Positions in a tile are small enough for a multiplication to divide them exactly.
  const int64_t reciprocal = (int64_t{1} << 32) / tile.columns + 1;
  for (int64_t i = 0; i < count; ++i) {
    offsets[i] = first + offsets[i] * plane.column_stride + (offsets[i] * reciprocal >> 32) * gap;
  }
  return count;
}

}  // namespace stridewise
