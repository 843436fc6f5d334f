#include "ops/sort/key_order.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/dimension.hpp"
#include "kernels/sorting/quicksort.hpp"
#include "kernels/sorting/sort_keys.hpp"
#include "loop/parallel.hpp"
#include "ops/scratch.hpp"
#include "ops/sort/counting_sort.hpp"
#include "ops/sort/key_tree.hpp"
#include "stridewise/small_vector.hpp"

namespace stridewise {
namespace {

using kernels::key_kernels;
using kernels::KeyBounds;
using kernels::Trend;
using std::uint64_t;

/// Up to this length, comparing all pairs is faster than packing.
constexpr int64_t max_paired_keys = 8;
/// A counting sort pays from this length on, while its table stays in the second-level cache.
constexpr int64_t min_counted_keys = 64;
constexpr uint64_t max_counted_values = 1 << 16;
/// A vector sort beats counting up to this length, unless each value has this many keys.
constexpr int64_t max_narrow_words = 1 << 15;
constexpr uint64_t min_keys_per_value = 8;
/// Rows from `min_sampled_keys` on are searched for few distinct values, in a sample of this size.
constexpr int64_t sample_size = 256;
constexpr int64_t min_sampled_keys = 8192;
/// Threads take keys in blocks of this many.
constexpr int64_t block_keys = 1 << 14;

template <class Key>
KeyBounds<Key> bounds_of(const Key* keys, int64_t count) {
  if (count <= block_keys) return key_kernels<Key>().bounds(keys, count);
  const int64_t blocks = count_steps(count, block_keys);
  const Scratch<KeyBounds<Key>> parts(blocks);
  parallel_for(blocks, block_keys * key_pass_work, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      const int64_t first = i * block_keys;
      parts.data()[i] = key_kernels<Key>().bounds(keys + first, smaller(block_keys, count - first));
    }
  });
  KeyBounds<Key> all = parts.data()[0];
  for (const KeyBounds<Key>& part : std::span(parts.data(), blocks)) {
    all = {std::min(all.low, part.low), std::max(all.high, part.high),
           all.varying_bits | part.varying_bits | (part.low ^ all.low)};
  }
  return all;
}

/// How one row's keys go into words.
struct Packing {
  kernels::WordFormat format;
  uint64_t max_prefix;  ///< The largest `(key - low) >> shift`.
  bool is_exact;        ///< Whether equal prefixes mean equal keys.

  int64_t position_mask() const { return (int64_t{1} << format.position_bits) - 1; }
  /// The bits of a word that say nothing about its final place.
  int64_t unsettled_bits() const { return is_exact ? 0 : position_mask(); }
};

/// Moves on to the row's second keys if the first are all equal.
template <class Key>
Packing plan_packing(KeyRow<Key>& row) {
  const KeyBounds<Key> bounds = bounds_of(row.first, row.count);
  if (bounds.low == bounds.high && row.second) {
    row = {row.second, nullptr, row.count};
    return plan_packing(row);
  }
  const uint64_t span = static_cast<uint64_t>(bounds.high) - static_cast<uint64_t>(bounds.low);
  const auto position_bits = static_cast<int>(std::bit_width(static_cast<uint64_t>(row.count - 1)));
  const int constant_bits = span ? __builtin_ctzll(bounds.varying_bits) : 0;
  const int excess_bits = static_cast<int>(std::bit_width(span)) + position_bits - 63;
  const int shift = std::max(constant_bits, excess_bits);
  return {{bounds.low, shift, position_bits}, span >> shift, shift == constant_bits && !row.second};
}

template <class Key>
void pack(int64_t* words, KeyRow<Key> row, const Packing& packing) {
  parallel_for(row.count, key_pass_work, [&](int64_t begin, int64_t end) {
    key_kernels<Key>().pack(words, row.first, begin, end, packing.format);
  });
}

void keep_positions(int64_t* words, int64_t count, int64_t mask) {
  parallel_for(count, key_pass_work, [=](int64_t begin, int64_t end) {
    key_kernels<int64_t>().unpack(words + begin, words + begin, end - begin, mask);
  });
}

template <class Key>
void order_by_pairs(int64_t* positions, KeyRow<Key> row) {
  const Key* first = row.first;
  const Key* second = row.second;
  int64_t ranks[max_paired_keys] = {};
  for (int64_t i = 0; i < row.count; ++i) {
    int64_t rank = ranks[i];
    for (int64_t j = i + 1; j < row.count; ++j) {
      bool is_before = first[j] < first[i];
      if (second) is_before |= (first[j] == first[i]) & (second[j] < second[i]);
      rank += is_before;
      ranks[j] += !is_before;
    }
    positions[rank] = i;
  }
}

/// Narrow words sort more than twice as fast as wide ones.
template <class Key>
void order_by_narrow_words(int64_t* positions, KeyRow<Key> row, const Packing& packing) {
  constexpr int64_t max_stack_words = 1024;
  alignas(64) std::int32_t on_stack[max_stack_words];
  const Scratch<std::int32_t> on_heap(row.count > max_stack_words ? row.count : 0);
  std::int32_t* words = row.count > max_stack_words ? on_heap.data() : on_stack;
  key_kernels<Key>().pack_narrow(words, row.first, 0, row.count, packing.format);
  sort_keys(words, row.count);
  key_kernels<std::int32_t>().unpack(positions, words, row.count,
                                     static_cast<std::int32_t>(packing.position_mask()));
}

/// Sorts keys that take few bits, or returns false.
template <class Key>
bool order_small_keys(int64_t* positions, KeyRow<Key> row, const Packing& packing) {
  if (!packing.is_exact) return false;
  const bool fits_narrow_words = row.count <= max_narrow_words &&
                                 packing.max_prefix >> (31 - packing.format.position_bits) == 0;
  const bool counting_pays =
      row.count >= min_counted_keys &&
      packing.max_prefix < std::min<uint64_t>(max_counted_values, 4 * row.count);
  // Without vectors, no comparison sort keeps up with counting.
  const bool comparing_pays = kernels::quicksort_steps<Key>().lanes > 1 &&
                              packing.max_prefix >= row.count / min_keys_per_value;
  if (fits_narrow_words && (comparing_pays || !counting_pays)) {
    order_by_narrow_words(positions, row, packing);
  } else if (counting_pays) {
    order_by_counting(positions, row.first, row.count, packing.format,
                      static_cast<int64_t>(packing.max_prefix) + 1);
  }
  return fits_narrow_words || counting_pays;
}

/// Only whole rows are sampled: a part of one could mislead the sample again and again.
template <class Key>
void order_row(int64_t* positions, KeyRow<Key> row, int64_t wanted, bool may_sample);

/// Sorts some of a row's positions by their whole keys.
template <class Key>
void break_ties(int64_t* positions, int64_t count, KeyRow<Key> row) {
  const Scratch<Key> keys(row.second ? 2 * count : count);
  Key* first = keys.data();
  Key* second = row.second ? first + count : nullptr;
  bool is_sorted = !second;
  serial_for(count, sort_work, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      first[i] = row.first[positions[i]];
      if (second) second[i] = row.second[positions[i]];
      is_sorted &= i == 0 || first[i - 1] <= first[i];
    }
  });
  if (is_sorted) return;
  const Scratch<int64_t> order(count);
  order_row<Key>(order.data(), {first, second, count}, count, false);
  for (int64_t& position : std::span(order.data(), count)) position = positions[position];
  std::copy_n(order.data(), count, positions);
}

/// Turns sorted words into sorted positions. No run of equal prefixes crosses either end.
template <class Key>
void resolve_runs(int64_t* words, int64_t count, KeyRow<Key> row, int64_t mask) {
  for (int64_t begin = 0, end = 0; begin < count; begin = end) {
    const int64_t prefix = words[begin] | mask;
    for (; end < count && words[end] <= prefix; ++end) words[end] &= mask;
    if (end - begin > 1) break_ties(words + begin, end - begin, row);
  }
}

template <class Key>
void resolve_all_runs(int64_t* words, int64_t count, KeyRow<Key> row, int64_t mask) {
  if (count <= block_keys) return resolve_runs(words, count, row, mask);
  SmallVector<int64_t> cuts{0};
  while (cuts.back() < count) {
    const int64_t* last = words + smaller(cuts.back() + block_keys, count) - 1;
    cuts.push_back(std::upper_bound<const int64_t*>(last, words + count, *last | mask) - words);
  }
  parallel_for(cuts.size() - 1, block_keys * sort_work, [&](int64_t begin, int64_t end) {
    resolve_runs(words + cuts[begin], cuts[end] - cuts[begin], row, mask);
  });
}

/// Sorts keys that already have an order, or returns false.
template <class Key>
bool order_by_trend(int64_t* positions, KeyRow<Key> row) {
  const Trend trend = kernels::quicksort_steps<Key>().trend(row.first, row.count);
  const bool has_ties = trend == Trend::never_falling || trend == Trend::never_rising;
  if (trend == Trend::none || (has_ties && row.second)) return false;
  const bool falls = trend == Trend::falling || trend == Trend::never_rising;
  write_range(positions, row.count, falls);
  // Equal keys must keep their order.
  for (int64_t end = row.count; trend == Trend::never_rising && end > 0;) {
    int64_t begin = end - 1;
    while (begin > 0 && row.first[begin - 1] == row.first[begin]) --begin;
    if (end - begin > 1)
      std::iota(positions + row.count - end, positions + row.count - begin, begin);
    end = begin;
  }
  return true;
}

/// Sorts keys of which a sample shows few distinct ones, or returns false. Each sampled value and
/// each gap between two gets a small code, and the codes are sorted by counting.
template <class Key>
bool order_by_dictionary(int64_t* positions, KeyRow<Key> row) {
  Key sample[sample_size];
  for (int64_t i = 0; i < sample_size; ++i) sample[i] = row.first[row.count / sample_size * i];
  sort_keys(sample, sample_size);
  const int64_t size = std::unique(sample, sample + sample_size) - sample;
  if (size > sample_size / 4) return false;

  const KeyTree<Key> dictionary(size, [&](Key* keys) { std::copy_n(sample, size, keys); });
  const Scratch<std::int32_t> scratch(row.count);
  std::int32_t* codes = scratch.data();
  parallel_for(row.count, sort_work, [&](int64_t begin, int64_t end) {
    int64_t ranks[sample_size];
    for (; begin < end; begin += sample_size) {
      const int64_t count = smaller(sample_size, end - begin);
      const Key* keys = row.first + begin;
      dictionary.rank(ranks, keys, count, false);
      for (int64_t i = 0; i < count; ++i) {
        codes[begin + i] = static_cast<int>(2 * ranks[i] + (dictionary[ranks[i]] == keys[i]));
      }
    }
  });
  order_by_counting(positions, codes, row.count, {}, 2 * size + 2);
  const auto start_of = [&](int64_t code) {
    return std::partition_point(positions, positions + row.count,
                                [&](int64_t position) { return codes[position] < code; });
  };
  for (int64_t gap = 0; gap <= 2 * size; gap += 2) {
    int64_t* first = start_of(gap);
    break_ties(first, start_of(gap + 1) - first, row);
  }
  return true;
}

/// The words around `rank` that differ from its own only in the bits `mask`.
std::span<int64_t> run_around(int64_t* words, int64_t count, int64_t rank, int64_t mask) {
  const int64_t prefix = words[rank] | mask;
  int64_t begin = rank;
  int64_t end = rank + 1;
  while (begin > 0 && (words[begin - 1] | mask) == prefix) --begin;
  while (end < count && (words[end] | mask) == prefix) ++end;
  return {words + begin, words + end};
}

template <class Key>
void order_row(int64_t* positions, KeyRow<Key> row, int64_t wanted, bool may_sample) {
  if (row.count <= max_paired_keys) return order_by_pairs(positions, row);
  if (row.count >= min_counted_keys && order_by_trend(positions, row)) return;
  const Packing packing = plan_packing(row);
  if (order_small_keys(positions, row, packing)) return;
  const bool is_sampled = may_sample && row.count >= min_sampled_keys && !row.second;
  if (is_sampled && order_by_dictionary(positions, row)) return;
  pack(positions, row, packing);
  int64_t count = row.count;
  if (wanted <= count / 2) {
    const int64_t last = wanted - 1;
    select_keys(positions, count, {&last, 1}, packing.unsettled_bits());
    count = &run_around(positions, count, last, packing.unsettled_bits()).back() + 1 - positions;
  }
  sort_keys(positions, count);
  if (packing.is_exact) return keep_positions(positions, count, packing.position_mask());
  resolve_all_runs(positions, count, row, packing.position_mask());
}

}  // namespace

void write_range(int64_t* positions, int64_t count, bool falls) {
  parallel_for(count, key_pass_work, [=](int64_t begin, int64_t end) {
    const int64_t step = falls ? -1 : 1;
    int64_t position = falls ? count - 1 - begin : begin;
    for (int64_t i = begin; i < end; ++i, position += step) positions[i] = position;
  });
}

template <class Key>
void order_keys(int64_t* positions, KeyRow<Key> row, int64_t wanted) {
  order_row(positions, row, wanted, true);
}

template <class Key>
void partition_keys(int64_t* positions, KeyRow<Key> row, Ranks ranks) {
  if (row.count <= max_paired_keys) return order_by_pairs(positions, row);
  const Packing packing = plan_packing(row);
  const int64_t mask = packing.position_mask();
  pack(positions, row, packing);
  select_keys(positions, row.count, ranks, mask);
  SmallVector<std::span<int64_t>> ties;
  const int64_t* covered = positions;
  for (const int64_t rank : packing.is_exact ? Ranks() : ranks) {
    if (positions + rank < covered) continue;
    const std::span<int64_t> run = run_around(positions, row.count, rank, mask);
    covered = run.data() + run.size();
    if (run.size() > 1) ties.push_back(run);
  }
  keep_positions(positions, row.count, mask);
  for (const std::span<int64_t> run : ties) break_ties(run.data(), std::ssize(run), row);
}

template void order_keys(int64_t*, KeyRow<std::int32_t>, int64_t);
template void order_keys(int64_t*, KeyRow<int64_t>, int64_t);
template void partition_keys(int64_t*, KeyRow<std::int32_t>, Ranks);
template void partition_keys(int64_t*, KeyRow<int64_t>, Ranks);

}  // namespace stridewise
