// Runs dense loops in short pieces, asking for each piece's memory ahead of time. This gains a
// tenth to a third where operands come from main memory.
#pragma once

#include <cstdint>

#include "core/dimension.hpp"
#include "kernels/prefetch.hpp"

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
      if (streams[i].is_in_memory) {
        kernels::prefetch(pointers[i], bytes_ahead, piece * streams[i].itemsize);
      }
    }
    loop(pointers, smaller(piece, count - done));
  }
}

}  // namespace stridewise
