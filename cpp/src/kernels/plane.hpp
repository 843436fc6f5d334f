#pragma once

#include <cstdint>

namespace stridewise {

/// Rows and columns of one operand's elements. Strides are in bytes.
struct Plane {
  char* data;
  std::int64_t row_stride;
  std::int64_t column_stride;
};

}  // namespace stridewise
