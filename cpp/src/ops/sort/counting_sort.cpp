#include "ops/sort/counting_sort.hpp"

#include <cstring>
#include <utility>

#include "core/dimension.hpp"
#include "loop/parallel.hpp"
#include "ops/scratch.hpp"
#include "ops/sort/key_sort.hpp"

namespace stridewise {
namespace {

using std::uint64_t;

constexpr int byte_values = 256;

/// Adds to the count of each byte. Tables take turns, so that equal neighbours need not wait.
void count_bytes(int64_t* counts, const unsigned char* bytes, int64_t length) {
  constexpr int turns = 4;
  int64_t tables[byte_values][turns] = {};
  int64_t i = 0;
  for (; i + turns <= length; i += turns) {
#pragma GCC unroll 4
    for (int turn = 0; turn < turns; ++turn) ++tables[bytes[i + turn]][turn];
  }
  for (; i < length; ++i) ++tables[bytes[i]][0];
  for (int byte = 0; byte < byte_values; ++byte) {
    for (const int64_t count : tables[byte]) counts[byte] += count;
  }
}

}  // namespace

// Each thread counts, and then places, a chunk of its own.
template <class Key>
void order_by_counting(int64_t* positions, const Key* keys, int64_t count,
                       kernels::WordFormat format, int64_t values) {
  const int64_t chunk_work = 4 * key_pass_work;
  const int64_t chunks =
      smaller(threads_for(total_work(count, chunk_work)), count_steps(count, 4 * values));
  const int64_t length = count_steps(count, chunks);
  const int64_t table_size = values + 16;  // No two threads count in one cache line.
  const Scratch<int64_t> tables(chunks * table_size, true);
  const auto for_each_key = [&](auto visit) {
    parallel_for(chunks, length * chunk_work, [&](int64_t begin, int64_t end) {
      for (int64_t chunk = begin; chunk < end; ++chunk) {
        const int64_t first = chunk * length;
        serial_for(smaller(length, count - first), chunk_work, [&](int64_t from, int64_t to) {
          // Copies, which no store to the table can seem to change.
          int64_t* table = tables.data() + chunk * table_size;
          const Key* const own_keys = keys;
          const auto low = static_cast<uint64_t>(format.low);
          const int shift = format.shift;
          for (int64_t i = first + from, stop = first + to; i < stop; ++i) {
            visit(table[(static_cast<uint64_t>(own_keys[i]) - low) >> shift], i);
          }
        });
      }
    });
  };
  for_each_key([](int64_t& tally, int64_t) { ++tally; });
  int64_t placed = 0;
  for (int64_t value = 0; value < values; ++value) {
    for (int64_t chunk = 0; chunk < chunks; ++chunk) {
      placed += std::exchange(tables.data()[chunk * table_size + value], placed);
    }
  }
  for_each_key([=](int64_t& next, int64_t i) { positions[next++] = i; });
}

template void order_by_counting(int64_t*, const std::int32_t*, int64_t, kernels::WordFormat,
                                int64_t);
template void order_by_counting(int64_t*, const int64_t*, int64_t, kernels::WordFormat, int64_t);

void sort_bytes(char* to, const char* from, int64_t count, DType dtype, bool descending) {
  int64_t counts[byte_values] = {};
  parallel_for(count, 4 * key_pass_work, [&](int64_t begin, int64_t end) {
    const auto* bytes = reinterpret_cast<const unsigned char*>(from) + begin;
    if (end - begin == count) return count_bytes(counts, bytes, count);
    int64_t own[byte_values] = {};
    count_bytes(own, bytes, end - begin);
    for (int byte = 0; byte < byte_values; ++byte) {
      if (own[byte]) __atomic_fetch_add(counts + byte, own[byte], __ATOMIC_RELAXED);
    }
  });
  const int flip = (dtype == DType::int8 ? 0x80 : 0) ^ (descending ? 0xff : 0);
  const char* const end = to + count;
  for (int rank = 0; rank < byte_values; ++rank) {
    const int byte = rank ^ flip;
    const int value = dtype == DType::bool_ ? byte != 0 : byte;
    // A fill of fixed length needs no call, and the next value overwrites its excess.
    constexpr int64_t short_fill = 32;
    if (counts[byte] <= short_fill && end - to >= short_fill) {
      std::memset(to, value, short_fill);
    } else {
      parallel_for(counts[byte], 1, [&](int64_t first, int64_t last) {
        std::memset(to + first, value, last - first);
      });
    }
    to += counts[byte];
  }
}

}  // namespace stridewise
