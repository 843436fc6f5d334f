// Products that take one dot product for each element of the result.
#include "kernels/products/product.hpp"
#include "kernels/products/tile.hpp"
#include "kernels/vectors/prefetch.hpp"
#include "kernels/vectors/stepped.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {
namespace {

constexpr int grouped_rows = 4;

/// Writes one element from the sums of its lanes. `Parts` is 2 for complex numbers, whose imaginary
/// part sums the products with swapped parts.
template <class V, int Parts>
STRIDEWISE_INLINE void write_dot(char* c, V (&totals)[Parts], const Product& p) {
  using T = Lane<V>;
  if constexpr (Parts == 2) {
    totals[0] = p.conjugates ? totals[0] : negate_real_parts(-totals[0]);
    totals[1] = p.conjugates ? negate_real_parts(-totals[1]) : totals[1];
  }
  STRIDEWISE_UNROLLED for (int part = 0; part < Parts; ++part, c += sizeof(T)) {
    const T total = sum_lanes(totals[part]);
    store<T>(c, p.adds ? load<T>(c) + (p.subtracts ? -total : total) : total);
  }
}

/// Reads a dense vector at offsets in bytes.
template <class T>
struct DenseFactor {
  STRIDEWISE_INLINE Vector<T> whole(int64_t at) const { return load<Vector<T>>(data + at); }
  STRIDEWISE_INLINE Vector<T> first(int64_t at, int64_t bytes) const {
    return Prefix(bytes).read<Vector<T>>(data + at);
  }

  const char* data;
};

/// Reads a vector of any step, at the offsets that a dense copy would have.
template <class T, bool IsAlternate>
struct SteppedFactor {
  STRIDEWISE_INLINE Vector<T> whole(int64_t at) const {
    if constexpr (IsAlternate) return load_alternate<T>(data + 2 * at);
    return load_stepped<T>(data + (at >> __builtin_ctz(sizeof(T))) * step, step);
  }
  STRIDEWISE_INLINE Vector<T> first(int64_t at, int64_t bytes) const {
    constexpr int64_t size = sizeof(T);
    const char* const from = data + at / size * step;
    return [&]<int... I>(std::integer_sequence<int, I...>) {
      return Vector<T>{(I * size < bytes ? load<T>(from + I * step) : T{})...};
    }(std::make_integer_sequence<int, lanes<T>>{});
  }

  const char* data;
  int64_t step;
};

template <class T, int Parts, class Factor>
STRIDEWISE_INLINE void dot(const Product& p, char* c, Factor a, Factor b) {
  using V = Vector<T>;
  V sums[Parts][4] = {};
  const auto add = [&](int i, V x, V y) __attribute__((always_inline)) {
    sums[0][i] = multiply_add(x, y, sums[0][i]);
    if constexpr (Parts == 2) sums[1][i] = multiply_add(x, swap_parts(y), sums[1][i]);
  };
  const int64_t bytes = p.depth * Parts * sizeof(T);
  int64_t at = 0;
  const auto add_next = [&](int i) __attribute__((always_inline)) {
    add(i, a.whole(at), b.whole(at));
    at += vector_bytes;
  };
  while (at + 4 * vector_bytes <= bytes) {
    // Asking ahead gains on Intel's processors with AVX-512, and loses on AMD's without it.
    if constexpr (is_avx512 && std::is_same_v<Factor, DenseFactor<T>>) {
      prefetch_stream<4 * vector_bytes>(a.data + at);
    }
    // Spelled out, since GCC would keep the sums of a loop in memory.
    add_next(0);
    add_next(1);
    add_next(2);
    add_next(3);
  }
  for (; at < bytes; at += vector_bytes) {
    const int64_t rest = at_most(bytes - at, vector_bytes);
    add(0, a.first(at, rest), b.first(at, rest));
  }
  V totals[Parts];
  STRIDEWISE_UNROLLED for (int part = 0; part < Parts; ++part) {
    totals[part] = (sums[part][0] + sums[part][1]) + (sums[part][2] + sums[part][3]);
  }
  write_dot(c, totals, p);
}

/// Several rows share each load of `b`, and keep more requests to memory open than one does. Each
/// has two sums: of alternate vectors, or of a complex number's two parts.
template <class T, int Parts>
STRIDEWISE_INLINE void dots_of_rows(const Product& p, char* c, const char* a, const char* b) {
  using V = Vector<T>;
  V sums[grouped_rows][2] = {};
  const int64_t bytes = p.depth * Parts * sizeof(T);
  int64_t at = 0;
  const auto add = [&](int half, const auto& read) __attribute__((always_inline)) {
    const V y = read(b + at);
    STRIDEWISE_UNROLLED for (int i = 0; i < grouped_rows; ++i) {
      const V x = read(a + i * p.a.row_step + at);
      if constexpr (Parts == 2) {
        sums[i][0] = multiply_add(x, y, sums[i][0]);
        sums[i][1] = multiply_add(x, swap_parts(y), sums[i][1]);
      } else {
        sums[i][half] = multiply_add(x, y, sums[i][half]);
      }
    }
    at += vector_bytes;
  };
  const auto whole = [](const char* from) { return load<V>(from); };
  while (at + 2 * vector_bytes <= bytes) {
    add(0, whole);
    add(1, whole);
  }
  if (at + vector_bytes <= bytes) add(0, whole);
  if (at < bytes)
    add(1, [rest = Prefix(bytes - at)](const char* from) { return rest.read<V>(from); });
  STRIDEWISE_UNROLLED for (int i = 0; i < grouped_rows; ++i, c += p.c.row_step) {
    V totals[Parts] = {Parts == 2 ? sums[i][0] : sums[i][0] + sums[i][1]};
    if constexpr (Parts == 2) totals[1] = sums[i][1];
    write_dot(c, totals, p);
  }
}

template <class T, int Parts>
void dots(const Product& product) {
  const Product p = product;
  const int64_t grouped = p.rows / grouped_rows * grouped_rows;
  for (int64_t matrix = 0; matrix < p.count; ++matrix) {
    for (int64_t i = 0; i < p.rows; i += i < grouped ? grouped_rows : 1) {
      for (int64_t j = 0; j < p.columns; ++j) {
        char* const c =
            p.c.data + matrix * p.c.matrix_step + i * p.c.row_step + j * p.c.column_step;
        const char* const a = p.a.data + matrix * p.a.matrix_step + i * p.a.row_step;
        const char* const b = p.b.data + matrix * p.b.matrix_step + j * p.b.column_step;
        if (i < grouped) {
          dots_of_rows<T, Parts>(p, c, a, b);
        } else if (a == b) {
          // A norm needs half the loads.
          dot<T, Parts>(p, c, DenseFactor<T>{a}, DenseFactor<T>{a});
        } else {
          dot<T, Parts>(p, c, DenseFactor<T>{a}, DenseFactor<T>{b});
        }
      }
    }
  }
}

/// For vectors that lie side by side, as the columns of a matrix do. A lane then has one of them,
/// and each of the sums that `dot` keeps in its lanes has a row here. Returns how many it did.
template <class T>
int64_t dots_down(const Product& p) {
  using V = Vector<T>;
  constexpr int ways = 4 * lanes<T>;
  constexpr int width = 512 / vector_bytes;
  const int64_t whole = p.count - p.count % lanes<T>;
  const int64_t grouped = p.depth - p.depth % ways;
  for (int64_t first = 0; first < whole; first += width * lanes<T>) {
    const int64_t count = at_most((whole - first) / lanes<T>, width);
    V sums[ways][width] = {};
    for (int64_t k = 0; k < p.depth; ++k) {
      const char* const a = p.a.data + first * sizeof(T) + k * p.a.column_step;
      const char* const b = p.b.data + first * sizeof(T) + k * p.b.row_step;
      V* const row = sums[k < grouped ? k % ways : k % lanes<T>];
      for (int64_t j = 0; j < count; ++j)
        row[j] = multiply_add(load<V>(a + j * vector_bytes), load<V>(b + j * vector_bytes), row[j]);
    }
    for (int64_t j = 0; j < count; ++j) {
      constexpr int n = lanes<T>;
      V totals[n];
      for (int i = 0; i < n; ++i)
        totals[i] = (sums[i][j] + sums[n + i][j]) + (sums[2 * n + i][j] + sums[3 * n + i][j]);
      for (int half = n / 2; half > 0; half /= 2) {
        for (int i = 0; i < half; ++i) totals[i] += totals[half + i];
      }
      char* const c = p.c.data + first * sizeof(T) + j * vector_bytes;
      store(c, p.adds ? load<V>(c) + (p.subtracts ? -totals[0] : totals[0]) : totals[0]);
    }
  }
  return whole;
}

template <class T, bool AreAlternate = false>
void stepped_dot(const Product& product) {
  const Product p = product;
  const bool go_down =
      p.a.matrix_step == sizeof(T) && p.b.matrix_step == sizeof(T) && p.c.matrix_step == sizeof(T);
  if (!AreAlternate && p.a.column_step == 2 * sizeof(T) && p.b.row_step == 2 * sizeof(T)) {
    return stepped_dot<T, true>(p);
  }
  for (int64_t matrix = go_down ? dots_down<T>(p) : 0; matrix < p.count; ++matrix) {
    dot<T, 1>(p, p.c.data + matrix * p.c.matrix_step,
              SteppedFactor<T, AreAlternate>{p.a.data + matrix * p.a.matrix_step, p.a.column_step},
              SteppedFactor<T, AreAlternate>{p.b.data + matrix * p.b.matrix_step, p.b.row_step});
  }
}

template <class T>
constexpr DotLoops loops{.dense = dots<T, 1>, .stepped = stepped_dot<T>};

}  // namespace

const DotKernels& dot_kernels() {
  static constexpr DotKernels table{
      {loops<float>, loops<double>, loops<std::uint32_t>, loops<std::uint64_t>},
      dots<float, 2>,
      dots<double, 2>};
  return table;
}

}  // namespace stridewise::kernels::STRIDEWISE_TARGET
