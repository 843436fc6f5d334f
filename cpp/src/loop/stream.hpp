// Runs dense loops in short pieces, asking for each piece's memory ahead of time. The hardware's
// own prefetcher stops at every page and is slow to claim lines for writing; this gains a tenth to
// a third where operands come from main memory.
#pragma once

#include <cstdint>

#include "core/dimension.hpp"

namespace stridewise {

/// Below this many bytes in all, operands are likely to be in a core's own cache.
inline constexpr int64_t min_streamed_bytes = 2 << 20;

/// A dense run of one operand.
struct Stream {
  char* data;
  int itemsize;
  bool is_in_memory;  ///< False for a buffer, which is in the cache already.
};

/// Calls `loop(pointers, length)` on consecutive pieces of `count` elements of some streams.
template <int MaxStreams, class Loop>
void run_streaming(const Stream (&streams)[MaxStreams], int stream_count, int64_t count,
                   const Loop& loop) {
  constexpr int piece_bytes = 512;
  constexpr int bytes_ahead = 1024;
  int widest = 1;
  for (int i = 0; i < stream_count; ++i) {
    if (streams[i].is_in_memory && streams[i].itemsize > widest) widest = streams[i].itemsize;
  }
  const int64_t piece = piece_bytes >> __builtin_ctz(widest);
  for (int64_t done = 0; done < count; done += piece) {
    char* pointers[MaxStreams];
    for (int i = 0; i < stream_count; ++i) {
      pointers[i] = streams[i].data + done * streams[i].itemsize;
      if (!streams[i].is_in_memory) continue;
      // As a number, since it may lie past the array's end, where a prefetch does no harm.
      const auto ahead = reinterpret_cast<std::uintptr_t>(pointers[i]) + bytes_ahead;
      for (int64_t byte = 0; byte < piece * streams[i].itemsize; byte += 64) {
        __builtin_prefetch(reinterpret_cast<const void*>(ahead + byte));
      }
    }
    loop(pointers, smaller(piece, count - done));
  }
}

}  // namespace stridewise
