// Means and squared deviations, in two passes over each tile.
#include "kernels/reducing/fold.hpp"
#include "kernels/reducing/running_sums.hpp"
#include "kernels/vectors/element.hpp"
#include "kernels/vectors/prefetch.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {
namespace {

using std::int64_t;

/// They write field 0, the centre.
template <class T>
STRIDEWISE_INLINE const FoldLoops& sum_loops() {
  return sum_kernels().sum[static_cast<int>(dtype_of<T>)];
}

/// The tile is read twice, but the second time from the cache, while the next one is fetched.
template <class T>
void moments_along(Partials to, Runs from) {
  sum_loops<T>().along(to, from);
  sum_kernels().divide(to.field(centre), from.count, static_cast<double>(from.length));
  const int64_t tile_bytes = from.count * from.length * sizeof(T);
  for (int64_t row = 0; row < from.count; ++row) {
    const char* run = from.data + row * from.stride;
    const auto middle = read<double>(to.field(centre), row);
    RunningSums<16> firsts;
    RunningSums<16> seconds;
    int64_t i = 0;
    const auto deviation = [&](int offset) { return read_doubles<T>(run, i + offset) - middle; };
    for (; i + 16 <= from.length; i += 16) {
      prefetch<Prefetch::to_second_level>(run + i * sizeof(T), tile_bytes, 16 * sizeof(T));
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
  sum_loops<T>().down(to, from);
  sum_kernels().divide(centres, from.length, static_cast<double>(from.count));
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
  constexpr auto infinity = __builtin_bit_cast(std::uint64_t, __builtin_inf());
  char* spreads = moments.field(0);
  STRIDEWISE_INDEPENDENT
  for (int64_t i = 0; i < width; ++i) {
    const Moments own(moments, i);
    // Where an element is infinite, the deviations are NaN and the centre is already the mean.
    const double error = (own.first == own.first ? own.first : 0) / count;
    // By its bits, since compilers turn `== inf` into an ordered comparison, which NaN signals.
    const bool overflowed = read<std::uint64_t>(moments.field(squared_deviations), i) == infinity;
    const double excess = (overflowed ? 0 : own.first) * error;
    write(spreads, i, __builtin_fabs(own.second - excess) / divisor);
    write(moments.field(1), i, own.middle + error);
  }
  if (!takes_root) return;
  for (int64_t i = 0; i < width; ++i) write(spreads, i, __builtin_sqrt(read<double>(spreads, i)));
}

template <class T>
constexpr FoldLoops moment_loops{moments_along<T>, moments_down<T>, merge_moments};

}  // namespace

const MomentKernels& moment_kernels() {
  static constexpr MomentKernels table{moment_loops<float>, moment_loops<double>, finish_moments};
  return table;
}

}  // namespace stridewise::kernels::STRIDEWISE_TARGET
