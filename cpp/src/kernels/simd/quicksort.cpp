#include "kernels/sorting/quicksort.hpp"

#include "kernels/sorting/sort_keys.hpp"
#include "kernels/sorting/sorting_network.hpp"
#include "kernels/vectors/prefetch.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {
namespace {

using std::int64_t;
using std::uint64_t;

/// From this length on, a better pivot saves more than its sample costs.
constexpr int64_t min_sampled_keys = 8192;
/// Hardware prefetchers fall behind two streams that take turns, once they leave the core's cache.
constexpr int64_t min_prefetched_keys = 1 << 15;
constexpr int64_t prefetch_bytes = 2048;

/// Partitions in place. Some vectors from both ends are put aside first; from then on, reading at
/// the end with less room leaves enough at both to store whole vectors.
template <class Key>
int64_t partition(Key* keys, int64_t count, Key pivot) {
  using Row = KeyVector<Key>;
  constexpr int64_t width = key_lanes<Key>;
  constexpr int batch = 8;
  Key* left = keys;
  int64_t unplaced = count;
  const Key* unread = left + batch * width;
  const Key* unread_end = keys + count - batch * width;

  const auto place = [&](Row row, int skipped = 0) __attribute__((always_inline)) {
    left += store_split(left, left + unplaced, row, pivot, skipped);
    unplaced -= width - skipped;
  };
  const auto take = [&](int64_t length) __attribute__((always_inline)) {
    const int64_t at_left = unread - left <= batch * width ? length : 0;
    unread += at_left;
    unread_end -= length - at_left;
    return at_left ? unread - length : unread_end;
  };

  Row aside[2 * batch];
  std::memcpy(aside, left, sizeof(Row) * batch);
  std::memcpy(aside + batch, unread_end, sizeof(Row) * batch);
  if constexpr (width > 1) {
    unread += count % width;
    place(load<Row>(unread - width), static_cast<int>(width - count % width));
  }
  for (int64_t i = count / width % batch; i > 0; --i) place(load<Row>(take(width)));
  while (unread != unread_end) {
    const Key* from = take(batch * width);
    if (width > 1 && count >= min_prefetched_keys) {
      prefetch(from, from < unread ? prefetch_bytes : -prefetch_bytes, sizeof(Row) * batch);
    }
    Row rows[batch];
#pragma GCC unroll 8
    for (int i = 0; i < batch; ++i) rows[i] = load<Row>(from + i * width);
#pragma GCC unroll 8
    for (const Row row : rows) place(row);
  }
  for (const Row row : aside) place(row);
  return left - keys;
}

template <class Key>
struct Estimate {
  Key median;
  bool is_greatest;  ///< Whether no sampled key is above the median, though some are below.
  bool looks_constant;
};

template <class Key>
Estimate<Key> estimate(const Key* keys, int64_t count) {
  using Network = SortingNetwork<Key>;
  using Row = KeyVector<Key>;
  if (count < min_sampled_keys) {
    const auto a = load<Row>(keys + count / 8);
    const auto b = load<Row>(keys + count / 2);
    const auto c = load<Row>(keys + count - count / 8 - Network::width);
    const Row medians = Network::sorted_lanes(greater(lesser(a, b), lesser(greater(a, b), c)));
    const auto lane = [&](int i) { return load<Key>(reinterpret_cast<const Key*>(&medians) + i); };
    const Key median = lane(Network::width / 2);
    return {median, lane(0) < median && lane(Network::width - 1) == median,
            (keys[0] == median) && (keys[count / 2] == median) && (keys[count - 1] == median)};
  }
  // Uneven steps, so that periodic data does not give a sample of one phase.
  Key sample[Network::capacity];
  const int64_t step = count / Network::capacity;
  const uint64_t spread = lesser<int64_t>(step, INT32_MAX);
  for (uint64_t i = 0; i < Network::capacity; ++i) {
    const uint64_t fraction = (i * i * 0x9e3779b9) & 0xffffffff;
    sample[i] = keys[i * step + (fraction * spread >> 32)];
  }
  Network::sort(sample, Network::capacity);
  const Key median = sample[Network::capacity / 2];
  const Key last = sample[Network::capacity - 1];
  return {median, sample[0] < median && last == median, sample[0] == last};
}

template <class Key>
Key choose_pivot(KeyRange<Key>& range) {
  const auto [median, is_greatest, looks_constant] = estimate(range.keys, range.count);
  if (range.must_bisect || looks_constant) {
    const KeyKernels<Key>& key_kernels = sort_key_kernels();
    const KeyBounds<Key> bounds = key_kernels.bounds(range.keys, range.count);
    range.low = bounds.low;
    range.high = bounds.high;
  }
  if (range.must_bisect) return (range.low & range.high) + ((range.low ^ range.high) >> 1);
  // Keys equal to the pivot go left, so the greatest key would split nothing off.
  return (is_greatest || median == range.high) && median != range.low ? median - 1 : median;
}

template <class Key>
void sort(KeyRange<Key> range) {
  while (range.count > SortingNetwork<Key>::capacity) {
    if (range.low == range.high) return;
    const Key pivot = choose_pivot(range);
    if (range.low == range.high) return;
    const KeyRange<Key> right = range.split(partition(range.keys, range.count, pivot), pivot);
    const bool is_right_shorter = right.count < range.count;
    sort(is_right_shorter ? right : range);
    if (!is_right_shorter) range = right;
  }
  SortingNetwork<Key>::sort(range.keys, static_cast<int>(range.count));
}

template <class Key>
void sort_short(Key* keys, int count) {
  if (count > SortingNetwork<Key>::capacity) return sort<Key>({keys, count});
  SortingNetwork<Key>::sort(keys, count);
}

template <class Key>
Trend trend(const Key* keys, int64_t count) {
  const int falls = keys[count - 1] < keys[0];
  const Key* lower = keys + falls;
  const Key* higher = keys + 1 - falls;
  Key ties = 0;
  for (int64_t begin = 0, end; begin < count - 1; begin = end) {
    end = lesser(begin + (begin == 0 ? 16 : 512), count - 1);
    Key inversions = 0;
    for (int64_t i = begin; i < end; ++i) {
      inversions |= higher[i] < lower[i] ? -1 : 0;
      ties |= higher[i] == lower[i] ? -1 : 0;
    }
    if (inversions) return Trend::none;
  }
  if (ties) return falls ? Trend::never_rising : Trend::never_falling;
  return falls ? Trend::falling : Trend::rising;
}

template <class Key>
constexpr QuicksortSteps<Key> steps_for{key_lanes<Key>, sort<Key>,         sort_short<Key>,
                                        trend<Key>,     choose_pivot<Key>, partition<Key>};

}  // namespace

const QuicksortKernels& quicksort_kernels() {
  static constexpr QuicksortKernels table{steps_for<std::int32_t>, steps_for<int64_t>};
  return table;
}

}  // namespace stridewise::kernels::STRIDEWISE_TARGET
