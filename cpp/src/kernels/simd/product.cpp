#include "kernels/products/product.hpp"

#include "kernels/products/tile.hpp"
#include "kernels/vectors/prefetch.hpp"
#include "kernels/vectors/stepped.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {
namespace {

constexpr int direct_rows = 4;
constexpr int direct_vectors = is_avx512 ? 4 : 2;
constexpr int held_sums = 8;
constexpr int min_whole_rows = 3;
constexpr int max_whole_rows = 8;

/// The tiles that start in the bytes [begin, end) of the rows of `c`.
template <class T, int Rows, int Vectors>
[[gnu::noinline]] void direct_tiles(const Product p, int64_t begin, int64_t end, Prefix last) {
  for (int64_t matrix = 0; matrix < p.count; ++matrix) {
    for (int64_t at = begin; at < end; at += Vectors * vector_bytes) {
      for (int64_t row = 0; row < p.rows; row += Rows) {
        const int64_t rows = at_most(p.rows - row, Rows);
        int64_t offsets[Rows];
        STRIDEWISE_UNROLLED for (int i = 0; i < Rows; ++i) {
          offsets[i] = at_most(i, rows - 1) * p.a.row_step;
        }
        const char* a = p.a.data + matrix * p.a.matrix_step + row * p.a.row_step;
        const char* from = p.b.data + matrix * p.b.matrix_step + at;
        Tile<T, Rows, Vectors> tile;
        for (int64_t k = p.depth; k > 0; --k, a += p.a.column_step, from += p.b.row_step) {
          Vector<T> b[Vectors];
          STRIDEWISE_UNROLLED for (int j = 0; j < Vectors - 1; ++j) {
            b[j] = load<Vector<T>>(from + j * vector_bytes);
          }
          b[Vectors - 1] = last.read<Vector<T>>(from + (Vectors - 1) * vector_bytes);
          tile.add([&](int i) { return a + offsets[i]; }, b);
        }
        tile.write(p.c.data + matrix * p.c.matrix_step + row * p.c.row_step + at, p.c.row_step,
                   rows, last, p.adds);
      }
    }
  }
}

/// One or two rows have the registers of several, and need as many sums to hide their latency.
template <class T, int Rows>
void direct_few_rows(const Product& p, int64_t row_bytes) {
  constexpr int row_vectors = held_sums / Rows;
  constexpr int64_t wide_bytes = row_vectors * vector_bytes;
  const int64_t wide = row_bytes / wide_bytes * wide_bytes;
  if (wide > 0) direct_tiles<T, Rows, row_vectors>(p, 0, wide, Prefix(vector_bytes));
  if (wide == row_bytes) return;
  visit_width<row_vectors>(row_bytes - wide, [&]<int N>(Prefix last) {
    direct_tiles<T, Rows, N>(p, wide, row_bytes, last);
  });
}

/// Takes each matrix of a stack as one tile. Its rows are stored whole, since the next ones
/// overwrite what sticks out; so `c` must be dense, and go on after the last.
template <class T, int Rows, int Vectors>
[[gnu::noinline]] void whole_matrices(const Product p, Prefix last) {
  const char* left = p.a.data;
  const char* right = p.b.data;
  char* c = p.c.data;
  for (int64_t count = p.count; count > 0; --count) {
    const char* a = left;
    const char* from = right;
    Tile<T, Rows, Vectors> tile;
    for (int64_t k = p.depth; k > 0; --k, a += p.a.column_step, from += p.b.row_step) {
      Vector<T> b[Vectors];
      if constexpr (Vectors == 2) b[0] = load<Vector<T>>(from);
      b[Vectors - 1] = last.read<Vector<T>>(from + (Vectors - 1) * vector_bytes);
      tile.add([&](int i) { return a + i * p.a.row_step; }, b);
    }
    STRIDEWISE_UNROLLED for (int i = 0; i < Rows; ++i, c += p.c.row_step) {
      STRIDEWISE_UNROLLED for (int j = 0; j < Vectors; ++j)
          store(c + j * vector_bytes, tile.sums[i][j]);
    }
    left += p.a.matrix_step;
    right += p.b.matrix_step;
  }
}

/// Multiplies the first matrices of a stack of small ones that way, and returns how many.
template <class T>
int64_t try_whole_matrices(Product p) {
  constexpr int most_vectors = is_avx512 ? 1 : 2;
  const int64_t row_bytes = p.columns * sizeof(T);
  if (p.adds || p.rows < min_whole_rows || p.rows > max_whole_rows ||
      row_bytes > most_vectors * vector_bytes || p.c.row_step != row_bytes ||
      p.c.matrix_step != p.rows * row_bytes) {
    return 0;
  }
  p.count -= (vector_bytes + p.c.matrix_step - 1) / p.c.matrix_step;
  if (p.count < 1) return 0;
  visit_width<most_vectors>(row_bytes, [&]<int N>(Prefix last) {
    [&]<int... I>(std::integer_sequence<int, I...>) {
      ((p.rows == min_whole_rows + I ? whole_matrices<T, min_whole_rows + I, N>(p, last) : void()),
       ...);
    }(std::make_integer_sequence<int, max_whole_rows - min_whole_rows + 1>{});
  });
  return p.count;
}

/// The same for a tall `a`, whose bands of rows are a stack beside one `b`. Returns the rows done.
template <class T>
int64_t try_whole_bands(Product p) {
  p.count = p.rows / max_whole_rows;
  p.rows = max_whole_rows;
  p.a.matrix_step = p.rows * p.a.row_step;
  p.b.matrix_step = 0;
  p.c.matrix_step = p.rows * p.c.row_step;
  return try_whole_matrices<T>(p) * p.rows;
}

template <class T>
void direct(const Product& given) {
  constexpr int64_t strip_bytes = direct_vectors * vector_bytes;
  Product p = given;
  if constexpr (std::is_floating_point_v<T>) {
    if (p.count > 1) {
      const int64_t done = try_whole_matrices<T>(p);
      p.count -= done;
      p.a.data += done * p.a.matrix_step;
      p.b.data += done * p.b.matrix_step;
      p.c.data += done * p.c.matrix_step;
    } else if (p.rows >= 2 * max_whole_rows) {
      const int64_t done = try_whole_bands<T>(p);
      p.rows -= done;
      p.a.data += done * p.a.row_step;
      p.c.data += done * p.c.row_step;
    }
  }
  const auto strips = [&](int64_t begin, int64_t end) {
    if (begin == end) return;
    visit_width<direct_vectors>(at_most(end - begin, strip_bytes), [&]<int N>(Prefix last) {
      direct_tiles<T, direct_rows, N>(p, begin, end, last);
    });
  };
  const int64_t row_bytes = p.columns * sizeof(T);
  if (p.rows == 1) return direct_few_rows<T, 1>(p, row_bytes);
  if (p.rows == 2) return direct_few_rows<T, 2>(p, row_bytes);
  const int64_t whole = row_bytes / strip_bytes * strip_bytes;
  strips(0, whole);
  strips(whole, row_bytes);
}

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
    store<T>(c, p.adds ? load<T>(c) + total : total);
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
  V sums[direct_rows][2] = {};
  const int64_t bytes = p.depth * Parts * sizeof(T);
  int64_t at = 0;
  const auto add = [&](int half, const auto& read) __attribute__((always_inline)) {
    const V y = read(b + at);
    STRIDEWISE_UNROLLED for (int i = 0; i < direct_rows; ++i) {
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
  STRIDEWISE_UNROLLED for (int i = 0; i < direct_rows; ++i, c += p.c.row_step) {
    V totals[Parts] = {Parts == 2 ? sums[i][0] : sums[i][0] + sums[i][1]};
    if constexpr (Parts == 2) totals[1] = sums[i][1];
    write_dot(c, totals, p);
  }
}

template <class T, int Parts>
void dots(const Product& product) {
  const Product p = product;
  const int64_t grouped = p.rows / direct_rows * direct_rows;
  for (int64_t matrix = 0; matrix < p.count; ++matrix) {
    for (int64_t i = 0; i < p.rows; i += i < grouped ? direct_rows : 1) {
      for (int64_t j = 0; j < p.columns; ++j) {
        char* const c =
            p.c.data + matrix * p.c.matrix_step + i * p.c.row_step + j * p.c.column_step;
        const char* const a = p.a.data + matrix * p.a.matrix_step + i * p.a.row_step;
        const char* const b = p.b.data + matrix * p.b.matrix_step + j * p.b.column_step;
        if (i < grouped) {
          dots_of_rows<T, Parts>(p, c, a, b);
        } else if (a == b) {
          dot<T, Parts>(p, c, DenseFactor<T>{a},
                        DenseFactor<T>{a});  // A norm needs half the loads.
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
      store(c, p.adds ? load<V>(c) + totals[0] : totals[0]);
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

/// Holds each matrix in one register, and permutes the factors so that every lane has the terms of
/// its own element: a product of depth 4 is then four multiplications.
template <class T>
void tiny([[maybe_unused]] const Product& product) {
#if defined(__AVX512F__)
  using V = Vector<T>;
  constexpr int words = lanes<int>;
  const Product p = product;
  int a_words[lanes<T>][words];
  int b_words[lanes<T>][words];
  for (int word = 0; word < words; ++word) {
    const auto element = static_cast<int>(at_most(word * 4 / sizeof(T), p.rows * p.columns - 1));
    const int row = element / static_cast<int>(p.columns);
    const int64_t column = element - row * p.columns;
    const int64_t part = word % (sizeof(T) / 4);
    for (int64_t k = 0; k < p.depth; ++k) {
      a_words[k][word] = static_cast<int>((row * p.a.row_step + k * p.a.column_step) / 4 + part);
      b_words[k][word] = static_cast<int>((k * p.b.row_step + column * p.b.column_step) / 4 + part);
    }
  }
  const auto pick = [](V from, const int* chosen) {
    return reinterpret_cast<V>(_mm512_maskz_permutexvar_epi32(0xffff, load<__m512i>(chosen),
                                                              reinterpret_cast<__m512i>(from)));
  };
  const Prefix a_span((p.rows - 1) * p.a.row_step + (p.depth - 1) * p.a.column_step + sizeof(T));
  const Prefix b_span((p.depth - 1) * p.b.row_step + (p.columns - 1) * p.b.column_step + sizeof(T));
  const Prefix c_span(p.rows * p.columns * sizeof(T));
  for (int64_t matrix = 0; matrix < p.count; ++matrix) {
    const V a = a_span.read<V>(p.a.data + matrix * p.a.matrix_step);
    const V b = b_span.read<V>(p.b.data + matrix * p.b.matrix_step);
    V sum{};
    for (int64_t k = 0; k < p.depth; ++k) {
      sum = multiply_add(pick(a, a_words[k]), pick(b, b_words[k]), sum);
    }
    c_span.write(p.c.data + matrix * p.c.matrix_step, sum);
  }
#endif
}

template <class T>
constexpr ProductLoops loops{.direct = direct<T>,
                             .dots = dots<T, 1>,
                             .stepped_dot = stepped_dot<T>,
                             .tiny = is_avx512 ? tiny<T> : nullptr,
                             .direct_bytes = direct_vectors * vector_bytes,
                             .tiny_bytes = is_avx512 ? vector_bytes : 0};

}  // namespace

const ProductKernels& product_kernels() {
  static constexpr ProductKernels table{
      {loops<float>, loops<double>, loops<std::uint32_t>, loops<std::uint64_t>},
      dots<float, 2>,
      dots<double, 2>};
  return table;
}

}  // namespace stridewise::kernels::STRIDEWISE_TARGET
