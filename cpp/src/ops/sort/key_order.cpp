#include "ops/sort/key_order.hpp"

#include <algorithm>
#include <bit>

#include "core/dimension.hpp"
#include "kernels/quicksort.hpp"
#include "kernels/sort_keys.hpp"
#include "loop/parallel.hpp"
#include "ops/sort/key_tree.hpp"
#include "ops/sort/scratch.hpp"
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
constexpr int64_t sample_size = 256;
constexpr int64_t min_sampled_keys = 8192;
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
    for (int64_t i = begin; i < end; ++i) words[i] &= mask;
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

/// A counting sort. Each thread counts, and then places, a chunk of its own.
template <class Key>
void order_by_counting(int64_t* positions, KeyRow<Key> row, const Packing& packing) {
  const auto values = static_cast<int64_t>(packing.max_prefix) + 1;
  const int64_t chunk_work = 4 * key_pass_work;
  const int64_t chunks =
      smaller(threads_for(total_work(row.count, chunk_work)), count_steps(row.count, 4 * values));
  const int64_t length = count_steps(row.count, chunks);
  const int64_t table_size = values + 16;  // No two threads count in one cache line.
  const Scratch<int64_t> tables(chunks * table_size, true);
  const auto for_each_key = [&](auto visit) {
    parallel_for(chunks, length * chunk_work, [&](int64_t begin, int64_t end) {
      for (int64_t chunk = begin; chunk < end; ++chunk) {
        const int64_t first = chunk * length;
        serial_for(smaller(length, row.count - first), chunk_work, [&](int64_t from, int64_t to) {
          int64_t* table = tables.data() + chunk * table_size;
          const Key* keys = row.first;
          const auto low = static_cast<uint64_t>(packing.format.low);
          const int shift = packing.format.shift;
          for (int64_t i = first + from, stop = first + to; i < stop; ++i) {
            visit(table[(static_cast<uint64_t>(keys[i]) - low) >> shift], i);
          }
        });
      }
    });
  };
  for_each_key([](int64_t& count, int64_t) { ++count; });
  int64_t placed = 0;
  for (int64_t value = 0; value < values; ++value) {
    for (int64_t chunk = 0; chunk < chunks; ++chunk) {
      placed += std::exchange(tables.data()[chunk * table_size + value], placed);
    }
  }
  for_each_key([=](int64_t& next, int64_t i) { positions[next++] = i; });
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
  const bool falls = trend == Trend::falling;
  if (!falls && (trend != Trend::never_falling || row.second)) return false;
  parallel_for(row.count, key_pass_work, [=](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) positions[i] = falls ? row.count - 1 - i : i;
  });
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
  const Packing plain{{}, static_cast<uint64_t>(2 * size + 1), true};
  order_by_counting<std::int32_t>(positions, {codes, nullptr, row.count}, plain);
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
  if (packing.is_exact && row.count >= min_counted_keys &&
      packing.max_prefix < std::min<uint64_t>(max_counted_values, 4 * row.count)) {
    return order_by_counting(positions, row, packing);
  }
  if (may_sample && row.count >= min_sampled_keys && !row.second &&
      order_by_dictionary(positions, row))
    return;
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
