// Extremes of complex numbers, which order by real and then imaginary part. A new leader is rare,
// so a branch does better here than vectors would.
#include "kernels/reducing/fold.hpp"
#include "kernels/vectors/element.hpp"

namespace stridewise::kernels {
namespace {

using baseline::read;
using baseline::write;
using std::int64_t;

template <class Part, bool Greatest, Wanted What>
struct Search {
  using T = Complex<Part>;

  static bool is_nan(T z) { return __builtin_isunordered(z.re, z.im); }
  static bool is_ahead(Part a, Part b) { return Greatest ? a > b : a < b; }

  STRIDEWISE_INLINE static bool beats(T rival, T holder) {
    if (is_ahead(holder.re, rival.re) && !__builtin_isunordered(holder.im, rival.im)) [[likely]] {
      return false;
    }
    if (is_nan(holder)) return What == Wanted::number && !is_nan(rival);
    if (is_nan(rival)) return What != Wanted::number;
    return rival.re != holder.re || is_ahead(rival.im, holder.im);
  }

  static void keep(Partials to, int64_t i, T value, int64_t position) {
    write(to.data, i, value);
    if constexpr (What == Wanted::position) write(to.field(1), i, position);
  }

  static void along(Partials to, Runs from) {
    for (int64_t row = 0; row < from.count; ++row) {
      const char* run = from.data + row * from.stride;
      T best = read<T>(run, 0);
      int64_t position = 0;
      for (int64_t i = 1; i < from.length; ++i) {
        if (!beats(read<T>(run, i), best)) continue;
        best = read<T>(run, i);
        position = i;
      }
      keep(to, row, best, position);
    }
  }

  static void down(Partials to, Runs from) {
    for (int64_t row = 0; row < from.count; ++row) {
      for (int64_t i = 0; i < from.length; ++i) {
        const T rival = read<T>(from.data + row * from.stride, i);
        if (row == 0 || beats(rival, read<T>(to.data, i))) keep(to, i, rival, row);
      }
    }
  }

  static void merge(Partials earlier, Partials later, int64_t width, MergedCounts counts) {
    for (int64_t i = 0; i < width; ++i) {
      const T rival = read<T>(later.data, i);
      if (!beats(rival, read<T>(earlier.data, i))) continue;
      keep(earlier, i, rival,
           What == Wanted::position ? read<int64_t>(later.field(1), i) + counts.earlier : 0);
    }
  }

  static constexpr FoldLoops loops{along, down, merge};
};

template <class Part, Wanted What>
const FoldLoops& loops_for(bool greatest) {
  return greatest ? Search<Part, true, What>::loops : Search<Part, false, What>::loops;
}

template <class Part>
const FoldLoops& loops_for(Wanted wanted, bool greatest) {
  if (wanted == Wanted::value) return loops_for<Part, Wanted::value>(greatest);
  if (wanted == Wanted::number) return loops_for<Part, Wanted::number>(greatest);
  return loops_for<Part, Wanted::position>(greatest);
}

}  // namespace

const FoldLoops& complex_extreme_loops(Wanted wanted, bool greatest, DType dtype) {
  return dtype == DType::complex64 ? loops_for<float>(wanted, greatest)
                                   : loops_for<double>(wanted, greatest);
}

}  // namespace stridewise::kernels
