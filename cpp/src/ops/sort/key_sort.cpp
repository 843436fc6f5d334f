#include "ops/sort/key_sort.hpp"

#include <algorithm>

#include "core/dimension.hpp"
#include "kernels/sorting/quicksort.hpp"
#include "loop/parallel.hpp"
#include "stridewise/small_vector.hpp"

namespace stridewise {
namespace {

using kernels::KeyRange;
using kernels::max_unsplit_keys;
using kernels::quicksort_steps;
using kernels::Trend;

/// A range this short is sorted by one thread, without a look at Ctrl-C.
constexpr int64_t max_task_keys = 1 << 14;
/// A thread's part of a partition is at least this long, or moving it afterwards eats the gain.
constexpr int64_t min_partition_share = 1 << 17;
constexpr int64_t tasks_per_thread = 8;

/// Two runs of keys that are on each other's side of a partition.
struct Exchange {
  int64_t high;
  int64_t low;
  int64_t length;
};

/// Each thread partitions a chunk; then the keys on the wrong side of the boundary trade places.
template <class Key>
int64_t partition_together(Key* keys, int64_t count, Key pivot, int chunks) {
  const auto start = [=](int64_t chunk) { return chunk < chunks ? count / chunks * chunk : count; };
  SmallVector<int64_t> low_counts(chunks, 0);
  parallel_for(chunks, count / chunks * key_pass_work, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      low_counts[i] =
          quicksort_steps<Key>().partition(keys + start(i), start(i + 1) - start(i), pivot);
    }
  });
  int64_t boundary = 0;
  for (const int64_t low_count : low_counts) boundary += low_count;

  SmallVector<Exchange> exchanges;
  int donor = chunks - 1;
  int64_t spare = low_counts[donor];
  for (int i = 0; start(i) < boundary; ++i) {
    const int64_t end = smaller(start(i + 1), boundary);
    for (int64_t high = start(i) + low_counts[i]; high < end;) {
      while (spare == 0) spare = low_counts[--donor];
      const int64_t length = smaller(smaller(spare, end - high), max_task_keys);
      spare -= length;
      exchanges.push_back({high, start(donor) + spare, length});
      high += length;
    }
  }
  parallel_for(exchanges.size(), max_task_keys * key_pass_work, [&](int64_t begin, int64_t end) {
    constexpr int64_t block = 1024;
    Key held[block];
    for (int64_t i = begin; i < end; ++i) {
      const auto [high, low, length] = exchanges[i];
      for (int64_t done = 0; done < length; done += block) {
        const int64_t step = smaller(block, length - done);
        std::copy_n(keys + high + done, step, held);
        std::copy_n(keys + low + done, step, keys + high + done);
        std::copy_n(held, step, keys + low + done);
      }
    }
  });
  return boundary;
}

/// Leaves the lower part in `range` and returns the upper. Both are empty if the keys are all
/// equal, the bits `ignored` aside.
template <class Key>
KeyRange<Key> split(KeyRange<Key>& range, int threads = 1, Key ignored = 0) {
  const auto is_settled = [&] { return (range.low | ignored) == (range.high | ignored); };
  Key pivot = is_settled() ? 0 : quicksort_steps<Key>().choose_pivot(range) | ignored;
  if (is_settled()) return range = {range.keys, 0};
  if (pivot >= range.high) pivot -= ignored + 1;
  const auto chunks = static_cast<int>(smaller(threads, range.count / min_partition_share));
  const int64_t low_count = chunks > 1
                                ? partition_together(range.keys, range.count, pivot, chunks)
                                : quicksort_steps<Key>().partition(range.keys, range.count, pivot);
  poll_interrupt();
  return range.split(low_count, pivot);
}

template <class Key>
void sort_alone(KeyRange<Key> range) {
  while (range.count > max_task_keys) sort_alone(split(range));
  quicksort_steps<Key>().sort(range);
}

template <class Key>
using Tasks = SmallVector<KeyRange<Key>>;

/// Splits with all threads until no range is much more than one thread's share.
template <class Key>
void share_out(KeyRange<Key> range, int64_t share, int threads, Tasks<Key>& tasks) {
  while (range.count > share + share / 4) share_out(split(range, threads), share, threads, tasks);
  if (range.count > 0) tasks.push_back(range);
}

/// Splits all long tasks at once. Returns false if there are none.
template <class Key>
bool split_tasks(Tasks<Key>& tasks, int64_t max_count) {
  SmallVector<int> long_tasks;
  const int before = tasks.size();
  for (int i = 0; i < before; ++i) {
    if (tasks[i].count > max_count) long_tasks.push_back(i);
  }
  tasks.resize(before + long_tasks.size());
  parallel_for(long_tasks.size(), max_count * key_pass_work, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) tasks[before + i] = split(tasks[long_tasks[i]]);
  });
  return !long_tasks.empty();
}

template <class Key>
void select_in(KeyRange<Key> range, const Key* first, Ranks ranks, Key ignored) {
  if (ranks.empty()) return;
  if (range.count <= max_unsplit_keys) return quicksort_steps<Key>().sort(range);
  const KeyRange<Key> upper = split(range, 1, ignored);
  const auto below = std::lower_bound(ranks.begin(), ranks.end(), upper.keys - first);
  select_in(range, first, {ranks.begin(), below}, ignored);
  select_in(upper, first, {below, ranks.end()}, ignored);
}

}  // namespace

template <class Key>
void sort_keys(Key* keys, int64_t count) {
  if (count <= max_unsplit_keys)
    return quicksort_steps<Key>().sort_short(keys, static_cast<int>(count));
  if (const Trend trend = quicksort_steps<Key>().trend(keys, count); trend != Trend::none) {
    if (trend == Trend::falling || trend == Trend::never_rising) std::reverse(keys, keys + count);
    return;
  }
  const int threads = count <= max_task_keys ? 1 : threads_for(total_work(count, sort_work));
  if (threads == 1) return sort_alone<Key>({keys, count});

  Tasks<Key> tasks;
  share_out<Key>({keys, count}, larger(count / threads, max_task_keys / 2), threads, tasks);
  if (tasks.empty()) return;
  while (split_tasks(tasks, larger(count / (threads * tasks_per_thread), max_task_keys))) {
  }
  parallel_for(tasks.size(), count / tasks.size() * sort_work, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) sort_alone(tasks[i]);
  });
}

// On one thread, because the arrangement, unlike a sorted one, would show how many there were.
template <class Key>
void select_keys(Key* keys, int64_t count, Ranks ranks, Key ignored) {
  select_in<Key>({keys, count}, keys, ranks, ignored);
}

template void sort_keys(std::int32_t*, int64_t);
template void sort_keys(int64_t*, int64_t);
template void select_keys(std::int32_t*, int64_t, Ranks, std::int32_t);
template void select_keys(int64_t*, int64_t, Ranks, int64_t);

}  // namespace stridewise
