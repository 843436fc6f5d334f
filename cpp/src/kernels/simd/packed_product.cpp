// A few rows of `a` meet strips of `b`, each one tile wide, which stream from the L2 cache.
#include "kernels/moving/move.hpp"
#include "kernels/products/product.hpp"
#include "kernels/products/tile.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {
namespace {

constexpr int tile_rows = is_avx512 ? 8 : 6;
constexpr int tile_vectors = is_avx512 ? 3 : 2;
constexpr int64_t tile_bytes = tile_vectors * vector_bytes;
/// In so many steps, a tile asks for one cache line of `a` for each of its rows.
constexpr int steps_per_turn = 16;
/// How many steps ahead a strip is fetched into the L1 cache, and rows of `b` for their copy.
constexpr int prefetched_steps = 6;

template <class T>
constexpr int max_depth = sizeof(T) == 4 ? 384 : 256;

template <class T>
constexpr int64_t buffered_row_bytes = 2 * sizeof(T) * max_depth<T> + cache_line;

/// The last strip is padded with zeros.
template <class T>
void pack(char* strips, const Product& product) {
  constexpr int64_t width = tile_vectors * lanes<T>;
  const Product p = product;
  const int64_t dense_strips = p.b.column_step == sizeof(T) ? p.columns / width : 0;
  for (int64_t k = 0; k < p.depth; ++k) {
    const char* from = p.b.data + k * p.b.row_step;
    for (int64_t strip = 0; strip < dense_strips; ++strip) {
      char* to = strips + (strip * p.depth + k) * tile_bytes;
      STRIDEWISE_UNROLLED for (int j = 0; j < tile_vectors; ++j, from += vector_bytes) {
        __builtin_prefetch(from + prefetched_steps * p.b.row_step, 0, 2);
        store(to + j * vector_bytes, load<Vector<T>>(from));
      }
    }
  }
  for (int64_t first = dense_strips * width; first < p.columns; first += width) {
    char* strip = strips + first * p.depth * sizeof(T);
    const int64_t columns = at_most(p.columns - first, width);
    if (columns < width) std::memset(strip, 0, p.depth * tile_bytes);
    move_kernels().copy_tile({strip, tile_bytes, sizeof(T)},
                             {p.b.data + first * p.b.column_step, p.b.row_step, p.b.column_step},
                             p.depth, columns, sizeof(T));
  }
}

/// The rows of `a` as a tile reads them. If there are too few, the last is repeated.
struct Band {
  const char* data;
  int64_t offsets[tile_rows];
  int64_t step;
};

/// Where a tile finds the lines of `a` that it fetches for the next band, if it fetches any.
struct Ahead {
  const char* data;
  int64_t line_step;
};

template <class T, int Vectors>
[[gnu::noinline]] void multiply_tile(const Band& band, const char* strip, Ahead ahead, char* c,
                                     Prefix last, const Product& p) {
  for (int64_t i = 0; i < p.rows; ++i) {
    STRIDEWISE_UNROLLED for (int j = 0; j < Vectors * vector_bytes; j += cache_line) {
      __builtin_prefetch(c + i * p.c.row_step + j, 1);
    }
    __builtin_prefetch(c + i * p.c.row_step + Vectors * vector_bytes - 1, 1);
  }
  Tile<T, tile_rows, Vectors> tile;
  const char* a = band.data;
  const auto step = [&]() __attribute__((always_inline)) {
    Vector<T> b[Vectors];
    STRIDEWISE_UNROLLED for (int j = 0; j < Vectors; ++j) {
      b[j] = load<Vector<T>>(strip + j * vector_bytes);
      if (vector_bytes > 16 && j * vector_bytes % cache_line == 0)
        __builtin_prefetch(strip + prefetched_steps * tile_bytes + j * vector_bytes);
    }
    tile.add([&](int i) { return a + band.offsets[i]; }, b);
    a += band.step;
    strip += tile_bytes;
  };
  int64_t remaining = p.depth;
  if constexpr (std::is_floating_point_v<T>) {
    for (; remaining >= steps_per_turn; remaining -= steps_per_turn) {
      if (ahead.data) {
        STRIDEWISE_UNROLLED for (int i = 0; i < 8; ++i)
            __builtin_prefetch(ahead.data + i * ahead.line_step, 0, 2);
        ahead.data += steps_per_turn * p.a.column_step;
      }
      // A step nearly fills the processor's front end, so several share the loop's upkeep.
      // Unrolled in the source, they would make GCC spill sums.
#pragma GCC unroll 4
      for (int k = 0; k < steps_per_turn; ++k) step();
    }
  }
  for (; remaining > 0; --remaining) step();
  tile.write(c, p.c.row_step, p.rows, last, p.adds, p.subtracts);
}

Band band_at(const char* data, int64_t rows, int64_t row_step, int64_t step) {
  Band band{data, {}, step};
  for (int i = 0; i < tile_rows; ++i) band.offsets[i] = at_most(i, rows - 1) * row_step;
  return band;
}

/// Rows that are dense, or are the parts of complex ones, are read where they are. But rows whole
/// pages apart would crowd one set of the L1 cache, so they are copied, with a line between them.
template <class T>
Band read_rows(char* buffer, const Product& p) {
  constexpr int64_t page = 4096;
  if (p.a.row_step % page != 0 || p.columns <= 2 * tile_vectors * lanes<T>)
    return band_at(p.a.data, p.rows, p.a.row_step, p.a.column_step);
  for (int64_t i = 0; i < p.rows; ++i) {
    std::memcpy(buffer + i * buffered_row_bytes<T>, p.a.data + i * p.a.row_step,
                (p.depth - 1) * p.a.column_step + sizeof(T));
  }
  return band_at(buffer, p.rows, buffered_row_bytes<T>, p.a.column_step);
}

/// Copies the band's columns next to each other.
template <class T>
Band gather_columns(char* buffer, const Product& p) {
  constexpr int64_t column_bytes = tile_rows * sizeof(T);
  const Matrices a = p.a;
  if (a.row_step == sizeof(T) && p.rows == tile_rows) {
    for (int64_t k = 0, depth = p.depth; k < depth; ++k) {
      std::memcpy(buffer + k * column_bytes, a.data + k * a.column_step, column_bytes);
    }
  } else {
    move_kernels().copy_tile({buffer, sizeof(T), column_bytes}, {a.data, a.row_step, a.column_step},
                             p.rows, p.depth, sizeof(T));
  }
  return band_at(buffer, p.rows, sizeof(T), column_bytes);
}

template <class T>
void multiply(const char* strips, const Product& p) {
  alignas(cache_line) char buffer[tile_rows * buffered_row_bytes<T>];
  const bool by_rows = p.a.column_step >= 0 && p.a.column_step <= int64_t{2 * sizeof(T)};
  const Band band = by_rows ? read_rows<T>(buffer, p) : gather_columns<T>(buffer, p);
  const int64_t row_bytes = p.columns * sizeof(T);
  for (int64_t at = 0, tile = 0; at < row_bytes; at += tile_bytes, ++tile) {
    // Two tiles between them fetch all of the next band.
    const char* next = p.a.data + tile_rows * p.a.row_step;
    const Ahead ahead =
        by_rows ? Ahead{next + tile % 2 * cache_line, p.a.row_step}
                : Ahead{next + (tile_rows - 1) * p.a.row_step + tile % 2 * p.a.column_step,
                        2 * p.a.column_step};
    visit_width<tile_vectors>(at_most(row_bytes - at, tile_bytes), [&]<int N>(Prefix last) {
      multiply_tile<T, N>(band, strips + at * p.depth, tile < 2 ? ahead : Ahead{}, p.c.data + at,
                          last, p);
    });
  }
}

template <class T>
constexpr PackedLoops loops{.pack = pack<T>,
                            .multiply = multiply<T>,
                            .tile_rows = tile_rows,
                            .tile_columns = tile_vectors * lanes<T>,
                            .max_depth = max_depth<T>};

}  // namespace

const LoopsByType<PackedLoops>& packed_kernels() {
  static constexpr LoopsByType<PackedLoops> table{loops<float>, loops<double>, loops<std::uint32_t>,
                                                  loops<std::uint64_t>};
  return table;
}

}  // namespace stridewise::kernels::STRIDEWISE_TARGET
