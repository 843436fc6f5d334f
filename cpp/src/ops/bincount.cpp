#include "ops/bincount.hpp"

#include <atomic>
#include <cstring>

#include "kernels/elementwise/cast.hpp"
#include "kernels/sorting/sort_keys.hpp"
#include "kernels/vectors/prefetch.hpp"
#include "loop/parallel.hpp"
#include "ops/scratch.hpp"
#include "stridewise/creation.hpp"

namespace stridewise {
namespace {

constexpr int64_t block_size = 1024;
constexpr int64_t scan_work = 8;
constexpr int64_t count_work = 32;
/// A thread gets a table of its own only if it counts at least this many numbers per bin.
constexpr int64_t min_numbers_per_bin = 4;
constexpr int64_t min_numbers_per_guessed_bin = 8;
constexpr int64_t max_guessed_bins = 1 << 16;
constexpr int64_t max_cached_bins = 1 << 17;
/// Each range of bins reads all numbers, so more would only wait for memory.
constexpr int64_t max_ranges = 4;

using BlockFunction = FunctionRef<void(const int64_t* numbers, int64_t first, int64_t count)>;

/// Visits `x[begin:end]` in blocks of int64.
void for_each_block(const Tensor& x, int64_t begin, int64_t end, BlockFunction visit) {
  alignas(64) int64_t numbers[block_size];
  const kernels::CastLoop cast = kernels::cast_loop(x.dtype(), DType::int64);
  for (; begin < end; begin += block_size) {
    const int64_t count = smaller(block_size, end - begin);
    const char* block = x.bytes() + begin * x.itemsize();
    if (x.itemsize() < 8) cast(reinterpret_cast<char*>(numbers), block, count);
    visit(x.itemsize() < 8 ? numbers : reinterpret_cast<const int64_t*>(block), begin, count);
  }
}

int64_t count_bins(const Tensor& x) {
  std::atomic<int64_t> largest = -1;
  parallel_for(x.size(), scan_work, [&](int64_t begin, int64_t end) {
    for_each_block(x, begin, end, [&](const int64_t* numbers, int64_t, int64_t count) {
      const auto bounds = kernels::key_kernels<int64_t>().bounds(numbers, count);
      if (bounds.low < 0 && x.dtype() != DType::uint64) {
        fail<ValueError>({"bincount cannot count the negative number ", bounds.low});
      }
      if (bounds.low < 0 || bounds.high == INT64_MAX) {
        const auto number = static_cast<std::uint64_t>(bounds.low < 0 ? bounds.low : bounds.high);
        fail<ValueError>({"bincount cannot make bins up to ", number});
      }
      int64_t known = largest;
      while (known < bounds.high && !largest.compare_exchange_weak(known, bounds.high)) {
      }
    });
  });
  return largest + 1;
}

/// Adds to the bin of a number. It has one, unless another thread changed it since `count_bins`.
void add_to_bin(int64_t* table, int64_t bins, const int64_t* number) {
  const int64_t bin = __atomic_load_n(number, __ATOMIC_RELAXED);
  if (static_cast<std::uint64_t>(bin) < static_cast<std::uint64_t>(bins)) ++table[bin];
}

void count_range(int64_t* table, int64_t bins, const Tensor& x, int64_t first, int64_t length) {
  serial_for(length, count_work, [&](int64_t begin, int64_t end) {
    const auto add = [=](const int64_t* numbers, int64_t, int64_t count) {
      int64_t* const counts = table;
      for (int64_t i = 0, limit = bins; i < count; ++i) {
        add_to_bin(counts, limit, numbers + i);
      }
    };
    for_each_block(x, first + begin, first + end, add);
  });
}

/// The weights of a block as doubles, in their own memory or in `buffer`.
const double* read_weights(const Tensor& weights, int64_t first, int64_t count, double* buffer) {
  const char* own = weights.bytes() + first * weights.itemsize();
  if (weights.dtype() == DType::float64) return reinterpret_cast<const double*>(own);
  kernels::cast_loop(weights.dtype(), DType::float64)(reinterpret_cast<char*>(buffer), own, count);
  return buffer;
}

/// Adds the numbers from `first` on that fall in the bins [low, high), with weights if `T` is
/// double.
template <class T>
void add_range_of_bins(T* table, int64_t low, int64_t high, const Tensor& x, const Tensor* weights,
                       int64_t first) {
  constexpr int64_t ahead = 24;
  const auto add = [&](const int64_t* numbers, int64_t start, int64_t count) {
    alignas(64) double converted[block_size];
    std::uint64_t places[block_size];
    std::uint16_t positions[block_size];
    T* const bins = table + low;
    const auto offset = static_cast<std::uint64_t>(low);
    const auto width = static_cast<std::uint64_t>(high - low);
    int64_t kept = 0;
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; ++i) {
      const std::uint64_t place = __atomic_load_n(numbers + i, __ATOMIC_RELAXED) - offset;
      places[kept] = place;
      if constexpr (std::is_same_v<T, double>) positions[kept] = static_cast<std::uint16_t>(i);
      kept += place < width;
    }
    const double* terms = weights ? read_weights(*weights, start, count, converted) : nullptr;
    for (int64_t i = 0; i < kept; ++i) {
      if (i + ahead < kept)
        kernels::prefetch<kernels::Prefetch::to_write>(bins + places[i + ahead], 0);
      if constexpr (std::is_same_v<T, double>) {
        bins[places[i]] += terms[positions[i]];
      } else {
        ++bins[places[i]];
      }
    }
  };
  serial_for(x.size() - first, count_work, [&](int64_t begin, int64_t end) {
    for_each_block(x, first + begin, first + end, add);
  });
}

/// For a table that no cache holds. Each thread picks the numbers of its own bins out of all, so
/// each bin still gets its terms in order.
template <class T>
void add_by_ranges(const Tensor& result, int64_t bins, const Tensor& x, const Tensor* weights,
                   int64_t first) {
  const int64_t work = total_work(x.size() - first, count_work);
  const int64_t ranges = smaller(threads_for(work), max_ranges);
  const int64_t width = count_steps(bins, ranges);
  parallel_for(ranges, work, [&](int64_t begin, int64_t end) {
    add_range_of_bins(reinterpret_cast<T*>(result.bytes()), begin * width,
                      smaller(end * width, bins), x, weights, first);
  });
}

void add_counts(const Tensor& result, int64_t bins, const Tensor& x) {
  if (bins > max_cached_bins) return add_by_ranges<int64_t>(result, bins, x, nullptr, 0);
  auto* const counts = reinterpret_cast<int64_t*>(result.bytes());
  const int64_t size = x.size();
  const int64_t chunks =
      smaller(threads_for(total_work(size, count_work)), size / min_numbers_per_bin / bins);
  if (chunks <= 1) return count_range(counts, bins, x, 0, size);
  const int64_t length = count_steps(size, chunks);
  const int64_t table_size = bins + 16;  // No two threads count in one cache line.
  const Scratch<int64_t> tables(chunks * table_size, true);
  parallel_for(chunks, length * count_work, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      count_range(tables.data() + i * table_size, bins, x, i * length,
                  smaller(length, size - i * length));
    }
  });
  parallel_for(bins, chunks * scan_work, [&](int64_t begin, int64_t end) {
    for (int64_t i = 0; i < chunks; ++i) {
      const int64_t* table = tables.data() + i * table_size;
      for (int64_t bin = begin; bin < end; ++bin) counts[bin] += table[bin];
    }
  });
}

/// Adds each weight to its bin, in order and on one thread, so that the sums are rounded as NumPy's
/// are. It starts at `first`, stops before a number that has no bin, and returns that position.
int64_t add_weights(const Tensor& sums, const Tensor& x, const Tensor& weights, int64_t first,
                    int64_t& largest) {
  int64_t stop = x.size();
  const auto add = [&](const int64_t* numbers, int64_t start, int64_t count) {
    if (start >= stop) return;
    alignas(64) double converted[block_size];
    const double* terms = read_weights(weights, start, count, converted);
    auto* const table = reinterpret_cast<double*>(sums.bytes());
    const auto limit = static_cast<std::uint64_t>(sums.size());
    int64_t high = largest;
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; ++i) {
      const int64_t bin = __atomic_load_n(numbers + i, __ATOMIC_RELAXED);
      if (static_cast<std::uint64_t>(bin) >= limit) [[unlikely]] {
        stop = start + i;
        break;
      }
      high = larger(high, bin);
      table[bin] += terms[i];
    }
    largest = high;
  };
  serial_for(x.size() - first, count_work, [&](int64_t begin, int64_t end) {
    if (first + begin < stop) for_each_block(x, first + begin, first + end, add);
  });
  return stop;
}

Tensor weighted_counts(const Tensor& x, const Tensor& weights, int64_t minlength) {
  // Most numbers fit such a table, which spares a pass over them to find the largest.
  const int64_t guess = smaller(x.size() / min_numbers_per_guessed_bin, max_guessed_bins);
  Tensor start = zeros({larger(minlength, guess)});
  int64_t largest = -1;
  const int64_t stop = add_weights(start, x, weights, 0, largest);
  const int64_t bins = larger(stop < x.size() ? count_bins(x) : largest + 1, minlength);
  if (stop == x.size() && bins == start.size()) return start;
  Tensor sums = zeros({bins});
  std::memcpy(sums.bytes(), start.bytes(), smaller(largest + 1, bins) * sizeof(double));
  if (bins > max_cached_bins) {
    add_by_ranges<double>(sums, bins, x, &weights, stop);
  } else {
    add_weights(sums, x, weights, stop, largest);
  }
  return sums;
}

}  // namespace

Tensor bincount(const Tensor& x, const std::optional<Tensor>& weights, int64_t minlength) {
  const DType dtype = Bincount::infer(x, weights, minlength).dtype;
  const Tensor numbers = ascontiguousarray(x);
  if (weights && x.size() > 0)
    return weighted_counts(numbers, ascontiguousarray(*weights), minlength);
  const int64_t bins = count_bins(numbers);
  Tensor result = zeros({larger(bins, minlength)}, dtype);
  if (bins > 0) add_counts(result, bins, numbers);
  return result;
}

}  // namespace stridewise
