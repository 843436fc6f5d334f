// Plain arithmetic, which is too cheap to repay a buffer: operands are read where they lie.
#pragma once

#include <cstdint>

#include "kernels/plane.hpp"
#include "kernels/target.hpp"

namespace stridewise::kernels {

/// Elements `step` bytes apart. With a step of 0, it is one number.
struct Run {
  char* data;
  std::int64_t step;
};

/// The result is apart from each operand or exactly on top of it.
using ShortLoop = void (*)(Run result, Run a, Run b, std::int64_t count);

/// The same for rows of runs, which is quickest where each is dense or one number.
using PlaneLoop = void (*)(const Plane& result, const Plane& a, const Plane& b, std::int64_t rows,
                           std::int64_t columns);

struct ShortRunKernels {
  /// For float32 and float64: add, subtract, multiply and divide.
  ShortLoop loops[2][4];
  PlaneLoop plane_loops[2][4];
};

STRIDEWISE_KERNEL_TABLE(ShortRunKernels, short_run_kernels)

}  // namespace stridewise::kernels
