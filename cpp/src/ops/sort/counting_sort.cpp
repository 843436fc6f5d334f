#include "ops/sort/counting_sort.hpp"

#include <cstring>

#include "core/dimension.hpp"
#include "loop/parallel.hpp"

namespace stridewise {
namespace {

constexpr int byte_values = 256;
constexpr int64_t count_work = 32;

void add_counts(int64_t* counts, const unsigned char* bytes, int64_t length) {
  // Neighbours go to different tables, so that a run of equal bytes does not wait on one counter.
  constexpr int ways = 4;
  int64_t tables[ways][byte_values] = {};
  for (int64_t i = 0; i < length; ++i) ++tables[i & (ways - 1)][bytes[i]];
  for (int value = 0; value < byte_values; ++value) {
    int64_t count = 0;
    for (const auto& table : tables) count += table[value];
    if (count > 0) __atomic_fetch_add(&counts[value], count, __ATOMIC_RELAXED);
  }
}

}  // namespace

void counting_sort(char* result, const char* row, int64_t length, DType dtype, bool descending) {
  int64_t counts[byte_values] = {};
  parallel_for(length, count_work, [&](int64_t begin, int64_t end) {
    add_counts(counts, reinterpret_cast<const unsigned char*>(row) + begin, end - begin);
  });
  const int flipped_bits = (dtype == DType::int8 ? 0x80 : 0) ^ (descending ? 0xff : 0);
  for (int rank = 0; rank < byte_values; ++rank) {
    const int value = rank ^ flipped_bits;
    parallel_for(counts[value], 1, [&](int64_t begin, int64_t end) {
      std::memset(result + begin, value, end - begin);
    });
    result += counts[value];
  }
}

}  // namespace stridewise
