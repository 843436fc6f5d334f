// Loops over a dense run of a mask, in which any nonzero byte is true.
#pragma once

#include <cstdint>

#include "kernels/moving/offsets.hpp"
#include "kernels/target.hpp"

namespace stridewise::kernels {

enum class MaskMove : std::uint8_t {
  compress,  ///< `packed = spread[mask]`
  expand,    ///< `spread[mask] = packed`
};

/// Both runs are dense. Returns how many elements it moved, and stops before they exceed `room`.
using MaskMoveLoop = std::int64_t (*)(char* spread, const char* mask, std::int64_t count,
                                      char* packed, std::int64_t room);

struct MaskKernels {
  /// The number of nonzero bytes.
  std::int64_t (*count_true)(const char* mask, std::int64_t count);

  /// Writes `first + i * step` for each nonzero `mask[i]`, and returns how many there are.
  std::int64_t (*mask_offsets)(std::int64_t* offsets, const char* mask, std::int64_t count,
                               std::int64_t first, std::int64_t step);

  /// Writes one element to a dense run wherever `mask` is nonzero, and touches no other.
  void (*fill_masked)(char* to, const char* mask, std::int64_t count, const char* element,
                      int itemsize);

  MaskMoveLoop (*find_move)(MaskMove move, int itemsize);
};

STRIDEWISE_KERNEL_TABLE(MaskKernels, mask_kernels)

}  // namespace stridewise::kernels
