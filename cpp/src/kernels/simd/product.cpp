#include "kernels/products/product.hpp"

#include "kernels/products/tile.hpp"
#include "kernels/vectors/prefetch.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {
namespace {

constexpr int direct_rows = 4;
constexpr int direct_vectors = is_avx512 ? 4 : 2;
constexpr int row_vectors = 8;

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

/// One row has the registers of several to itself, and needs as many sums to hide their latency.
template <class T>
void direct_row(const Product& p, int64_t row_bytes) {
  constexpr int64_t wide_bytes = row_vectors * vector_bytes;
  const int64_t wide = row_bytes / wide_bytes * wide_bytes;
  if (wide > 0) direct_tiles<T, 1, row_vectors>(p, 0, wide, Prefix(vector_bytes));
  if (wide == row_bytes) return;
  visit_width<row_vectors>(row_bytes - wide, [&]<int N>(Prefix last) {
    direct_tiles<T, 1, N>(p, wide, row_bytes, last);
  });
}

template <class T>
void direct(const Product& p) {
  constexpr int64_t strip_bytes = direct_vectors * vector_bytes;
  const auto strips = [&](int64_t begin, int64_t end) {
    if (begin == end) return;
    visit_width<direct_vectors>(at_most(end - begin, strip_bytes), [&]<int N>(Prefix last) {
      direct_tiles<T, direct_rows, N>(p, begin, end, last);
    });
  };
  const int64_t row_bytes = p.columns * sizeof(T);
  if (p.rows == 1) return direct_row<T>(p, row_bytes);
  const int64_t whole = row_bytes / strip_bytes * strip_bytes;
  strips(0, whole);
  strips(whole, row_bytes);
}

/// `Parts` is 2 for complex numbers, whose imaginary part sums the products with swapped parts.
template <class T, int Parts>
STRIDEWISE_INLINE void dot(char* c, const char* a, const char* b, int64_t bytes, bool adds) {
  using V = Vector<T>;
  V sums[Parts][4] = {};
  const auto add = [&](int i, V x, V y) {
    sums[0][i] = multiply_add(x, y, sums[0][i]);
    if constexpr (Parts == 2) sums[1][i] = multiply_add(x, swap_parts(y), sums[1][i]);
  };
  int64_t at = 0;
  while (at + 4 * vector_bytes <= bytes) {
    prefetch_stream<4 * vector_bytes>(a + at);
    STRIDEWISE_UNROLLED for (int i = 0; i < 4; ++i, at += vector_bytes)
        add(i, load<V>(a + at), load<V>(b + at));
  }
  for (; at < bytes; at += vector_bytes) {
    const Prefix rest(at_most(bytes - at, vector_bytes));
    add(0, rest.read<V>(a + at), rest.read<V>(b + at));
  }
  STRIDEWISE_UNROLLED for (int part = 0; part < Parts; ++part, c += sizeof(T)) {
    V total = (sums[part][0] + sums[part][1]) + (sums[part][2] + sums[part][3]);
    if constexpr (Parts == 2) total = part == 0 ? negate_real_parts(-total) : total;
    store<T>(c, adds ? load<T>(c) + sum_lanes(total) : sum_lanes(total));
  }
}

/// Several rows share each load of `b`, and keep more requests to memory open than one does.
template <class T>
STRIDEWISE_INLINE void dots_of_rows(const Product& p, char* c, const char* a, const char* b) {
  using V = Vector<T>;
  V sums[direct_rows][2] = {};
  const int64_t bytes = p.depth * sizeof(T);
  int64_t at = 0;
  const auto add = [&](int half, const auto& read) {
    const V y = read(b + at);
    STRIDEWISE_UNROLLED for (int i = 0; i < direct_rows; ++i) sums[i][half] =
        multiply_add(read(a + i * p.a.row_step + at), y, sums[i][half]);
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
    const T total = sum_lanes(sums[i][0] + sums[i][1]);
    store<T>(c, p.adds ? load<T>(c) + total : total);
  }
}

template <class T, int Parts>
void dots(const Product& product) {
  const Product p = product;
  const int64_t grouped = Parts == 1 ? p.rows / direct_rows * direct_rows : 0;
  for (int64_t matrix = 0; matrix < p.count; ++matrix) {
    for (int64_t i = 0; i < grouped; i += direct_rows) {
      for (int64_t j = 0; j < p.columns; ++j) {
        dots_of_rows<T>(
            p, p.c.data + matrix * p.c.matrix_step + i * p.c.row_step + j * p.c.column_step,
            p.a.data + matrix * p.a.matrix_step + i * p.a.row_step,
            p.b.data + matrix * p.b.matrix_step + j * p.b.column_step);
      }
    }
    for (int64_t i = grouped; i < p.rows; ++i) {
      for (int64_t j = 0; j < p.columns; ++j) {
        dot<T, Parts>(p.c.data + matrix * p.c.matrix_step + i * p.c.row_step + j * p.c.column_step,
                      p.a.data + matrix * p.a.matrix_step + i * p.a.row_step,
                      p.b.data + matrix * p.b.matrix_step + j * p.b.column_step,
                      p.depth * Parts * sizeof(T), p.adds);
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

template <class T>
constexpr ProductLoops loops{.direct = direct<T>,
                             .dots = dots<T, 1>,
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
