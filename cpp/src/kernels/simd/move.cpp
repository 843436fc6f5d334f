#include "kernels/moving/move.hpp"

#include "core/dispatch_dtype.hpp"
#include "kernels/moving/short_copy.hpp"
#include "kernels/vectors/prefetch.hpp"
#include "kernels/vectors/stepped.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {
namespace {

using std::int64_t;

/// Rows shorter than this are not worth a loop each.
constexpr int64_t min_inner_length = 8;
/// Fewer elements than this do not pay for working out a permutation.
constexpr int64_t min_permuted_elements = 128;
/// A permutation of fewer elements is no faster than moving each.
[[maybe_unused]] constexpr int64_t min_permuted_group = 3;
[[maybe_unused]] constexpr int64_t prefetch_distance = 2048;

Plane swapped(Plane plane) { return {plane.data, plane.column_stride, plane.row_stride}; }

Plane advanced(Plane plane, int64_t rows, int64_t columns) {
  plane.data += rows * plane.row_stride + columns * plane.column_stride;
  return plane;
}

template <class T>
[[gnu::noinline]] void copy_elements(Plane to, Plane from, int64_t rows, int64_t columns) {
  if (columns < min_inner_length && rows > columns) {
    return copy_elements<T>(swapped(to), swapped(from), columns, rows);
  }
  for (int64_t row = 0; row < rows; ++row) {
    char* target = to.data + row * to.row_stride;
    const char* source = from.data + row * from.row_stride;
#pragma GCC unroll 4
    for (int64_t i = 0; i < columns; ++i) {
      store(target + i * to.column_stride, load<T>(source + i * from.column_stride));
    }
  }
}

template <class T>
void fill_rows(Plane to, Plane from, int64_t rows, int64_t columns) {
  for (int64_t row = 0; row < rows; ++row) {
    char* target = to.data + row * to.row_stride;
    const T value = load<T>(from.data + row * from.row_stride);
    for (int64_t i = 0; i < columns; ++i) store(target + i * sizeof(T), value);
  }
}

void copy_rows(Plane to, Plane from, int64_t rows, int64_t bytes) {
  with_copier(bytes, [&](auto copy) {
    for (int64_t row = 0; row < rows; ++row) {
      copy(to.data + row * to.row_stride, from.data + row * from.row_stride);
    }
  });
}

/// A square of this side fits the registers, and its rows are single shuffles apart.
template <class T>
constexpr int square_side = sizeof(T) < 4 ? 16 / sizeof(T) : lanes<T>;

/// Interleaving the upper rows with the lower ones, log2(side) times over, transposes a square.
template <class T, int... I>
STRIDEWISE_INLINE void transpose_square(Plane to, Plane from, std::integer_sequence<int, I...>) {
  constexpr int side = sizeof...(I);
  using V = Vector<T, side>;
  V lines[side] = {load<V>(from.data + I * from.column_stride)...};
#pragma GCC unroll 4
  for (int round = 1; round < side; round *= 2) {
    const V low[] = {shuffle<(I / 2 + I % 2 * side)...>(lines[I / 2], lines[I / 2 + side / 2])...};
    const V high[] = {
        shuffle<((I + side) / 2 + I % 2 * side)...>(lines[I / 2], lines[I / 2 + side / 2])...};
    ((lines[I] = I % 2 ? high[I] : low[I]), ...);
  }
  (store(to.data + I * to.row_stride, lines[I]), ...);
}

/// `to` is dense along columns and `from` along rows: both sides move in whole vectors. The last
/// squares overlap the ones before them.
template <class T>
void transpose(Plane to, Plane from, int64_t rows, int64_t columns) {
  constexpr int side = square_side<T>;
  for (int64_t j = 0; j < columns; j += side) {
    const int64_t column = j + side > columns ? columns - side : j;
    for (int64_t i = 0; i < rows; i += side) {
      const int64_t row = i + side > rows ? rows - side : i;
      transpose_square<T>(advanced(to, row, column), advanced(from, row, column),
                          std::make_integer_sequence<int, side>{});
    }
  }
}

#if defined(__AVX2__) || defined(__aarch64__)
/// The widest vector whose `Unit`s one instruction puts in any order.
template <class Unit>
using Window =
    Vector<Unit, (sizeof(Unit) >= (vector_bytes == 64 ? 2 : 4) ? vector_bytes : 16) / sizeof(Unit)>;

template <class V>
STRIDEWISE_INLINE V permute(V source, V positions) {
#ifndef __clang__
  return __builtin_shuffle(source, positions);
#else
  V result{};
#pragma unroll
  for (unsigned i = 0; i < sizeof(V) / sizeof(Lane<V>); ++i) result[i] = source[positions[i]];
  return result;
#endif
}

/// Whether one instruction also picks from two windows.
template <class V>
constexpr bool permutes_pairs = sizeof(V) == 64;

/// Picks from the two windows at `source`.
template <class V>
STRIDEWISE_INLINE V permute_pair(const char* source, V positions) {
  const V first = load<V>(source);
  const V second = load<V>(source + sizeof(V));
#ifndef __clang__
  return __builtin_shuffle(first, second, positions);
#else
  constexpr Lane<V> count = sizeof(V) / sizeof(Lane<V>);
  const V within = positions % count;
  return positions < count ? permute(first, within) : permute(second, within);
#endif
}

/// Packs short or closely spaced rows (RGB reversed, one channel, every other element) several at
/// a time: one load, one permutation, one store. Returns how many rows it did; it leaves those
/// whose window would reach past either plane.
template <class Unit>
int64_t permute_rows(char* to, Plane from, int64_t rows, int64_t columns, int itemsize) {
  using V = Window<Unit>;
  constexpr int64_t window = sizeof(V);
  constexpr int64_t unit = sizeof(Unit);
  const int64_t across = from.column_stride * (columns - 1);
  const int64_t row_span = (across < 0 ? -across : across) + itemsize;
  const int64_t step = from.row_stride < 0 ? -from.row_stride : from.row_stride;
  const int64_t row_bytes = columns * itemsize;
  if (row_span > window || row_bytes > window || step == 0) return 0;
  if ((from.row_stride | from.column_stride) % unit != 0) return 0;
  // Rows with gaps between them fill a vector only from a longer stretch.
  const bool is_paired = permutes_pairs<V> && step > row_bytes;
  const int64_t reach = is_paired ? 2 * window : window;
  const int64_t fit_source = (reach - row_span) / step + 1;
  const int64_t group = fit_source < window / row_bytes ? fit_source : window / row_bytes;
  if (group * columns < min_permuted_group) return 0;

  // The window starts with the first row, and extends the way that the rows go.
  const int64_t start = (across < 0 ? across : 0) + (from.row_stride < 0 ? row_span - reach : 0);
  Unit positions[window / unit] = {};
  Unit* next = positions;
  for (int64_t row = 0; row < group; ++row) {
    for (int64_t column = 0; column < columns; ++column) {
      const int64_t first = row * from.row_stride + column * from.column_stride - start;
      for (int64_t byte = 0; byte < itemsize; byte += unit) *next++ = Unit((first + byte) / unit);
    }
  }
  const V order = load<V>(positions);
  const int64_t last =
      rows - 1 - (reach / step > window / row_bytes ? reach / step : window / row_bytes);
  int64_t row = 0;
  if constexpr (permutes_pairs<V>) {
    const int64_t ahead = from.row_stride < 0 ? -prefetch_distance : prefetch_distance;
    for (; is_paired && row < last; row += group) {
      const char* source = from.data + row * from.row_stride + start;
      prefetch(source, ahead, 2 * window);
      store(to + row * row_bytes, permute_pair(source, order));
    }
  }
  for (; row < last; row += group) {
    store(to + row * row_bytes, permute(load<V>(from.data + row * from.row_stride + start), order));
  }
  return row;
}
#else
template <class Unit>
int64_t permute_rows(char*, Plane, int64_t, int64_t, int) {
  return 0;
}
#endif

/// Copies to a run with small gaps (one channel, every other element) by a permutation and a
/// masked store, which leaves the gaps untouched. Returns how many elements it did.
template <class Unit>
int64_t spread_run([[maybe_unused]] Plane to, [[maybe_unused]] Plane from,
                   [[maybe_unused]] int64_t count, [[maybe_unused]] int itemsize) {
  int64_t done = 0;
#ifdef __AVX512BW__
  using V = Window<Unit>;
  constexpr int64_t window = sizeof(V);
  constexpr int64_t unit = sizeof(Unit);
  const int64_t step = to.column_stride;
  const int64_t source_step = from.column_stride;
  if (step < itemsize || source_step < 0 || (step | source_step) % unit != 0) return 0;
  const int64_t group = (window - itemsize) / (step > source_step ? step : source_step) + 1;
  if (group < min_permuted_group) return 0;
  V order{};
  std::uint64_t written = 0;
  std::uint64_t read = 0;
  for (int64_t i = 0; i < group; ++i) {
    for (int64_t byte = 0; byte < itemsize; byte += unit) {
      order[(i * step + byte) / unit] = Unit((i * source_step + byte) / unit);
    }
    written |= ((std::uint64_t{1} << itemsize) - 1) << (i * step);
    read |= ((std::uint64_t{1} << itemsize) - 1) << (i * source_step);
  }
  for (; done + group <= count; done += group) {
    char* const target = to.data + done * step;
    const char* const source = from.data + done * source_step;
    if constexpr (window == 16) {
      const auto values = V(_mm_maskz_loadu_epi8(__mmask16(read), source));
      _mm_mask_storeu_epi8(target, __mmask16(written), __m128i(permute(values, order)));
    } else {
      const auto values = V(_mm512_maskz_loadu_epi8(read, source));
      _mm512_mask_storeu_epi8(target, written, __m512i(permute(values, order)));
    }
  }
#endif
  return done;
}

/// The widest unit that an element is permuted in.
template <class T>
using UnitOf = std::conditional_t<(sizeof(T) > 4), std::uint32_t, T>;

/// Copies to rows that have gaps between their elements.
template <class T>
void spread(Plane to, Plane from, int64_t rows, int64_t columns) {
  if (columns < min_permuted_elements) return copy_elements<T>(to, from, rows, columns);
  for (int64_t row = 0; row < rows; ++row) {
    const int64_t done =
        spread_run<UnitOf<T>>(advanced(to, row, 0), advanced(from, row, 0), columns, sizeof(T));
    copy_elements<T>(advanced(to, row, done), advanced(from, row, done), 1, columns - done);
  }
}

/// Makes whole vectors of a run with gaps, which saves most stores. Returns how many it did.
template <class T>
int64_t pack_run(char* to, const char* from, int64_t step, int64_t count) {
  int64_t i = 0;
  if constexpr (sizeof(T) == 4 || sizeof(T) == 8) {
    const auto each = [&](const auto& load_at) __attribute__((always_inline)) {
      for (; i + lanes<T> <= count; i += lanes<T>)
        store(to + i * sizeof(T), load_at(from + i * step));
    };
    if (step == 2 * sizeof(T)) {
      each([](const char* at) { return load_alternate<T>(at); });
    } else if (step == -int64_t{sizeof(T)}) {
      each([](const char* at) { return load_backwards<T>(at); });
    } else {
      each([step](const char* at) { return load_stepped<T>(at, step); });
    }
  }
  return i;
}

/// Copies to rows that follow each other without gaps.
template <class T>
void pack(char* to, Plane from, int64_t rows, int64_t columns) {
  constexpr int size = sizeof(T);
  // Only AVX-512 permutes enough elements at once to beat that.
  int64_t done =
      columns == 1 && vector_bytes < 64 ? pack_run<T>(to, from.data, from.row_stride, rows) : 0;
  if (done == 0 && rows * columns >= min_permuted_elements) {
    done = permute_rows<UnitOf<T>>(to, from, rows, columns, size);
  }
  const Plane rest{to + done * columns * size, columns * size, size};
  if (from.column_stride == size) {
    return copy_rows(rest, advanced(from, done, 0), rows - done, columns * size);
  }
  copy_elements<T>(rest, advanced(from, done, 0), rows - done, columns);
}

/// Repeats the first row of a dense plane by doubling it.
void repeat_first_row(char* data, int64_t rows, int64_t row_bytes) {
  const int64_t total = rows * row_bytes;
  for (int64_t done = row_bytes; done < total; done *= 2) {
    std::memcpy(data + done, data, done < total - done ? done : total - done);
  }
}

template <class T>
void copy_tile_of(Plane to, Plane from, int64_t rows, int64_t columns) {
  constexpr int size = sizeof(T);
  if (to.column_stride != size) return spread<T>(to, from, rows, columns);
  const int64_t row_bytes = columns * size;
  const bool is_dense = to.row_stride == row_bytes && rows > 1;
  if (from.column_stride == 0 && columns >= 2 * min_inner_length) {
    return fill_rows<T>(to, from, rows, columns);
  }
  if (is_dense && from.row_stride == 0 && rows >= min_inner_length) {
    copy_elements<T>(to, from, 1, columns);
    return repeat_first_row(to.data, rows, row_bytes);
  }
  if constexpr (size <= 8) {
    if (from.row_stride == size && rows >= square_side<T> && columns >= square_side<T>) {
      return transpose<T>(to, from, rows, columns);
    }
  }
  if (is_dense && columns < min_permuted_elements) return pack<T>(to.data, from, rows, columns);
  if (from.column_stride == size) return copy_rows(to, from, rows, row_bytes);
  if (columns < min_inner_length) return copy_elements<T>(to, from, rows, columns);
  for (int64_t row = 0; row < rows; ++row) {
    pack<T>(advanced(to, row, 0).data, {advanced(from, row, 0).data, from.column_stride, 0},
            columns, 1);
  }
}

void copy_tile(Plane to, Plane from, int64_t rows, int64_t columns, int itemsize) {
  if (columns == 1 || (rows > 1 && to.row_stride == itemsize)) {
    to = swapped(to);
    from = swapped(from);
    columns = std::exchange(rows, +columns);
  }
  visit_itemsize(itemsize, [&]<class T>() { copy_tile_of<T>(to, from, rows, columns); });
}

}  // namespace

const MoveKernels& move_kernels() {
  static constexpr MoveKernels table{copy_tile};
  return table;
}

}  // namespace stridewise::kernels::STRIDEWISE_TARGET
