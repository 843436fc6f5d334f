// Between one bit and one byte per truth value.
#pragma once

#include <cstdint>

#include "kernels/target.hpp"

namespace stridewise::kernels {

struct BitKernels {
  /// Writes `count` bytes, each from whether eight of `truths` are nonzero.
  void (*pack)(char* packed, const char* truths, std::int64_t count, bool is_first_highest);

  /// Writes eight bytes that are 0 or 1 for each of `count` bytes.
  void (*unpack)(char* truths, const char* packed, std::int64_t count, bool is_first_highest);
};

STRIDEWISE_KERNEL_TABLE(BitKernels, bit_kernels)

}  // namespace stridewise::kernels
