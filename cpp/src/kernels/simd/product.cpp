#include "kernels/product.hpp"

#include "kernels/vector.hpp"

#define STRIDEWISE_UNROLLED _Pragma("GCC unroll 8")

namespace stridewise::kernels::STRIDEWISE_TARGET {
namespace {

using std::int64_t;

// Tiles are as large as the registers allow: AVX-512 has 32 of them, and the others 16.
constexpr bool is_avx512 = vector_bytes == 64;
constexpr int packed_rows = is_avx512 ? 8 : 6;
constexpr int packed_vectors = is_avx512 ? 3 : 2;
constexpr int direct_rows = 4;
constexpr int direct_vectors = is_avx512 ? 4 : 2;
constexpr int cache_line = 64;
/// The hardware does not prefetch across pages, which leaves one long row short of the bandwidth.
constexpr int dot_prefetch_bytes = 4096;
constexpr int packed_block_bytes = (is_avx512 ? 576 : 192) << 10;

template <class T>
constexpr int packed_depth = is_avx512 && sizeof(T) == 4 ? 384 : 256;

/// The step between copied rows of `a`. The extra line spreads them over the cache's sets.
template <class T>
constexpr int64_t panel_step = packed_depth<T> * sizeof(T) + cache_line;

constexpr int64_t at_most(int64_t value, int64_t limit) { return value < limit ? value : limit; }

template <class V>
STRIDEWISE_INLINE V multiply_add(V a, V b, V sum) {
  [[maybe_unused]] constexpr bool is_float = std::is_same_v<Lane<V>, float>;
  [[maybe_unused]] constexpr bool is_double = std::is_same_v<Lane<V>, double>;
#if defined(__AVX512F__)
  if constexpr (is_float) return _mm512_fmadd_ps(a, b, sum);
  if constexpr (is_double) return _mm512_fmadd_pd(a, b, sum);
#elif defined(__FMA__) && defined(__AVX2__)
  if constexpr (is_float) return _mm256_fmadd_ps(a, b, sum);
  if constexpr (is_double) return _mm256_fmadd_pd(a, b, sum);
#elif defined(__aarch64__)
  if constexpr (is_float) return vfmaq_f32(sum, a, b);
  if constexpr (is_double) return vfmaq_f64(sum, a, b);
#endif
  return a * b + sum;
}

/// Loads and stores the first bytes of a vector, in whole words. The other lanes read as zero.
class Prefix {
 public:
#if defined(__AVX512F__)
  explicit Prefix(int64_t bytes) : mask_(static_cast<__mmask16>((1U << (bytes / 4)) - 1)) {}
  template <class V>
  STRIDEWISE_INLINE V read(const char* from) const {
    return reinterpret_cast<V>(_mm512_maskz_loadu_epi32(mask_, from));
  }
  template <class V>
  STRIDEWISE_INLINE void write(char* to, V value) const {
    _mm512_mask_storeu_epi32(to, mask_, reinterpret_cast<__m512i>(value));
  }

 private:
  __mmask16 mask_;
#elif defined(__AVX2__)
  explicit Prefix(int64_t bytes)
      : mask_(_mm256_cmpgt_epi32(_mm256_set1_epi32(static_cast<int>(bytes)),
                                 _mm256_setr_epi32(0, 4, 8, 12, 16, 20, 24, 28))) {}
  template <class V>
  STRIDEWISE_INLINE V read(const char* from) const {
    return reinterpret_cast<V>(_mm256_maskload_epi32(reinterpret_cast<const int*>(from), mask_));
  }
  template <class V>
  STRIDEWISE_INLINE void write(char* to, V value) const {
    _mm256_maskstore_epi32(reinterpret_cast<int*>(to), mask_, reinterpret_cast<__m256i>(value));
  }

 private:
  __m256i mask_;
#else
  explicit Prefix(int64_t bytes) : bytes_(bytes) {}
  template <class V>
  STRIDEWISE_INLINE V read(const char* from) const {
    if (bytes_ == vector_bytes) return load<V>(from);
    V value{load<Lane<V>>(from)};
    if constexpr (sizeof(Lane<V>) == 4) {
      if (bytes_ > 4) value[1] = load<Lane<V>>(from + 4);
      if (bytes_ > 8) value[2] = load<Lane<V>>(from + 8);
    }
    return value;
  }
  template <class V>
  STRIDEWISE_INLINE void write(char* to, V value) const {
    if (bytes_ == vector_bytes) return store(to, value);
    store(to, value[0]);
    if constexpr (sizeof(Lane<V>) == 4) {
      if (bytes_ > 4) store(to + 4, value[1]);
      if (bytes_ > 8) store(to + 8, value[2]);
    }
  }

 private:
  int64_t bytes_;
#endif
};

/// A block of `c` in registers.
template <class T, int Rows, int Vectors>
struct Tile {
  using V = Vector<T>;

  /// Adds the product of a column of `a` and a row of `b`.
  template <class Column>
  STRIDEWISE_INLINE void add(const Column& a, const V (&b)[Vectors]) {
    STRIDEWISE_UNROLLED for (int i = 0; i < Rows; ++i) {
      const V factor = splat<V>(load<T>(a(i)));
      STRIDEWISE_UNROLLED for (int j = 0; j < Vectors; ++j) {
        sums[i][j] = multiply_add(factor, b[j], sums[i][j]);
      }
    }
  }

  STRIDEWISE_INLINE void write(char* c, int64_t row_step, int64_t rows, Prefix last,
                               bool adds) const {
    STRIDEWISE_UNROLLED for (int i = 0; i < Rows; ++i, c += row_step) {
      if (i == rows) return;
      STRIDEWISE_UNROLLED for (int j = 0; j < Vectors - 1; ++j) {
        char* to = c + j * vector_bytes;
        store(to, adds ? sums[i][j] + load<V>(to) : sums[i][j]);
      }
      char* to = c + (Vectors - 1) * vector_bytes;
      last.write(to, adds ? sums[i][Vectors - 1] + last.read<V>(to) : sums[i][Vectors - 1]);
    }
  }

  V sums[Rows][Vectors] = {};
};

/// Calls `visitor.template operator()<N>(last)` for the `N <= Most` vectors that `bytes` fill.
template <int Most, class Visitor>
STRIDEWISE_INLINE void visit_width(int64_t bytes, const Visitor& visitor) {
  if constexpr (Most > 1) {
    if (bytes <= (Most - 1) * vector_bytes) return visit_width<Most - 1>(bytes, visitor);
  }
  visitor.template operator()<Most>(Prefix(bytes - (Most - 1) * vector_bytes));
}

/// Copies `b` as strips that are one tile wide, padded with zeros.
template <class T>
void pack_strips(char* to, const char* b, const Product& p) {
  constexpr int64_t width = packed_vectors * lanes<T>;
  constexpr int64_t strip_step = packed_vectors * vector_bytes;
  const int64_t depth = p.depth;
  const int64_t row_step = p.b.row_step;
  const int64_t column_step = p.b.column_step;
  const int64_t dense_strips = column_step == sizeof(T) ? p.columns / width : 0;
  for (int64_t k = 0; k < depth; ++k) {
    for (int64_t strip = 0; strip < dense_strips; ++strip) {
      STRIDEWISE_UNROLLED for (int64_t j = 0; j < strip_step; j += vector_bytes) {
        store(to + (strip * depth + k) * strip_step + j,
              load<Vector<T>>(b + k * row_step + strip * strip_step + j));
      }
    }
  }
  for (int64_t first = dense_strips * width; first < p.columns; first += width) {
    char* strip = to + first * depth * sizeof(T);
    const int64_t columns = at_most(p.columns - first, width);
    if (columns < width) std::memset(strip, 0, depth * strip_step);
    for (int64_t k = 0; k < depth; ++k, strip += strip_step) {
      const char* from = b + k * row_step + first * column_step;
      for (int64_t j = 0; j < columns; ++j) {
        store(strip + j * sizeof(T), load<T>(from + j * column_step));
      }
    }
  }
}

/// Copies a tile's rows of `a`. If there are too few, the last is repeated.
template <class T>
void pack_panel(char* to, const char* a, int64_t rows, const Product& p) {
  const int64_t depth = p.depth;
  const int64_t step = p.a.column_step;
  const char* from[packed_rows];
  for (int i = 0; i < packed_rows; ++i) from[i] = a + at_most(i, rows - 1) * p.a.row_step;
  const int64_t dense = step == sizeof(T) ? depth / lanes<T> * lanes<T> : 0;
  const auto copy = [&]<class Piece>(int64_t k) {
    STRIDEWISE_UNROLLED for (int i = 0; i < packed_rows; ++i) {
      store(to + i * panel_step<T> + k * sizeof(T), load<Piece>(from[i] + k * step));
    }
  };
  for (int64_t k = 0; k < dense; k += lanes<T>) copy.template operator()<Vector<T>>(k);
  for (int64_t k = dense; k < depth; ++k) copy.template operator()<T>(k);
}

/// One tile from copied factors. Meanwhile it fetches `ahead`, a row of `a` that is needed next.
template <class T, int Vectors>
[[gnu::noinline]] void packed_tile(const char* panel, const char* strip, const char* ahead, char* c,
                                   int64_t rows, Prefix last, const Product& p) {
  for (int64_t i = 0; i < rows; ++i) {
    STRIDEWISE_UNROLLED for (int j = 0; j <= Vectors * vector_bytes; j += cache_line) {
      __builtin_prefetch(c + i * p.c.row_step + j, 1, 2);
    }
  }
  Tile<T, packed_rows, Vectors> tile;
  const int64_t end = p.depth * sizeof(T);
  for (int64_t k = 0; k < end; k += sizeof(T), strip += packed_vectors * vector_bytes) {
    Vector<T> b[Vectors];
    STRIDEWISE_UNROLLED for (int j = 0; j < Vectors; ++j) {
      b[j] = load<Vector<T>>(strip + j * vector_bytes);
      if constexpr (is_avx512) __builtin_prefetch(strip + (j + 6 * packed_vectors) * vector_bytes);
    }
    if constexpr (is_avx512) __builtin_prefetch(ahead + k, 0, 2);
    tile.add([&](int i) { return panel + k + i * panel_step<T>; }, b);
  }
  tile.write(c, p.c.row_step, rows, last, p.adds);
}

/// A few rows of `a` stay in the L1 cache while all of `b` streams past them from the L2 cache.
template <class T>
void packed(const Product& p) {
  constexpr int64_t strip_bytes = packed_vectors * vector_bytes;
  alignas(cache_line) char panel[packed_rows * panel_step<T>];
  const int64_t row_bytes = p.columns * sizeof(T);
  for (int64_t matrix = 0; matrix < p.count; ++matrix) {
    const char* a = p.a.data + matrix * p.a.matrix_step;
    pack_strips<T>(p.scratch, p.b.data + matrix * p.b.matrix_step, p);
    for (int64_t row = 0; row < p.rows; row += packed_rows) {
      const int64_t rows = at_most(p.rows - row, packed_rows);
      char* c = p.c.data + matrix * p.c.matrix_step + row * p.c.row_step;
      pack_panel<T>(panel, a + row * p.a.row_step, rows, p);
      for (int64_t at = 0, next = row + packed_rows; at < row_bytes; at += strip_bytes, ++next) {
        const char* ahead = a + at_most(next, p.rows - 1) * p.a.row_step;
        visit_width<packed_vectors>(at_most(row_bytes - at, strip_bytes), [&]<int N>(Prefix last) {
          packed_tile<T, N>(panel, p.scratch + at * p.depth, ahead, c + at, rows, last, p);
        });
      }
    }
  }
}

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

template <class T>
void direct(const Product& p) {
  constexpr int64_t strip_bytes = direct_vectors * vector_bytes;
  const auto strips = [&](int64_t begin, int64_t end) {
    if (begin == end) return;
    visit_width<direct_vectors>(at_most(end - begin, strip_bytes), [&]<int N>(Prefix last) {
      (p.rows == 1 ? direct_tiles<T, 1, N> : direct_tiles<T, direct_rows, N>)(p, begin, end, last);
    });
  };
  const int64_t row_bytes = p.columns * sizeof(T);
  const int64_t whole = row_bytes / strip_bytes * strip_bytes;
  strips(0, whole);
  strips(whole, row_bytes);
}

template <class T, int N>
STRIDEWISE_INLINE T sum_lanes(Vector<T, N> vector) {
  if constexpr (N == 2) {
    return vector[0] + vector[1];
  } else {
    Vector<T, N / 2> halves[2];
    std::memcpy(halves, &vector, sizeof vector);
    return sum_lanes<T, N / 2>(halves[0] + halves[1]);
  }
}

template <class T>
STRIDEWISE_INLINE T dot(const char* a, const char* b, int64_t bytes) {
  using V = Vector<T>;
  V sums[4] = {};
  int64_t at = 0;
  while (at + 4 * vector_bytes <= bytes) {
    STRIDEWISE_UNROLLED for (int i = 0; i < 4; ++i, at += vector_bytes) {
      if (i * vector_bytes % cache_line == 0) __builtin_prefetch(a + at + dot_prefetch_bytes);
      sums[i] = multiply_add(load<V>(a + at), load<V>(b + at), sums[i]);
    }
  }
  for (; at < bytes; at += vector_bytes) {
    const Prefix rest(at_most(bytes - at, vector_bytes));
    sums[0] = multiply_add(rest.read<V>(a + at), rest.read<V>(b + at), sums[0]);
  }
  return sum_lanes<T, lanes<T>>((sums[0] + sums[1]) + (sums[2] + sums[3]));
}

template <class T>
void dots(const Product& product) {
  const Product p = product;
  for (int64_t matrix = 0; matrix < p.count; ++matrix) {
    for (int64_t i = 0; i < p.rows; ++i) {
      for (int64_t j = 0; j < p.columns; ++j) {
        const T sum =
            dot<T>(p.a.data + matrix * p.a.matrix_step + i * p.a.row_step,
                   p.b.data + matrix * p.b.matrix_step + j * p.b.column_step, p.depth * sizeof(T));
        char* c = p.c.data + matrix * p.c.matrix_step + i * p.c.row_step + j * p.c.column_step;
        store<T>(c, p.adds ? load<T>(c) + sum : sum);
      }
    }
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

void rotate(double* x, double* y, int64_t count, double c, double s) {
  STRIDEWISE_INDEPENDENT for (int64_t i = 0; i < count; ++i) {
    const double first = x[i];
    x[i] = c * first + s * y[i];
    y[i] = c * y[i] - s * first;
  }
}

template <class T>
constexpr ProductLoops loops{.packed = packed<T>,
                             .direct = direct<T>,
                             .dots = dots<T>,
                             .tiny = is_avx512 ? tiny<T> : nullptr,
                             .tiny_bytes = is_avx512 ? vector_bytes : 0,
                             .tile_rows = packed_rows,
                             .tile_columns = packed_vectors * lanes<T>,
                             .packed_depth = packed_depth<T>,
                             .packed_columns = packed_block_bytes / (packed_depth<T> * sizeof(T))};

}  // namespace

const ProductKernels& product_kernels() {
  static constexpr ProductKernels table{loops<float>, loops<double>, loops<std::uint32_t>,
                                        loops<std::uint64_t>, rotate};
  return table;
}

}  // namespace stridewise::kernels::STRIDEWISE_TARGET
