// Runs dense loops in short pieces, asking for each piece's memory ahead of time. This gains a
// tenth to a third where operands come from main memory.
#pragma once

#include <cstdint>

#include "core/dimension.hpp"
#include "kernels/vectors/prefetch.hpp"

namespace stridewise {

/// Below this many bytes in all, operands are likely to be in a cache, and prefetches only cost.
inline constexpr int64_t min_streamed_bytes = 8 << 20;
/// Long enough to outweigh a call, and short enough for its prefetches to be in flight at once.
inline constexpr int64_t streamed_piece_bytes = 1024;

/// A run of one operand.
struct Stream {
  char* data;
  int64_t step;       ///< In bytes.
  bool is_in_memory;  ///< Whether to prefetch it, which needs it dense.
};

/// Calls `loop(pointers, length)` on consecutive pieces of `count` elements of some streams.
template <int MaxStreams, class Loop>
void run_in_pieces(const Stream (&streams)[MaxStreams], int stream_count, int64_t count,
                   int64_t piece, const Loop& loop) {
  bool is_fetched[MaxStreams];
  for (int i = 0; i < stream_count; ++i) {
    is_fetched[i] = streams[i].is_in_memory;
    for (int j = 0; j < i; ++j) is_fetched[i] &= streams[j].data != streams[i].data;
  }
  for (int64_t done = 0; done < count; done += piece) {
    char* pointers[MaxStreams];
    for (int i = 0; i < stream_count; ++i) {
      pointers[i] = streams[i].data + done * streams[i].step;
      if (is_fetched[i])
        kernels::prefetch(pointers[i], kernels::stream_bytes_ahead, piece * streams[i].step);
    }
    loop(pointers, smaller(piece, count - done));
  }
}

/// As above, with pieces of the length that suits dense streams in main memory.
template <int MaxStreams, class Loop>
void run_streaming(const Stream (&streams)[MaxStreams], int stream_count, int64_t count,
                   const Loop& loop) {
  int64_t widest = 1;
  for (int i = 0; i < stream_count; ++i) {
    if (streams[i].is_in_memory) widest = larger(widest, streams[i].step);
  }
  run_in_pieces(streams, stream_count, count, streamed_piece_bytes >> __builtin_ctzll(widest),
                loop);
}

}  // namespace stridewise
