// The means of windows of dense volumes.
#pragma once

#include <cstdint>

#include "kernels/target.hpp"

namespace stridewise::kernels {

/// The positions [begin, begin + length) of one side.
struct Window {
  std::int64_t begin;
  std::int64_t length;
};

/// One row of a result, and the layers and rows of the input that its windows cover.
struct PooledRow {
  char* to;
  const char* from;  ///< The first of those rows.
  std::int64_t layers;
  std::int64_t layer_stride;
  std::int64_t rows;
  std::int64_t width;     ///< The pixels in a row of the input.
  std::int64_t channels;  ///< The elements in a pixel.
  const Window* windows;  ///< The columns that each pixel of the result covers.
  std::int64_t window_count;
  char* sums;  ///< Room for one row of the input.
};

struct PoolingKernels {
  void (*average_float32)(const PooledRow& row);
  void (*average_float64)(const PooledRow& row);
};

STRIDEWISE_KERNEL_TABLE(PoolingKernels, pooling_kernels)

}  // namespace stridewise::kernels
