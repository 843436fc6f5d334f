// Plain arithmetic, which is too cheap to repay a buffer: operands are read where they lie.
#pragma once

#include <cstdint>

#include "kernels/target.hpp"

namespace stridewise::kernels {

/// Elements `step` bytes apart. With a step of 0, it is one number.
struct Run {
  char* data;
  std::int64_t step;
};

/// The result is apart from each operand or exactly on top of it.
using ShortLoop = void (*)(Run result, Run a, Run b, std::int64_t count);

struct ShortRunKernels {
  /// For float32 and float64: add, subtract, multiply and divide.
  ShortLoop loops[2][4];
};

STRIDEWISE_KERNEL_TABLE(ShortRunKernels, short_run_kernels)

}  // namespace stridewise::kernels
