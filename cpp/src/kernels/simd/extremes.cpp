// Least and greatest elements, and where they are.
#include "kernels/elementwise/cast.hpp"
#include "kernels/math/arithmetic.hpp"
#include "kernels/reducing/fold.hpp"
#include "kernels/vectors/element.hpp"
#include "kernels/vectors/prefetch.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {
namespace {

using std::int64_t;

/// `i + 1`, in a way that keeps a short or rare loop from being vectorized, which is slow to
/// compile.
STRIDEWISE_INLINE int64_t next_alone(int64_t i) {
  asm("" : "+r"(i));
  return i + 1;
}

/// For runs that fill no whole vector.
template <class T>
using ShortVector = Vector<T, 16 / sizeof(T)>;

/// The number of lanes of a vector, or 1 for a scalar.
template <class V>
constexpr int width_of = 1;
template <class V>
  requires(!std::is_arithmetic_v<V>)
constexpr int width_of<V> = sizeof(V) / sizeof(Lane<V>);

/// Calls `step<V>(i)` on the widest vectors, or scalars, that fit a run. Seeing an element twice
/// does an extreme no harm, so the last vector overlaps the others.
template <class T, class Step>
STRIDEWISE_INLINE void cover(int64_t length, const Step& step) {
  const auto in_steps_of = [&]<class V>() __attribute__((always_inline)) {
    constexpr int64_t width = width_of<V>;
    for (int64_t i = 0; i < length; i = next_alone(i + width - 1)) {
      step.template operator()<V>(i + width < length ? i : length - width);
    }
  };
  if (length >= lanes<T>) return in_steps_of.template operator()<Vector<T>>();
  if constexpr (sizeof(ShortVector<T>) < vector_bytes && sizeof(T) < 8) {
    if (length * sizeof(T) >= 16) return in_steps_of.template operator()<ShortVector<T>>();
  }
  in_steps_of.template operator()<T>();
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
    if constexpr (!has_nan) {
      if constexpr (Greatest) return holder < rival ? rival : holder;
      return rival < holder ? rival : holder;
    } else {
      const V better = Greatest ? math::max(rival, holder) : math::min(rival, holder);
      const V tested = NanWins ? rival : holder;
      return tested != tested ? rival : better;
    }
  }

  /// Whether `holder` stays ahead of a later element, where NaN wins.
  template <class V>
  static STRIDEWISE_INLINE auto holds(V holder, V rival) {
    if constexpr (Greatest) return (rival <= holder) | (holder != holder);
    return (rival >= holder) | (holder != holder);
  }

  static STRIDEWISE_INLINE bool is_unbeatable(T holder) { return is_bool && holder == T{Greatest}; }
};

template <int Distance, class V, int... Lanes>
STRIDEWISE_INLINE V swap_lanes(V values, std::integer_sequence<int, Lanes...>) {
  return shuffle<(Lanes ^ Distance)...>(values, values);
}

/// The winner among the first `Count` lanes.
template <class C, int Count, class V>
STRIDEWISE_INLINE typename C::T winning_lane(V values) {
  using T = typename C::T;
  if constexpr (Count == 1) {
    return values[0];
  } else if constexpr (sizeof(T) >= 4) {
    constexpr std::make_integer_sequence<int, width_of<V>> each_lane;
    return winning_lane<C, Count / 2>(C::winner(values, swap_lanes<Count / 2>(values, each_lane)));
  } else {  // The baseline cannot shuffle narrow lanes.
    using Half = Vector<T, Count / 2>;
    const auto* bytes = reinterpret_cast<const char*>(&values);
    return winning_lane<C, Count / 2>(
        C::winner(load<Half>(bytes), load<Half>(bytes + sizeof(Half))));
  }
}

template <class C>
STRIDEWISE_INLINE typename C::T winner_of_short(const char* run, int64_t length) {
  using T = typename C::T;
  using V = ShortVector<T>;
  constexpr int width = width_of<V>;
  if (sizeof(V) < vector_bytes && sizeof(T) < 8 && length >= width) {
    V best = C::template at<V>(run, length - width);
    for (int64_t i = 0; i + width < length; i = next_alone(i + width - 1)) {
      best = C::winner(best, C::template at<V>(run, i));
    }
    return winning_lane<C, width>(best);
  }
  T best = C::at(run, 0);
  for (int64_t i = 1; i < length; i = next_alone(i)) best = C::winner(best, C::at(run, i));
  return best;
}

template <class C>
[[gnu::noinline]] typename C::T winner_of(const char* run, int64_t length) {
  using T = typename C::T;
  constexpr int width = lanes<T>;
  if (length < width) return winner_of_short<C>(run, length);
  const auto vector = [&](int64_t i) { return C::template at<Vector<T>>(run, i); };
  Vector<T> best = vector(length - width);
  int64_t i = 0;
  for (; i + 4 * width <= length; i += 4 * width) {
    prefetch_stream<4 * vector_bytes>(run + i * sizeof(T));
    const Vector<T> first = C::winner(vector(i), vector(i + width));
    const Vector<T> second = C::winner(vector(i + 2 * width), vector(i + 3 * width));
    best = C::winner(best, C::winner(first, second));
  }
  for (; i + width < length; i += width) best = C::winner(best, vector(i));
  return winning_lane<C, width>(best);
}

/// A run is searched in stretches, so that only one of them is read again to find the position.
template <class T>
constexpr int64_t stretch = 4096 / sizeof(T);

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
    if (!C::holds(best.value, value)) best = {value, i};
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

/// Partial results stay in registers for this many runs, which are read side by side.
constexpr int64_t runs_per_pass = 8;

/// Calls `step<V>(i, holders, first, end)`, which pits the runs [first, end) against the winners
/// so far, for all positions and all runs after the first.
template <class T, class Step>
STRIDEWISE_INLINE void in_passes(Partials to, Runs from, const Step& step) {
  for (int64_t first = 1; first == 1 || first < from.count; first += runs_per_pass) {
    const int64_t end = first + runs_per_pass < from.count ? first + runs_per_pass : from.count;
    const char* holders = first == 1 ? from.data : to.data;
    cover<T>(from.length, [&]<class V>(int64_t i) __attribute__((always_inline)) {
      step.template operator()<V>(i, holders, first, end);
    });
  }
}

template <class C>
[[gnu::noinline]] void value_down(Partials to, Runs from) {
  using T = typename C::T;
  in_passes<T>(to, from, [&]<class V>(int64_t i, const char* holders, int64_t first, int64_t end) {
    V best = C::template at<V>(holders, i);
    for (int64_t row = first; row < end; row = next_alone(row)) {
      best = C::winner(best, C::template at<V>(from.data + row * from.stride, i));
    }
    store(to.data + i * sizeof(T), best);
  });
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
  if (length < lanes<T>) {
    while (i < length - 1 && !C::holds(C::at(run, i), value)) ++i;
    return i;
  }
  for (; i < length; i += lanes<T>) {
    const int64_t start = i + lanes<T> < length ? i : length - lanes<T>;
    const auto values = C::template at<Vector<T>>(run, start);
    const int byte =
        value == value ? first_true_byte(values == value) : first_true_byte(values != values);
    if (byte < vector_bytes) return start + byte / sizeof(T);
  }
  return length - 1;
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

template <class T>
using UnsignedLike = std::make_unsigned_t<Lane<decltype(Vector<T>{} < std::declval<Vector<T>>())>>;

/// Run numbers are kept as wide as the elements, so that both fill the same lanes.
template <class C>
void position_down(Partials to, Runs from) {
  using T = typename C::T;
  using Number = UnsignedLike<T>;
  alignas(64) char numbers[max_down_bytes];
  std::memset(numbers, 0, from.length * sizeof(T));
  in_passes<T>(to, from, [&]<class V>(int64_t i, const char* holders, int64_t first, int64_t end) {
    using Numbers = std::conditional_t<std::is_same_v<V, T>, Number, Vector<Number, width_of<V>>>;
    V best = C::template at<V>(holders, i);
    auto number = load<Numbers>(numbers + i * sizeof(T));
    Numbers current = Numbers{} + static_cast<Number>(first);
    for (int64_t row = first; row < end; row = next_alone(row), current += 1) {
      const V rival = C::template at<V>(from.data + row * from.stride, i);
      const auto stays = C::holds(best, rival);
      best = stays ? best : rival;
      number = stays ? number : current;
    }
    store(to.data + i * sizeof(T), best);
    store(numbers + i * sizeof(T), number);
  });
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
    const bool wins = !C::holds(holder, rival);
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
