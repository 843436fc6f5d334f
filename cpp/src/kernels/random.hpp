// Loops that make random bits, and that turn them into samples. They use only exactly rounded
// operations, so every build gives the same bits.
#pragma once

#include <cstdint>

#include "kernels/target.hpp"

namespace stridewise::kernels {

/// Philox turns a counter into a block of this many bytes.
inline constexpr int random_block_bytes = 16;
/// `philox` may write this many blocks beyond those asked for.
inline constexpr int random_slack_blocks = 15;

/// Replaces random words, in place, by floats `shift + scale * sample` of the same size. Where
/// samples come in pairs, an odd count is rounded up.
using SampleLoop = void (*)(char* words, std::int64_t count, double shift, double scale);

/// Writes 1 or 0 for each probability. Returns false if one is outside [0, 1].
using BernoulliLoop = bool (*)(char* to, const char* words, const char* probabilities,
                               std::int64_t count);

struct SampleLoops {
  SampleLoop uniform;
  SampleLoop normal;
  SampleLoop exponential;
  BernoulliLoop bernoulli;
};

struct RandomKernels {
  /// The blocks whose counters have `stream` as upper half and count up from `first` in the lower.
  void (*philox)(char* to, std::uint64_t key, std::uint64_t stream, std::uint64_t first,
                 std::int64_t blocks);
  /// `to[i] = lowest + (words[i] * bound >> 32)` for 32-bit words. Returns the least lower half of
  /// those products, which tells whether one of them has to be drawn again.
  std::uint32_t (*scale_words)(std::uint64_t* to, const char* words, std::int64_t count,
                               std::uint64_t lowest, std::uint32_t bound);
  SampleLoops float32;
  SampleLoops float64;
};

STRIDEWISE_KERNEL_TABLE(RandomKernels, random_kernels)

}  // namespace stridewise::kernels
