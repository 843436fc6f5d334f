// Runs a routine over several vectors at once.
//
// A routine is one long chain of dependent instructions, and the processor cannot look far enough
// ahead to overlap many of them. Interleaved chains keep it busy, and share one test for rare
// lanes.
#pragma once

#include "kernels/math/rare_lanes.hpp"

// On x86, GCC interleaves independent instructions only on request. Before version 12 the attribute
// would also discard -ffp-contract=off.
#if defined(__x86_64__) && !defined(__clang__) && __GNUC__ >= 12
#define STRIDEWISE_INTERLEAVED [[gnu::optimize("schedule-insns", "sched-pressure")]]
#else
#define STRIDEWISE_INTERLEAVED
#endif

namespace stridewise::kernels::STRIDEWISE_TARGET::math {

/// As many vectors as the registers can serve: 32 of them with AVX-512, and 16 before.
inline constexpr int batch_vectors = vector_bytes == 64 ? 4 : 2;

/// Runs the fast path on batches, until one has a rare lane or none is left. Returns where it
/// stopped. Having no call in it, the loop keeps its constants in registers.
template <class Routine, class V, class... Bytes>
STRIDEWISE_INLINE std::int64_t evaluate_ordinary_batches(std::int64_t at, std::int64_t end,
                                                         char* out, const Bytes*... in) {
  for (; at < end; at += batch_vectors * vector_bytes) {
    Mask<V> rare{};
#pragma GCC unroll 4
    for (int k = 0; k < batch_vectors; ++k) {
      rare |= Routine::is_rare(load<V>(in + at + k * vector_bytes)...);
    }
    if (any<V>(rare)) [[unlikely]]
      break;
    // Keeps the arithmetic behind the test, as `pinned` would, without splitting it up.
    asm volatile("" : "+r"(at));
    V results[batch_vectors];
#pragma GCC unroll 4
    for (int k = 0; k < batch_vectors; ++k) {
      results[k] = Routine::ordinary(load<V>(in + at + k * vector_bytes)...);
    }
#pragma GCC unroll 4
    for (int k = 0; k < batch_vectors; ++k) store(out + at + k * vector_bytes, results[k]);
  }
  return at;
}

/// Runs a routine over `bytes` of each input, a whole number of vectors.
template <class Routine, class V, class... Bytes>
STRIDEWISE_INTERLEAVED [[gnu::noinline]] void evaluate_all(std::int64_t bytes, char* out,
                                                           const Bytes*... in) {
  constexpr std::int64_t batch_bytes = batch_vectors * vector_bytes;
  for (std::int64_t at = 0; at < bytes;) {
    at = evaluate_ordinary_batches<Routine, V>(at, bytes - bytes % batch_bytes, out, in...);
    for (const std::int64_t end = at + batch_bytes; at < end && at < bytes; at += vector_bytes) {
      store(out + at, evaluate_with_rare_lanes<Routine, V>(load<V>(in + at)...));
    }
  }
}

}  // namespace stridewise::kernels::STRIDEWISE_TARGET::math
