// A vector quicksort of keys, whole and in steps that threads and selection can share out.
#pragma once

#include <cstdint>
#include <limits>

#include "kernels/target.hpp"

namespace stridewise::kernels {

/// Ranges up to this long are sorted, never split: the widest network takes them in one go.
inline constexpr std::int64_t max_unsplit_keys = 256;

/// Keys that are still to be sorted, all within [low, high]. The bounds end the work on equal keys.
///
/// A lopsided split is followed by one that halves the bounds, which can happen only once per bit.
/// So no input takes more than O(log(count) + bits) passes.
template <class Key>
struct KeyRange {
  Key* keys;
  std::int64_t count;
  Key low = std::numeric_limits<Key>::min();
  Key high = std::numeric_limits<Key>::max();
  bool must_bisect = false;

  /// Keeps the first `left_count` keys, which are those up to `pivot`, and returns the others.
  [[gnu::always_inline]] KeyRange split(std::int64_t left_count, Key pivot) {
    const std::int64_t lopsided = must_bisect ? count : count - count / 16;
    const std::int64_t right_count = count - left_count;
    const KeyRange right{keys + left_count, right_count, pivot + 1, high, right_count > lopsided};
    *this = {keys, left_count, low, pivot, left_count > lopsided};
    return right;
  }
};

/// The order that keys already have. The last two have equal neighbours.
enum class Trend : std::uint8_t { none, rising, falling, never_falling, never_rising };

template <class Key>
struct QuicksortSteps {
  /// The number of keys that one instruction compares.
  int lanes;

  /// Sorts a range.
  void (*sort)(KeyRange<Key> range);

  /// Sorts up to `max_unsplit_keys`, without the cost of passing a range.
  void (*sort_short)(Key* keys, int count);

  /// The trend of at least one key. It soon returns if there is none.
  Trend (*trend)(const Key* keys, std::int64_t count);

  /// A pivot in [low, high) for more than `max_unsplit_keys`. It may narrow the bounds; if they
  /// then meet, the pivot means nothing.
  Key (*choose_pivot)(KeyRange<Key>& range);

  /// Moves the keys up to `pivot` to the front, and returns their number. There are at least
  /// `max_unsplit_keys`.
  std::int64_t (*partition)(Key* keys, std::int64_t count, Key pivot);
};

struct QuicksortKernels : QuicksortSteps<std::int32_t>, QuicksortSteps<std::int64_t> {};

STRIDEWISE_KERNEL_TABLE(QuicksortKernels, quicksort_kernels)

template <class Key>
const QuicksortSteps<Key>& quicksort_steps() {
  return quicksort_kernels();
}

}  // namespace stridewise::kernels
