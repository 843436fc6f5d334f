// Loops that move elements without looking at them. They are specialized by size, not by dtype.
#pragma once

#include <cstdint>

#include "kernels/plane.hpp"
#include "kernels/target.hpp"

namespace stridewise::kernels {

struct MoveKernels {
  /// Copies between planes of any strides that have no element in common.
  void (*copy_tile)(Plane to, Plane from, std::int64_t rows, std::int64_t columns, int itemsize);
};

STRIDEWISE_KERNEL_TABLE(MoveKernels, move_kernels)

}  // namespace stridewise::kernels
