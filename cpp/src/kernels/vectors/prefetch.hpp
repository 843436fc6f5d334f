// Asks for memory ahead of its use. The hardware's own prefetcher starts afresh on every page, and
// is slow to claim lines for writing.
#pragma once

#include <cstdint>

namespace stridewise::kernels {

inline constexpr int cache_line_bytes = 64;
/// How far ahead a loop over several arrays asks for each.
inline constexpr int stream_bytes_ahead = 2048;

enum class Prefetch : std::uint8_t { to_read, to_write, to_second_level };

/// Asks for the `bytes` that start `ahead` bytes from `at`. They may lie outside the array.
template <Prefetch Use = Prefetch::to_read>
[[gnu::always_inline]] inline void prefetch(const void* at, std::int64_t ahead,
                                            std::int64_t bytes = 1) {
  // To GCC a function that only prefetches does nothing, and it would drop the calls of one.
  asm volatile("");
  // As a number, since a pointer must stay within its array.
  const std::uintptr_t start = reinterpret_cast<std::uintptr_t>(at) + ahead;
#pragma GCC unroll 4
  for (std::int64_t line = 0; line < bytes; line += cache_line_bytes) {
    __builtin_prefetch(reinterpret_cast<const void*>(start + line), Use == Prefetch::to_write,
                       Use == Prefetch::to_second_level ? 2 : 3);
  }
}

/// Asks for the `Bytes` that a loop which only reads, forwards from `at`, will soon need.
template <int Bytes>
[[gnu::always_inline]] inline void prefetch_stream(const char* at) {
  constexpr int distance = 4096;
  prefetch(at, distance, Bytes);
}

/// Asks for the start of a row. Beyond its first lines, the hardware has seen the pattern.
template <Prefetch Use = Prefetch::to_read>
[[gnu::always_inline]] inline void prefetch_row(const char* row, std::int64_t bytes) {
  constexpr std::int64_t max_bytes = 256;
  prefetch<Use>(row, 0, bytes < max_bytes ? bytes : max_bytes);
}

}  // namespace stridewise::kernels
