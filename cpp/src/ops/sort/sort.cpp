// Sorting and selection along an axis: brings the axis to dense rows, and the rows to keys.
#include <algorithm>
#include <atomic>

#include "core/tensor.hpp"
#include "kernels/moving/offsets.hpp"
#include "kernels/sorting/quicksort.hpp"
#include "kernels/sorting/sort_keys.hpp"
#include "loop/parallel.hpp"
#include "ops/fill_rows.hpp"
#include "ops/scratch.hpp"
#include "ops/sort/counting_sort.hpp"
#include "ops/sort/key_order.hpp"
#include "ops/sort/primitives.hpp"
#include "stridewise/creation.hpp"
#include "stridewise/runtime.hpp"
#include "stridewise/sorting.hpp"
#include "stridewise/views.hpp"

namespace stridewise {
namespace {

using kernels::Encoding;
using kernels::key_kernels;
using kernels::Trend;

/// Short rows become keys this many elements at a time, which stay in the first-level cache.
constexpr int64_t batch_elements = 2048;
/// Threads share each row if the rows are this long, and too few to go round evenly.
constexpr int64_t min_shared_row = 1 << 17;
/// From this length on, counting bytes beats comparing them.
constexpr int64_t min_counted_bytes = 2048;
/// From this length on, a row's keys would leave the cache, so a look for order comes first.
constexpr int64_t min_inspected_row = 1 << 14;
static_assert(min_inspected_row >= batch_elements, "such a row is a batch of its own");

/// What is done to each row.
struct Request {
  int axis;
  bool descending = false;
  std::optional<Ranks> ranks = {};  ///< Partition around these instead of sorting.
};

/// Dense rows of a non-empty array.
struct Rows {
  Rows(const Tensor& a, int axis)
      : elements(ascontiguousarray(swapaxes(a, axis, -1))),
        length(a.shape()[axis]),
        count(quotient(a.size(), length)),
        batch(smaller(count_steps(batch_elements, length), count)) {}

  const char* at(int64_t row) const {
    return elements.bytes() + row * length * elements.itemsize();
  }

  void share_out(RangeFunction body) const {
    const bool are_shared = length >= min_shared_row && count < 4 * int64_t{get_num_threads()};
    (are_shared ? serial_for : parallel_for)(count, total_work(length + 8, sort_work), body);
  }

  Tensor elements;
  int64_t length;
  int64_t count;
  int64_t batch;  ///< The number of rows that are turned into keys together.
};

template <class Key>
Encoding encode(Key* keys, Key* second, const char* elements, int64_t count, DType dtype,
                bool descending) {
  std::atomic<bool> is_changed = false;
  std::atomic<bool> is_lossy = false;
  parallel_for(count, key_pass_work, [&](int64_t begin, int64_t end) {
    const Encoding own = key_kernels<Key>().encode(keys + begin, second ? second + begin : nullptr,
                                                   elements + begin * itemsize(dtype), end - begin,
                                                   dtype, descending);
    if (own == Encoding::reversible) is_changed.store(true, std::memory_order_relaxed);
    if (own == Encoding::lossy) is_lossy.store(true, std::memory_order_relaxed);
  });
  return is_lossy ? Encoding::lossy : is_changed ? Encoding::reversible : Encoding::verbatim;
}

/// Whether a long row is in order already. It makes a batch of keys at a time, and keeps none.
template <class Key>
bool is_in_order(const Rows& rows, int64_t row, bool descending) {
  if (rows.length < min_inspected_row) return false;
  const DType dtype = rows.elements.dtype();
  const auto is_ordered_from = [&](int64_t first, int64_t count) {
    alignas(64) Key keys[batch_elements + 1];
    alignas(64) Key second[batch_elements + 1];
    count = smaller(count + 1, rows.length - first);
    key_kernels<Key>().encode(keys, second, rows.at(row) + first * itemsize(dtype), count, dtype,
                              descending);
    const Trend trend = kernels::quicksort_steps<Key>().trend(keys, count);
    return trend == Trend::rising || (trend == Trend::never_falling && !is_complex(dtype));
  };
  // Rows that grew at their end are common, and no thread need be woken for random ones.
  constexpr int64_t glance = 64;
  std::atomic<bool> is_ordered = is_ordered_from(rows.length - glance, glance);
  parallel_for(is_ordered ? rows.length : 0, key_pass_work, [&](int64_t begin, int64_t end) {
    for (; begin < end && is_ordered; begin += batch_elements) {
      if (!is_ordered_from(begin, smaller(batch_elements, end - begin))) is_ordered = false;
    }
  });
  return is_ordered;
}

/// Writes the sorted or partitioned elements of real rows [begin, end).
template <class Key>
void arrange_rows(char* result, const Rows& rows, int64_t begin, int64_t end,
                  const Request& request) {
  const DType dtype = rows.elements.dtype();
  const int size = itemsize(dtype);
  const bool are_keys_in_place = size == sizeof(Key);
  const Scratch<Key> scratch(are_keys_in_place ? 0 : rows.batch * rows.length);
  for (int64_t row = begin; row < end; row += rows.batch) {
    const int64_t count = smaller(rows.batch, end - row) * rows.length;
    char* to = result + row * rows.length * size;
    Key* keys = are_keys_in_place ? reinterpret_cast<Key*>(to) : scratch.data();
    const Encoding encoding =
        encode<Key>(keys, nullptr, rows.at(row), count, dtype, request.descending);
    for (Key* first = keys; first < keys + count; first += rows.length) {
      request.ranks ? select_keys(first, rows.length, *request.ranks)
                    : sort_keys(first, rows.length);
    }
    if (are_keys_in_place && encoding == Encoding::verbatim) continue;
    parallel_for(count, key_pass_work, [&](int64_t from, int64_t until) {
      key_kernels<Key>().decode(to + from * size, keys + from, until - from, dtype,
                                request.descending);
    });
    if (encoding == Encoding::lossy) {
      kernels::sort_key_kernels().restore_zeros_and_nans(to, rows.at(row), count, dtype);
    }
  }
}

/// Bools and partitions take few passes over keys, but those of a long row take much memory.
bool are_counted(const Rows& rows, const Request& request) {
  const bool takes_few_passes = rows.elements.dtype() == DType::bool_ || request.ranks;
  return rows.elements.itemsize() == 1 &&
         rows.length >= (takes_few_passes ? min_shared_row : min_counted_bytes);
}

/// Sorted rows are also partitioned around any rank.
void sort_byte_rows(char* result, const Rows& rows, int64_t begin, int64_t end,
                    const Request& request) {
  const DType dtype = rows.elements.dtype();
  for (int64_t row = begin; row < end; ++row) {
    char* const to = result + row * rows.length;
    if (dtype != DType::bool_ && is_in_order<std::int32_t>(rows, row, request.descending)) {
      parallel_for(rows.length, 2, [&](int64_t from, int64_t until) {
        std::copy(rows.at(row) + from, rows.at(row) + until, to + from);
      });
    } else {
      sort_bytes(to, rows.at(row), rows.length, dtype, request.descending);
    }
  }
}

/// Writes the first `wanted` positions of each of the rows [begin, end).
template <class Key>
void order_rows(int64_t* result, int64_t wanted, const Rows& rows, int64_t begin, int64_t end,
                const Request& request) {
  const DType dtype = rows.elements.dtype();
  const int64_t length = rows.length;
  const Scratch<Key> keys(rows.batch * length * (is_complex(dtype) ? 2 : 1));
  const Scratch<int64_t> whole_row(wanted < length ? length : 0);
  Key* second = is_complex(dtype) ? keys.data() + rows.batch * length : nullptr;
  for (int64_t row = begin; row < end; row += rows.batch) {
    if (is_in_order<Key>(rows, row, request.descending)) {
      write_range(result + row * wanted, wanted);
      continue;
    }
    const int64_t count = smaller(rows.batch, end - row);
    encode(keys.data(), second, rows.at(row), count * length, dtype, request.descending);
    for (int64_t i = 0; i < count; ++i) {
      const KeyRow<Key> one{keys.data() + i * length, second ? second + i * length : nullptr,
                            length};
      int64_t* to = result + (row + i) * wanted;
      if (request.ranks) {
        partition_keys(to, one, *request.ranks);
      } else if (wanted == length) {
        order_keys(to, one, wanted);
      } else {
        order_keys(whole_row.data(), one, wanted);
        std::copy_n(whole_row.data(), wanted, to);
      }
    }
  }
}

void write_positions(char* result, int64_t wanted, const Rows& rows, const Request& request) {
  const auto order =
      has_wide_keys(rows.elements.dtype()) ? order_rows<int64_t> : order_rows<std::int32_t>;
  rows.share_out([&](int64_t begin, int64_t end) {
    order(reinterpret_cast<int64_t*>(result), wanted, rows, begin, end, request);
  });
}

/// Complex numbers have two keys, so they are moved by their positions.
void write_complex_elements(char* result, const Rows& rows, const Request& request) {
  const int size = rows.elements.itemsize();
  const Scratch<int64_t> positions(rows.elements.size());
  int64_t* offsets = positions.data();
  write_positions(reinterpret_cast<char*>(offsets), rows.length, rows, request);
  parallel_for(rows.elements.size(), sort_work, [&](int64_t begin, int64_t end) {
    int64_t row_start = begin - begin % rows.length;
    for (int64_t i = begin; i < end; ++i) {
      if (i == row_start + rows.length) row_start = i;
      offsets[i] = (offsets[i] + row_start) * size;
    }
    kernels::offset_kernels().gather(result + begin * size, rows.at(0), offsets + begin,
                                     end - begin, size);
  });
}

Tensor arranged(const Tensor& a, Spec<int64_t>&& spec, const Request& request) {
  const LongWork scope(total_work(a.size(), sort_work));
  return fill_rows(allocate(std::move(spec)), request.axis, [&](char* result) {
    const Rows rows(a, request.axis);
    if (is_complex(a.dtype())) return write_complex_elements(result, rows, request);
    auto arrange = has_wide_keys(a.dtype()) ? arrange_rows<int64_t> : arrange_rows<std::int32_t>;
    if (are_counted(rows, request)) arrange = sort_byte_rows;
    rows.share_out([&](int64_t begin, int64_t end) { arrange(result, rows, begin, end, request); });
  });
}

Tensor positions_of(const Tensor& a, Spec<int64_t>&& spec, const Request& request) {
  const LongWork scope(total_work(a.size(), sort_work));
  const int64_t wanted = spec.layout.shape[request.axis];
  return fill_rows(allocate(std::move(spec)), request.axis, [&](char* result) {
    write_positions(result, wanted, Rows(a, request.axis), request);
  });
}

/// `kth` as an ascending int64 vector of positions from the front.
Tensor normalize_kth(const Tensor& given, const Tensor& a, int axis) {
  Tensor ranks = astype(given, DType::int64, Order::c);
  const std::span values(reinterpret_cast<int64_t*>(ranks.bytes()), ranks.size());
  const int64_t length = a.shape()[axis];
  for (int64_t& rank : values) {
    if (given.dtype() == DType::uint64 && rank < 0) rank = INT64_MAX;
    check_rank(a, rank, axis);
    rank = wrap_negative(rank, length);
  }
  sort_keys(values.data(), ranks.size());
  return ranks;
}

Ranks as_ranks(const Tensor& ranks) {
  return {reinterpret_cast<const int64_t*>(ranks.bytes()), static_cast<std::size_t>(ranks.size())};
}

}  // namespace

Tensor sort(const Tensor& a, int64_t axis, Direction direction) {
  return arranged(a, Sort::infer(a, axis, direction),
                  {normalize_axis(axis, a.ndim()), direction == Direction::descending});
}

Tensor argsort(const Tensor& a, int64_t axis, Direction direction) {
  return positions_of(a, ArgSort::infer(a, axis, direction),
                      {normalize_axis(axis, a.ndim()), direction == Direction::descending});
}

Tensor argtop_k(const Tensor& a, int64_t k, int64_t axis, Direction direction) {
  const int along = normalize_axis(axis, a.ndim());
  return positions_of(a, ArgTopK::infer(a, k, axis, direction),
                      {along, direction == Direction::descending});
}

Tensor partition(const Tensor& a, const Operand& kth, int64_t axis) {
  const int along = normalize_axis(axis, a.ndim());
  const Tensor given = as_tensor(kth, kth.dtype());
  Spec spec = Partition::infer(a, given, axis);
  const Tensor ranks = normalize_kth(given, a, along);
  return arranged(a, std::move(spec), {along, false, as_ranks(ranks)});
}

Tensor argpartition(const Tensor& a, const Operand& kth, int64_t axis) {
  const int along = normalize_axis(axis, a.ndim());
  const Tensor given = as_tensor(kth, kth.dtype());
  Spec spec = ArgPartition::infer(a, given, axis);
  const Tensor ranks = normalize_kth(given, a, along);
  return positions_of(a, std::move(spec), {along, false, as_ranks(ranks)});
}

}  // namespace stridewise
