// Conversion of dense runs of elements between dtypes.
#pragma once

#include <cstdint>

#include "kernels/target.hpp"
#include "stridewise/dtype.hpp"

namespace stridewise::kernels {

/// The runs may be unaligned. They are apart, or the same memory if the sizes are equal.
using CastLoop = void (*)(char* to, const char* from, std::int64_t count);

struct CastKernels {
  CastLoop loops[dtype_count][dtype_count];
};

STRIDEWISE_KERNEL_TABLE(CastKernels, cast_kernels)

inline CastLoop cast_loop(DType from, DType to) {
  return cast_kernels().loops[static_cast<int>(from)][static_cast<int>(to)];
}

}  // namespace stridewise::kernels
