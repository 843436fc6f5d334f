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

/// Whether a target lies just ahead of its source within their pages, as after a shift by one
/// element. The C library's copy is then eight times slower on AMD's processors.
STRIDEWISE_INLINE bool is_just_ahead(const char* to, const char* from) {
  const auto distance =
      reinterpret_cast<std::uintptr_t>(to) - reinterpret_cast<std::uintptr_t>(from);
  return (distance - 1) % 4096 < 31;
}

/// Copies 64 bytes or more, between ranges that are apart.
struct LongCopy {
  /// From here on, the C library's start-up cost no longer shows.
  static constexpr std::int64_t min_library_bytes = 2048;
  std::int64_t bytes;

  STRIDEWISE_INLINE void operator()(char* to, const char* from) const {
    using V = Vector<char>;
    const std::int64_t last = bytes - vector_bytes;
    if (bytes >= min_library_bytes) {
      if (!is_just_ahead(to, from)) return void(std::memcpy(to, from, bytes));
      // Backwards, since a load waits for an earlier store to the same place in another page.
      for (std::int64_t i = last; i > 0; i -= vector_bytes) store(to + i, load<V>(from + i));
      return store(to, load<V>(from));
    }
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
