// Sums and moments. Floats are added as doubles, in an order that is the same at any vector width.
#include "kernels/cast.hpp"
#include "kernels/element.hpp"
#include "kernels/fold.hpp"
#include "kernels/masks.hpp"
#include "kernels/prefetch.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {
namespace {

using std::int64_t;
using Doubles = Vector<double>;

template <class T>
STRIDEWISE_INLINE Doubles read_doubles(const char* run, int64_t i) {
  const char* from = run + i * sizeof(T);
  if constexpr (std::is_same_v<T, double>) {
    return load<Doubles>(from);
  } else {
    // g++ 12 would convert each half of a vector on its own.
#if defined(__AVX512F__)
    return _mm512_maskz_cvtps_pd(0xff, load<__m256>(from));
#elif defined(__AVX2__)
    return _mm256_cvtps_pd(load<__m128>(from));
#else
    return __builtin_convertvector(load<Vector<float, lanes<double>>>(from), Doubles);
#endif
  }
}

/// `N` running sums, each of every `N`th element.
template <int N>
struct RunningSums {
  static constexpr int count = N / lanes<double>;
  Doubles vectors[count] = {};

  /// Adds `term(offset)`, the vector of terms that starts at that one of the `N`.
  template <class Term>
  STRIDEWISE_INLINE void add(const Term& term) {
#pragma GCC unroll 16
    for (int k = 0; k < count; ++k) vectors[k] += term(k * lanes<double>);
  }

  STRIDEWISE_INLINE RunningSums<N / 2> halved() const {
    RunningSums<N / 2> half;
#pragma GCC unroll 8
    for (int k = 0; k < count / 2; ++k) half.vectors[k] = vectors[k] + vectors[k + count / 2];
    return half;
  }

  STRIDEWISE_INLINE double at(int i) const { return vectors[i / lanes<double>][i % lanes<double>]; }

  STRIDEWISE_INLINE double total() const {
    if constexpr (N > 8) {
      return halved().total();
    } else {
      return (at(0) + at(1) + (at(2) + at(3))) + (at(4) + at(5) + (at(6) + at(7)));
    }
  }
};

/// Sums all but the last `length % 8` elements.
template <class T>
STRIDEWISE_INLINE RunningSums<8> sum_by_eights(const char* run, int64_t length) {
  int64_t i = 0;
  const auto term = [&](int offset) { return read_doubles<T>(run, i + offset); };
  RunningSums<32> wide;
  for (; i + 32 <= length; i += 32) {
    prefetch_stream<32 * sizeof(T)>(run + i * sizeof(T));
    wide.add(term);
  }
  RunningSums<8> narrow = wide.halved().halved();
  for (; i + 8 <= length; i += 8) narrow.add(term);
  return narrow;
}

template <class T>
STRIDEWISE_INLINE double sum_floats(const char* run, int64_t length) {
  double total = sum_by_eights<T>(run, length).total();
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

template <class T>
[[gnu::noinline]] void sum_along(Partials to, Runs from) {
  for (int64_t row = 0; row < from.count; ++row) {
    const char* run = from.data + row * from.stride;
    if constexpr (std::is_floating_point_v<T>) {
      write(to.data, row, sum_floats<T>(run, from.length));
    } else if constexpr (std::is_same_v<T, bool>) {
      write(to.data, row, mask_kernels().count_true(run, from.length));
    } else {
      TileSum<T> total = 0;
      for (int64_t i = 0; i < from.length; ++i) total += read<T>(run, i);
      write(to.data, row, static_cast<Sum<T>>(total));
    }
  }
}

/// Stands in for the runs that a last group of four lacks. Never written; being no constant keeps
/// it out of the library's file.
alignas(64) char zeros[max_down_bytes];

/// Four runs at a time: that quarters the traffic of the sums, and keeps more loads in flight.
template <class T>
[[gnu::noinline]] void add_runs(char* sums, Runs from) {
  using Total = TileSum<T>;
  std::memset(sums, 0, from.length * sizeof(Total));
  for (int64_t row = 0; row < from.count; row += 4) {
    const auto run = [&](int64_t number) {
      return number < from.count ? from.data + number * from.stride : zeros;
    };
    const char* runs[] = {run(row), run(row + 1), run(row + 2), run(row + 3)};
    STRIDEWISE_INDEPENDENT
    for (int64_t i = 0; i < from.length; ++i) {
      write<Total>(sums, i,
                   read<Total>(sums, i) + read<T>(runs[0], i) + read<T>(runs[1], i) +
                       read<T>(runs[2], i) + read<T>(runs[3], i));
    }
  }
}

template <class T>
void sum_down(Partials to, Runs from) {
  if constexpr (sizeof(TileSum<T>) == sizeof(Sum<T>)) {
    add_runs<T>(to.data, from);
  } else {
    alignas(64) char sums[max_down_bytes / sizeof(T) * sizeof(TileSum<T>)];
    add_runs<T>(sums, from);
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
template <class Part>
void complex_sum_along(Partials to, Runs from) {
  const int64_t parts = 2 * from.length;
  for (int64_t row = 0; row < from.count; ++row) {
    const char* run = from.data + row * from.stride;
    const RunningSums<8> sums = sum_by_eights<Part>(run, parts);
#pragma GCC unroll 2
    for (int part = 0; part < 2; ++part) {
      double total = sums.at(part) + sums.at(part + 2) + (sums.at(part + 4) + sums.at(part + 6));
      for (int64_t i = parts / 8 * 8 + part; i < parts; i += 2) total += read<Part>(run, i);
      write(to.data, 2 * row + part, total);
    }
  }
}

template <class Part>
void complex_sum_down(Partials to, Runs from) {
  add_runs<Part>(to.data, {from.data, from.stride, from.count, 2 * from.length});
}

void merge_complex_sums(Partials earlier, Partials later, int64_t width, MergedCounts counts) {
  merge_sums<double>(earlier, later, 2 * width, counts);
}

[[gnu::noinline]] void divide(char* values, int64_t width, double divisor) {
  for (int64_t i = 0; i < width; ++i) write(values, i, read<double>(values, i) / divisor);
}

/// The tile is read twice, but the second time from the cache, while the next one is fetched.
template <class T>
void moments_along(Partials to, Runs from) {
  sum_along<T>(to, from);
  divide(to.field(centre), from.count, static_cast<double>(from.length));
  const int64_t tile_bytes = from.count * from.length * sizeof(T);
  for (int64_t row = 0; row < from.count; ++row) {
    const char* run = from.data + row * from.stride;
    const auto middle = read<double>(to.field(centre), row);
    RunningSums<16> firsts;
    RunningSums<16> seconds;
    int64_t i = 0;
    const auto deviation = [&](int offset) { return read_doubles<T>(run, i + offset) - middle; };
    for (; i + 16 <= from.length; i += 16) {
      for (unsigned line = 0; line < 16 * sizeof(T); line += 64) {
        __builtin_prefetch(run + tile_bytes + i * sizeof(T) + line, 0, 2);
      }
      firsts.add(deviation);
      seconds.add([&](int offset) { return deviation(offset) * deviation(offset); });
    }
    double first = firsts.total();
    double second = seconds.total();
    for (; i < from.length; ++i) {
      const double step = read<T>(run, i) - middle;
      first += step;
      second += step * step;
    }
    write(to.field(deviations), row, first);
    write(to.field(squared_deviations), row, second);
  }
}

template <class T>
void moments_down(Partials to, Runs from) {
  char* centres = to.field(centre);
  char* firsts = to.field(deviations);
  char* seconds = to.field(squared_deviations);
  add_runs<T>(centres, from);
  divide(centres, from.length, static_cast<double>(from.count));
  std::memset(firsts, 0, from.length * sizeof(double));
  std::memset(seconds, 0, from.length * sizeof(double));
  for (int64_t row = 0; row < from.count; ++row) {
    const char* run = from.data + row * from.stride;
    STRIDEWISE_INDEPENDENT
    for (int64_t i = 0; i < from.length; ++i) {
      const double step = read<T>(run, i) - read<double>(centres, i);
      write(firsts, i, read<double>(firsts, i) + step);
      write(seconds, i, read<double>(seconds, i) + step * step);
    }
  }
}

struct Moments {
  double middle;
  double first;
  double second;

  STRIDEWISE_INLINE Moments(Partials from, int64_t i)
      : middle(read<double>(from.field(centre), i)),
        first(read<double>(from.field(deviations), i)),
        second(read<double>(from.field(squared_deviations), i)) {}

  /// Restates the sums of `count` elements about another centre.
  STRIDEWISE_INLINE void move_to(double other, double count) {
    const double shift = middle - other;
    const double moved = first + count * shift;
    second += shift * (first + moved);
    first = moved;
  }
};

void merge_moments(Partials earlier, Partials later, int64_t width, MergedCounts counts) {
  const auto count_a = static_cast<double>(counts.earlier);
  const auto count_b = static_cast<double>(counts.later);
  const double weight_a = count_a / (count_a + count_b);
  const double weight_b = count_b / (count_a + count_b);
  STRIDEWISE_INDEPENDENT
  for (int64_t i = 0; i < width; ++i) {
    Moments a(earlier, i);
    Moments b(later, i);
    const double middle = a.middle * weight_a + b.middle * weight_b;
    a.move_to(middle, count_a);
    b.move_to(middle, count_b);
    write(earlier.field(centre), i, middle);
    write(earlier.field(deviations), i, a.first + b.first);
    write(earlier.field(squared_deviations), i, a.second + b.second);
  }
}

void finish_moments(Partials moments, int64_t width, double count, double divisor,
                    bool takes_root) {
  char* spreads = moments.field(0);
  STRIDEWISE_INDEPENDENT
  for (int64_t i = 0; i < width; ++i) {
    const Moments own(moments, i);
    // Where an element is infinite, the deviations are NaN and the centre is already the mean.
    const double error = (own.first == own.first ? own.first : 0) / count;
    const double excess = (own.second == __builtin_inf() ? 0 : own.first) * error;
    write(spreads, i, __builtin_fabs(own.second - excess) / divisor);
    write(moments.field(1), i, own.middle + error);
  }
  if (!takes_root) return;
  for (int64_t i = 0; i < width; ++i) write(spreads, i, __builtin_sqrt(read<double>(spreads, i)));
}

constexpr SumKernels make_table() {
  SumKernels table{{}, {}, divide, finish_moments};
  for (int dtype = 0; dtype < dtype_count; ++dtype) {
    visit_dtype(static_cast<DType>(dtype), [&]<class Stored>() {
      using T = std::conditional_t<std::is_same_v<Stored, int64_t>, std::uint64_t, Stored>;
      if constexpr (std::is_arithmetic_v<T>) {
        table.sum[dtype] = {sum_along<T>, sum_down<T>, merge_sums<Sum<T>>};
      } else if constexpr (ComplexNumber<T>) {
        using Part = typename T::value_type;
        table.sum[dtype] = {complex_sum_along<Part>, complex_sum_down<Part>, merge_complex_sums};
      }
      if constexpr (std::is_floating_point_v<T>) {
        table.moments[dtype] = {moments_along<T>, moments_down<T>, merge_moments};
      }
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
