#pragma once

#include "kernels/vector.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {

/// Asks for the `Bytes` that a loop reading forwards from `at` will soon need. The hardware does
/// the same, but starts afresh on every page.
template <int Bytes>
STRIDEWISE_INLINE void prefetch_stream(const char* at) {
  constexpr int distance = 4096;
#pragma GCC unroll 4
  for (int line = 0; line < Bytes; line += 64) __builtin_prefetch(at + distance + line);
}

}  // namespace stridewise::kernels::STRIDEWISE_TARGET
