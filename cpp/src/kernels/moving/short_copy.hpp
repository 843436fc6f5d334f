// Copies of a few bytes without a call to memcpy, which would cost more than the copy.
#pragma once

#include <cstdint>

#include "kernels/vectors/vector.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {

/// Copies exactly `Size` bytes.
template <int Size>
struct ExactCopy {
  STRIDEWISE_INLINE void operator()(char* to, const char* from) const {
    std::memcpy(to, from, Size);
  }
};

/// Copies between `Size` and `2 * Size` bytes as two moves that overlap.
template <int Size>
struct OverlappingCopy {
  std::int64_t bytes;

  STRIDEWISE_INLINE void operator()(char* to, const char* from) const {
    std::memcpy(to, from, Size);
    std::memcpy(to + bytes - Size, from + bytes - Size, Size);
  }
};

/// Copies 64 bytes or more.
struct LongCopy {
  /// From here on, the C library's start-up cost no longer shows.
  static constexpr std::int64_t min_library_bytes = 2048;
  std::int64_t bytes;

  STRIDEWISE_INLINE void operator()(char* to, const char* from) const {
    if (bytes >= min_library_bytes) {
      std::memcpy(to, from, bytes);
      return;
    }
    using V = Vector<char>;
    const std::int64_t last = bytes - vector_bytes;
    for (std::int64_t i = 0; i < last; i += vector_bytes) store(to + i, load<V>(from + i));
    store(to + last, load<V>(from + last));
  }
};

/// Calls `loop` with the best way to copy items of `bytes` bytes, chosen once for all its items.
template <class Loop>
STRIDEWISE_INLINE void with_copier(std::int64_t bytes, const Loop& loop) {
  switch (bytes) {
    case 1: return loop(ExactCopy<1>{});
    case 2: return loop(ExactCopy<2>{});
    case 3: return loop(ExactCopy<3>{});
    case 4: return loop(ExactCopy<4>{});
    case 8: return loop(ExactCopy<8>{});
    case 16: return loop(ExactCopy<16>{});
    default: break;
  }
  if (bytes < 8) return loop(OverlappingCopy<4>{bytes});
  if (bytes < 16) return loop(OverlappingCopy<8>{bytes});
  if (bytes <= 32) return loop(OverlappingCopy<16>{bytes});
  if (bytes <= 64) return loop(OverlappingCopy<32>{bytes});
  loop(LongCopy{bytes});
}

}  // namespace stridewise::kernels::STRIDEWISE_TARGET
