// Least and greatest elements, and where they are.
#include "kernels/cast.hpp"
#include "kernels/element.hpp"
#include "kernels/fold.hpp"
#include "kernels/prefetch.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {
namespace {

using std::int64_t;

/// `i + 1`, in a way that keeps a short or rare loop from being vectorized, which is slow to
/// compile.
STRIDEWISE_INLINE int64_t next_alone(int64_t i) {
  asm("" : "+r"(i));
  return i + 1;
}

/// Which of two elements wins. Its functions take scalars and vectors alike.
template <class Stored, bool Greatest, bool NanWins = true>
struct Contest {
  static constexpr bool is_bool = std::is_same_v<Stored, bool>;
  static constexpr bool has_nan = std::is_floating_point_v<Stored>;
  using T = std::conditional_t<is_bool, std::uint8_t, Stored>;

  /// The element, or the vector of them, at position `i`.
  template <class V = T>
  static STRIDEWISE_INLINE V at(const char* run, int64_t i) {
    const V value = load<V>(run + i * sizeof(T));
    if constexpr (is_bool) {
      const V one = V{} + 1;
      return value < one ? value : one;
    } else {
      return value;
    }
  }

  template <class V>
  static STRIDEWISE_INLINE V winner(V holder, V rival) {
    V better;
    if constexpr (Greatest) {
      better = holder < rival ? rival : holder;
    } else {
      better = rival < holder ? rival : holder;
    }
    if constexpr (!has_nan) {
      return better;
    } else if constexpr (NanWins) {
      return rival != rival ? rival : better;
    } else {
      return holder != holder ? rival : better;
    }
  }

  /// Whether `rival` wins outright, where NaN does.
  static STRIDEWISE_INLINE bool beats(T rival, T holder) {
    const bool is_no_better = Greatest ? rival <= holder : rival >= holder;
    return !is_no_better & (holder == holder);
  }

  static STRIDEWISE_INLINE bool is_unbeatable(T holder) { return is_bool && holder == T{Greatest}; }
};

template <class C, int N>
STRIDEWISE_INLINE typename C::T winning_lane(Vector<typename C::T, N> values) {
  if constexpr (N == 2) {
    return C::template winner<typename C::T>(values[0], values[1]);
  } else {
    using Half = Vector<typename C::T, N / 2>;
    const auto* bytes = reinterpret_cast<const char*>(&values);
    return winning_lane<C, N / 2>(C::winner(load<Half>(bytes), load<Half>(bytes + sizeof(Half))));
  }
}

/// Seeing an element twice does no harm, so the last vector overlaps the others.
template <class C>
[[gnu::noinline]] typename C::T winner_of(const char* run, int64_t length) {
  using T = typename C::T;
  constexpr int width = lanes<T>;
  if (length < width) {
    T best = C::at(run, 0);
    for (int64_t i = 1; i < length; i = next_alone(i)) best = C::winner(best, C::at(run, i));
    return best;
  }
  const auto vector = [&](int64_t i) { return C::template at<Vector<T>>(run, i); };
  Vector<T> a = vector(length - width), b = a, c = a, d = a;
  int64_t i = 0;
  for (; i + 4 * width <= length; i += 4 * width) {
    prefetch_stream<4 * vector_bytes>(run + i * sizeof(T));
    a = C::winner(a, vector(i));
    b = C::winner(b, vector(i + width));
    c = C::winner(c, vector(i + 2 * width));
    d = C::winner(d, vector(i + 3 * width));
  }
  for (; i + width < length; i += width) a = C::winner(a, vector(i));
  return winning_lane<C, width>(C::winner(C::winner(a, b), C::winner(c, d)));
}

/// A run is searched in stretches, so that only one of them is read again to find the position.
template <class T>
constexpr int64_t stretch = 2048 / sizeof(T);

template <class T>
struct Winner {
  T value;
  int64_t stretch_start;
};

template <class C>
STRIDEWISE_INLINE Winner<typename C::T> winning_stretch(const char* run, int64_t length) {
  using T = typename C::T;
  Winner<T> best{C::at(run, 0), 0};
  for (int64_t i = 0; i < length && !C::is_unbeatable(best.value); i += stretch<T>) {
    const int64_t rest = length - i;
    const T value = winner_of<C>(run + i * sizeof(T), rest < stretch<T> ? rest : stretch<T>);
    if (C::beats(value, best.value)) best = {value, i};
  }
  return best;
}

template <class C>
void value_along(Partials to, Runs from) {
  for (int64_t row = 0; row < from.count; ++row) {
    const char* run = from.data + row * from.stride;
    if constexpr (C::is_bool) {
      write(to.data, row, winning_stretch<C>(run, from.length).value);
    } else {
      write(to.data, row, winner_of<C>(run, from.length));
    }
  }
}

/// Four runs at a time. A last group that lacks some repeats the last run.
template <class C>
[[gnu::noinline]] void value_down(Partials to, Runs from) {
  const auto run = [&](int64_t number) {
    return from.data + (number < from.count ? number : from.count - 1) * from.stride;
  };
  const char* holders = from.data;
  int64_t row = 1;
  do {
    const char* runs[] = {run(row), run(row + 1), run(row + 2), run(row + 3)};
    STRIDEWISE_INDEPENDENT
    for (int64_t i = 0; i < from.length; ++i) {
      const auto first = C::winner(C::at(runs[0], i), C::at(runs[1], i));
      const auto second = C::winner(C::at(runs[2], i), C::at(runs[3], i));
      write(to.data, i, C::winner(C::at(holders, i), C::winner(first, second)));
    }
    holders = to.data;
    row += 4;
  } while (row < from.count);
}

template <class C>
void merge_values(Partials earlier, Partials later, int64_t width, MergedCounts /*counts*/) {
  value_down<C>(earlier, {earlier.data, later.data - earlier.data, 2, width});
}

/// The first nonzero byte of a comparison's result, or `vector_bytes`.
template <class Mask>
STRIDEWISE_INLINE int first_true_byte(Mask mask) {
#if defined(__AVX512F__)
  return static_cast<int>(_tzcnt_u64(_mm512_movepi8_mask(load<__m512i>(&mask))));
#elif defined(__AVX2__)
  return static_cast<int>(_tzcnt_u32(_mm256_movemask_epi8(load<__m256i>(&mask))));
#else
  const auto words = load<Vector<std::uint64_t>>(&mask);
  if (words[0]) return __builtin_ctzll(words[0]) / 8;
  return words[1] ? 8 + __builtin_ctzll(words[1]) / 8 : vector_bytes;
#endif
}

/// The first position from `i` on that holds `value` or NaN. It is inside the run, even if another
/// thread has meanwhile overwritten that element.
template <class C>
STRIDEWISE_INLINE int64_t find(const char* run, int64_t i, int64_t length, typename C::T value) {
  using T = typename C::T;
  for (; i + lanes<T> <= length; i += lanes<T>) {
    const auto values = C::template at<Vector<T>>(run, i);
    const int byte =
        value == value ? first_true_byte(values == value) : first_true_byte(values != values);
    if (byte < vector_bytes) return i + byte / sizeof(T);
  }
  while (i < length - 1 && C::beats(value, C::at(run, i))) ++i;
  return i < length ? i : length - 1;
}

template <class C>
void position_along(Partials to, Runs from) {
  for (int64_t row = 0; row < from.count; ++row) {
    const char* run = from.data + row * from.stride;
    const auto best = winning_stretch<C>(run, from.length);
    write(to.field(0), row, best.value);
    write(to.field(1), row, find<C>(run, best.stretch_start, from.length, best.value));
  }
}

/// Run numbers are kept as wide as the elements, so that both fill the same lanes.
template <class C>
void position_down(Partials to, Runs from) {
  using T = typename C::T;
  using Number = std::make_unsigned_t<Lane<decltype(Vector<T>{} == Vector<T>{})>>;
  alignas(64) char numbers[max_down_bytes];
  std::memcpy(to.data, from.data, from.length * sizeof(T));
  std::memset(numbers, 0, from.length * sizeof(T));
  for (int64_t row = 1; row < from.count; ++row) {
    const char* run = from.data + row * from.stride;
    STRIDEWISE_INDEPENDENT
    for (int64_t i = 0; i < from.length; ++i) {
      const T holder = C::at(to.data, i);
      const T rival = C::at(run, i);
      const auto number = read<Number>(numbers, i);
      const bool wins = C::beats(rival, holder);
      write<T>(to.data, i, wins ? rival : holder);
      write<Number>(numbers, i, wins ? static_cast<Number>(row) : number);
    }
  }
  constexpr auto narrow = static_cast<int>(dtype_of<Number>);
  cast_kernels().loops[narrow][static_cast<int>(DType::int64)](to.field(1), numbers, from.length);
}

template <class C>
void merge_positions(Partials earlier, Partials later, int64_t width, MergedCounts counts) {
  for (int64_t i = 0; i < width; i = next_alone(i)) {
    const auto holder = C::at(earlier.data, i);
    const auto rival = C::at(later.data, i);
    const auto held_at = read<int64_t>(earlier.field(1), i);
    const auto rival_at = read<int64_t>(later.field(1), i) + counts.earlier;
    const bool wins = C::beats(rival, holder);
    write(earlier.data, i, wins ? rival : holder);
    write(earlier.field(1), i, wins ? rival_at : held_at);
  }
}

template <class C>
constexpr FoldLoops value_loops{value_along<C>, value_down<C>, merge_values<C>};

template <class T, bool Greatest>
constexpr void add_loops(ExtremeKernels& table) {
  constexpr int dtype = static_cast<int>(dtype_of<T>);
  using C = Contest<T, Greatest>;
  const auto entry = [&](Wanted wanted) -> FoldLoops& {
    return table.loops[static_cast<int>(wanted)][Greatest][dtype];
  };
  entry(Wanted::value) = value_loops<C>;
  entry(Wanted::number) = value_loops<Contest<T, Greatest, !C::has_nan>>;
  entry(Wanted::position) = {position_along<C>, position_down<C>, merge_positions<C>};
}

constexpr ExtremeKernels make_table() {
  ExtremeKernels table{};
  for (int dtype = 0; dtype < dtype_count; ++dtype) {
    visit_dtype(static_cast<DType>(dtype), [&]<class T>() {
      if constexpr (std::is_arithmetic_v<T>) {
        add_loops<T, false>(table);
        add_loops<T, true>(table);
      }
    });
  }
  return table;
}

}  // namespace

const ExtremeKernels& extreme_kernels() {
  static constexpr ExtremeKernels table = make_table();
  return table;
}

}  // namespace stridewise::kernels::STRIDEWISE_TARGET
