#include "linalg/packed_product.hpp"

#include <atomic>

#include "core/dimension.hpp"
#include "system/per_thread.hpp"
#include "system/processors.hpp"

namespace stridewise::linalg {
namespace {

using kernels::PackedLoops;
using kernels::Product;

/// A thread that helps another must first copy its columns of `b`, which so few rows do not repay.
constexpr int64_t max_unshared_rows = 96;

/// So much of `b` stays in the L2 cache beside the other operands. Results do not depend on it.
int64_t strips_bytes() {
  constexpr int64_t min_cache = 256 << 10;
  constexpr int64_t max_cache = 2 << 20;
  static const int64_t told =
      system::second_level_cache_bytes().value_or((min_cache + max_cache) / 2);
  return smaller(larger(told, min_cache), max_cache) / 16 * 9;
}

/// A thread's latest copy of columns of `b`. It serves all blocks below each other, and its memory
/// stays in that core's cache from one product to the next.
struct Strips {
  Storage memory;
  int64_t serial = -1;
};

/// Tells apart all the copies that are ever made.
std::atomic<int64_t> next_serial = 0;

/// The length of `pieces` nearly equal pieces, in whole units.
int64_t piece_length(int64_t length, int64_t pieces, int64_t unit) {
  return count_steps(count_steps(length, pieces), unit) * unit;
}

int64_t matrix_work(const Problem& problem) {
  const Product& p = problem.product;
  return block_work(problem, {1, p.rows, p.columns, p.depth});
}

/// Blocks are as wide as the cache allows, and low, so that threads of unequal speed end together.
Cuts choose_cuts(const Problem& problem, const PackedLoops& loops) {
  const Product& p = problem.product;
  const int64_t depth = piece_length(p.depth, count_steps(p.depth, loops.max_depth), 1);
  const int64_t strip_bytes = depth * loops.tile_columns * itemsize(problem.dtype);
  const int64_t max_columns = quotient(strips_bytes(), strip_bytes) * loops.tile_columns;
  const int64_t matrices = count_blocks(problem, {1, p.rows, p.columns, depth});
  const int64_t threads = threads_for(total_work(matrices, matrix_work(problem)));

  // A thread reads the rows of `a` and the columns of `b` of its share, which is best square.
  int64_t down = 1;
  int64_t across = count_steps(p.columns, max_columns);
  while (matrices * down * across < threads) {
    ++(p.rows * across >= p.columns * down ? down : across);
  }
  const bool is_low = down == 1 && p.rows <= max_unshared_rows;
  if (is_low && matrices == 1) across = piece_length(across, 1, threads);
  return {1, is_low ? p.rows : 2 * loops.tile_rows,
          piece_length(p.columns, across, loops.tile_columns), depth};
}

void run_block(const ProductBlock& block, int64_t serial, const PackedLoops& loops,
               bool needs_only_lower) {
  if (needs_only_lower && block.row + block.rows <= block.column) return;
  Strips& strips = system::per_thread<Strips>();
  if (strips.serial != serial) {
    if (!strips.memory.data()) strips.memory = Storage::allocate(strips_bytes());
    loops.pack(strips.memory.data(), block);
    strips.serial = serial;
  }
  Product band = block;
  for (int64_t row = 0; row < block.rows; row += loops.tile_rows) {
    band.a.data = block.a.data + row * block.a.row_step;
    band.c.data = block.c.data + row * block.c.row_step;
    band.rows = smaller(block.rows - row, loops.tile_rows);
    if (needs_only_lower) {
      band.columns = smaller(block.columns, block.row + row + band.rows - block.column);
    }
    if (band.columns > 0) loops.multiply(strips.memory.data(), band);
  }
}

}  // namespace

void run_packed(Problem& problem) {
  const PackedLoops& loops = loops_for(kernels::packed_kernels(), problem.dtype);
  const Cuts cuts = choose_cuts(problem, loops);
  const int64_t blocks = count_blocks(problem, cuts);
  const int64_t blocks_down = count_steps(problem.product.rows, cuts.rows);
  const int64_t blocks_per_matrix =
      blocks_down * count_steps(problem.product.columns, cuts.columns);
  const LongWork scope(matrix_work(problem));
  for_each_depth(problem.product, cuts.depth, [&] {
    const int64_t first_serial = next_serial.fetch_add(blocks, std::memory_order_relaxed);
    const int64_t work = count_steps(matrix_work(problem), blocks_per_matrix);
    parallel_for(blocks, work, [&](int64_t begin, int64_t end) {
      for (int64_t number = begin; number < end; ++number) {
        run_block(locate_block(problem, cuts, number), first_serial + quotient(number, blocks_down),
                  loops, problem.needs_only_lower);
      }
    });
  });
}

}  // namespace stridewise::linalg
