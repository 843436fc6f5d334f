// Sums. Floats are added as doubles, in an order that is the same at any vector width.
#include "kernels/elementwise/cast.hpp"
#include "kernels/moving/masks.hpp"
#include "kernels/reducing/fold.hpp"
#include "kernels/reducing/running_sums.hpp"
#include "kernels/vectors/element.hpp"
#include "kernels/vectors/prefetch.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {
namespace {

using std::int64_t;

/// What a sum starts from. See `SumKernels::bare_sum`.
template <bool IsBare>
constexpr double start = IsBare ? -0.0 : 0.0;

/// Sums all but the last `length % 8` elements.
template <class T, bool IsBare>
STRIDEWISE_INLINE RunningSums<8> sum_by_eights(const char* run, int64_t length) {
  int64_t i = 0;
  const auto term = [&](int offset) { return read_doubles<T>(run, i + offset); };
  RunningSums<32> wide;
  wide.start_at(start<IsBare>);
  for (; i + 32 <= length; i += 32) {
    prefetch_stream<32 * sizeof(T)>(run + i * sizeof(T));
    wide.add(term);
  }
  RunningSums<8> narrow = wide.halved().halved();
  for (; i + 8 <= length; i += 8) narrow.add(term);
  return narrow;
}

template <class T, bool IsBare>
STRIDEWISE_INLINE double sum_floats(const char* run, int64_t length) {
  double total = length < 8 ? start<IsBare> : sum_by_eights<T, IsBare>(run, length).total();
  for (int64_t i = length / 8 * 8; i < length; ++i) total += read<T>(run, i);
  return total;
}

/// The narrowest type that holds the sum of a tile, and the type of partial sums.
template <class T>
using TileSum =
    std::conditional_t<std::is_floating_point_v<T>, double,
                       std::conditional_t<(sizeof(T) < 4), std::int32_t, std::uint64_t>>;
template <class T>
using Sum = std::conditional_t<std::is_floating_point_v<T>, double, std::uint64_t>;

template <class T, bool IsBare>
void sum_along(Partials to, Runs from) {
  for (int64_t row = 0; row < from.count; ++row) {
    const char* run = from.data + row * from.stride;
    if constexpr (std::is_floating_point_v<T>) {
      write(to.data, row, sum_floats<T, IsBare>(run, from.length));
    } else if constexpr (std::is_same_v<T, bool>) {
      write(to.data, row, mask_kernels().count_true(run, from.length));
    } else {
      TileSum<T> total = 0;
      for (int64_t i = 0; i < from.length; ++i) total += read<T>(run, i);
      write(to.data, row, static_cast<Sum<T>>(total));
    }
  }
}

/// Stands in for the sums before the first group of runs, and for the runs that the last one lacks.
/// Never written; being no constant keeps it out of the library's file.
alignas(64) char zeros[max_down_bytes];

template <class T>
struct NegativeZeros {
  constexpr NegativeZeros() {
    for (T& value : values) value = -T{0};
  }
  alignas(64) T values[max_down_bytes / sizeof(T)];
};

template <class T, bool IsBare>
STRIDEWISE_INLINE const char* run_of_zeros() {
  if constexpr (IsBare) {
    static constexpr NegativeZeros<T> negative;
    return reinterpret_cast<const char*>(negative.values);
  } else {
    return zeros;
  }
}

/// Adds the runs `first + K` to `before`.
template <class T, bool IsBare, int... K>
STRIDEWISE_INLINE void add_group(char* sums, const char* before, Runs from, int64_t first) {
  using Total = TileSum<T>;
  const char* const none = run_of_zeros<T, IsBare>();
  const char* runs[] = {first + K < from.count ? from.data + (first + K) * from.stride : none...};
  STRIDEWISE_INDEPENDENT
  for (int64_t i = 0; i < from.length; ++i) {
    write<Total>(sums, i, (read<Total>(before, i) + ... + read<T>(runs[K], i)));
  }
}

/// Four runs at a time: that quarters the traffic of the sums, and keeps more loads in flight.
template <class T, bool IsBare>
[[gnu::noinline]] void add_runs(char* sums, Runs from) {
  for (int64_t row = 0; row < from.count; row += 4) {
    const char* before = row == 0 ? run_of_zeros<TileSum<T>, IsBare>() : sums;
    // Widening floats costs too much to spend on zeros.
    if constexpr (std::is_same_v<T, float>) {
      if (from.count - row <= 2) return add_group<T, IsBare, 0, 1>(sums, before, from, row);
    }
    add_group<T, IsBare, 0, 1, 2, 3>(sums, before, from, row);
  }
}

template <class T, bool IsBare>
void sum_down(Partials to, Runs from) {
  if constexpr (sizeof(TileSum<T>) == sizeof(Sum<T>)) {
    add_runs<T, IsBare>(to.data, from);
  } else {
    alignas(64) char sums[max_down_bytes];
    add_runs<T, IsBare>(sums, from);
    constexpr auto narrow = static_cast<int>(dtype_of<TileSum<T>>);
    cast_kernels().loops[narrow][static_cast<int>(DType::int64)](to.data, sums, from.length);
  }
}

template <class Total>
void merge_sums(Partials earlier, Partials later, int64_t width, MergedCounts /*counts*/) {
  STRIDEWISE_INDEPENDENT
  for (int64_t i = 0; i < width; ++i) {
    write(earlier.data, i, read<Total>(earlier.data, i) + read<Total>(later.data, i));
  }
}

/// Complex numbers are pairs of parts: even running sums are real, and odd ones imaginary.
template <class Part, bool IsBare>
void complex_sum_along(Partials to, Runs from) {
  const int64_t parts = 2 * from.length;
  for (int64_t row = 0; row < from.count; ++row) {
    const char* run = from.data + row * from.stride;
    const RunningSums<8> sums = sum_by_eights<Part, IsBare>(run, parts);
#pragma GCC unroll 2
    for (int part = 0; part < 2; ++part) {
      double total = sums.at(part) + sums.at(part + 2) + (sums.at(part + 4) + sums.at(part + 6));
      for (int64_t i = parts / 8 * 8 + part; i < parts; i += 2) total += read<Part>(run, i);
      write(to.data, 2 * row + part, total);
    }
  }
}

template <class Part, bool IsBare>
void complex_sum_down(Partials to, Runs from) {
  add_runs<Part, IsBare>(to.data, {from.data, from.stride, from.count, 2 * from.length});
}

void merge_complex_sums(Partials earlier, Partials later, int64_t width, MergedCounts counts) {
  merge_sums<double>(earlier, later, 2 * width, counts);
}

void divide(char* values, int64_t width, double divisor) {
  for (int64_t i = 0; i < width; ++i) write(values, i, read<double>(values, i) / divisor);
}

template <class T, bool IsBare>
constexpr FoldLoops loops_of() {
  if constexpr (std::is_arithmetic_v<T>) {
    constexpr bool is_bare = IsBare && std::is_floating_point_v<T>;
    return {sum_along<T, is_bare>, sum_down<T, is_bare>, merge_sums<Sum<T>>};
  } else if constexpr (ComplexNumber<T>) {
    using Part = typename T::value_type;
    return {complex_sum_along<Part, IsBare>, complex_sum_down<Part, IsBare>, merge_complex_sums};
  } else {
    return {};
  }
}

constexpr SumKernels make_table() {
  SumKernels table{{}, {}, divide};
  for (int dtype = 0; dtype < dtype_count; ++dtype) {
    visit_dtype(static_cast<DType>(dtype), [&]<class Stored>() {
      using T = std::conditional_t<std::is_same_v<Stored, int64_t>, std::uint64_t, Stored>;
      table.sum[dtype] = loops_of<T, false>();
      table.bare_sum[dtype] = loops_of<T, true>();
    });
  }
  return table;
}

}  // namespace

const SumKernels& sum_kernels() {
  static constexpr SumKernels table = make_table();
  return table;
}

}  // namespace stridewise::kernels::STRIDEWISE_TARGET
