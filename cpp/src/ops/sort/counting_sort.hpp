// Sorts one-byte elements by counting them: one pass, and no keys of four times their size.
#pragma once

#include <cstdint>

#include "stridewise/dtype.hpp"

namespace stridewise {

/// From this length on, clearing and reading 256 counts costs less than sorting keys.
inline constexpr std::int64_t min_counted_row = 2048;

/// Writes `length` elements of bool, int8 or uint8 to `result` in order.
void counting_sort(char* result, const char* row, std::int64_t length, DType dtype,
                   bool descending);

}  // namespace stridewise
