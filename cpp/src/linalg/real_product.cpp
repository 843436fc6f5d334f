#include "linalg/real_product.hpp"

#include <cstring>

#include "core/tensor.hpp"
#include "kernels/moving/move.hpp"
#include "linalg/packed_product.hpp"

namespace stridewise::linalg {
namespace {

using kernels::DotLoops;
using kernels::Matrices;
using kernels::Product;
using kernels::ProductLoops;

/// So much data stays in the L1 cache, where copying it into a better order gains nothing.
constexpr int64_t cached_bytes = 32 << 10;
/// With no more rows than this, each element of `b` is used too seldom to repay a copy.
constexpr int64_t max_direct_rows = 12;
/// The rows of a large factor that are read side by side: as many as the hardware can prefetch.
constexpr int64_t streamed_rows = 16;
/// Short rows are read in larger groups, which repay a call of the loop.
constexpr int64_t min_streamed_block_bytes = 16 << 10;
/// The sums of one such row of the result stay in registers.
constexpr int64_t max_held_row_bytes = 256;
/// Sums are rounded less the fewer terms they have, so each runs over this many per lane at most.
constexpr int64_t direct_depth = 256;
constexpr int64_t dot_depth = 4096;
/// Shorter dot products are not worth the sum across a vector's lanes.
constexpr int64_t min_dot_depth = 8;
constexpr int64_t max_dot_columns = 4;
/// The columns of a matrix are multiplied in bands of this width.
constexpr int64_t side_by_side_bytes = 512;
/// Fewer matrices do not repay the `tiny` loop's tables.
constexpr int64_t min_tiny_count = 16;
constexpr int64_t tiny_block_count = 1024;
/// A result up to this size gives threads too little to share, so they share the depth.
constexpr int64_t max_split_elements = 16384;
constexpr int64_t min_split_depth = 256;
/// A few rows times a wide `b` are split so, since whole rows of it stream faster than their parts.
constexpr int64_t streamed_slices = 4;
/// With fewer rows or less depth, mirroring half of a symmetric result costs what it saves.
constexpr int64_t min_mirrored_size = 48;

bool lies_within(const Matrices& m, int64_t rows, int64_t columns, int item, int64_t bytes) {
  return m.row_step > 0 && m.column_step > 0 && ((m.row_step | m.column_step) & (item - 1)) == 0 &&
         (rows - 1) * m.row_step + (columns - 1) * m.column_step + item <= bytes;
}

bool is_tiny(const Product& p, int item, int64_t bytes) {
  return p.count >= min_tiny_count && p.rows * p.columns * item <= bytes &&
         lies_within(p.a, p.rows, p.depth, item, bytes) &&
         lies_within(p.b, p.depth, p.columns, item, bytes);
}

void run_in_place(const Problem& problem, kernels::ProductLoop loop, const Cuts& cuts) {
  const int64_t blocks = count_blocks(problem, cuts);
  parallel_for(blocks, block_work(problem, cuts), [&](int64_t begin, int64_t end) {
    for (int64_t number = begin; number < end; ++number) {
      Product block = locate_block(problem, cuts, number);
      for_each_depth(block, cuts.depth, [&] { loop(block); });
    }
  });
}

/// Blocks of about `cached_bytes`, for the loops that read the factors in place.
Cuts cached_cuts(const Product& p, int item, int64_t depth) {
  constexpr int64_t max_row_bytes = 4096;
  constexpr int64_t min_rows = 16;
  const int64_t columns = smaller(p.columns, quotient(max_row_bytes, item));
  const int64_t row_bytes = (smaller(p.depth, depth) + columns) * item;
  const int64_t rows = quotient(cached_bytes, row_bytes * min_rows) * min_rows + min_rows;
  const int64_t count = quotient(cached_bytes, row_bytes * smaller(p.rows, rows));
  return {larger(count, 1), rows, columns, depth};
}

/// For a few rows times a wide `b`: long runs of its rows, and an equal number for each thread.
Cuts streamed_cuts(const Product& p, int item) {
  constexpr int64_t max_result_bytes = 16 << 10;
  const int64_t row_bytes = p.columns * item;
  const int64_t threads =
      count_steps(threads_for(total_work(p.depth * p.count, row_bytes)), p.count);
  const int64_t pieces = count_steps(row_bytes * p.rows, max_result_bytes * threads) * threads;
  const int64_t bytes = count_steps(row_bytes, pieces * max_held_row_bytes) * max_held_row_bytes;
  const int64_t depth = p.rows <= 2 ? streamed_rows / 2 : streamed_rows;
  return {1, p.rows, bytes / item, larger(depth, quotient(min_streamed_block_bytes, row_bytes))};
}

bool is_cached(const Product& p, int item) {
  return total_work(p.depth, p.columns * item) <= cached_bytes;
}

/// The loops run through the innermost axis of the stack themselves.
void take_innermost_axis(Problem& problem) {
  if (problem.stack.empty()) return;
  Product& p = problem.product;
  const StackAxis inner = problem.stack[0];
  problem.stack.erase(0);
  p.count = inner.size;
  p.a.matrix_step = inner.a_step;
  p.b.matrix_step = inner.b_step;
  p.c.matrix_step = inner.c_step;
}

bool has_dense_depth(const Product& p, int item) {
  return p.a.column_step == item && p.b.row_step == item && p.depth >= min_dot_depth;
}

bool suits_dots(const Product& p, int item) {
  return has_dense_depth(p, item) && smaller(p.rows, p.columns) <= max_dot_columns;
}

void run_dots(Problem& problem, kernels::ProductLoop loop) {
  if (problem.product.columns > problem.product.rows) transpose(problem);
  run_in_place(problem, loop, cached_cuts(problem.product, itemsize(problem.dtype), dot_depth));
}

/// The thread count has no say in the loop or the depth, which alone decide the order of each sum.
void run(Problem problem) {
  take_innermost_axis(problem);
  const Product& p = problem.product;
  const kernels::DotKernels& table = kernels::dot_kernels();
  if (problem.dtype == DType::complex64) return run_dots(problem, table.complex64);
  if (problem.dtype == DType::complex128) return run_dots(problem, table.complex128);
  const DotLoops& dots = loops_for(table, problem.dtype);
  const ProductLoops& loops = loops_for(kernels::product_kernels(), problem.dtype);
  const int item = itemsize(problem.dtype);
  if (is_tiny(p, item, loops.tiny_bytes)) {
    return run_in_place(problem, loops.tiny, {tiny_block_count, p.rows, p.columns, p.depth});
  }

  if (p.rows == 1 && p.columns == 1 && p.depth >= min_dot_depth) {
    if (p.a.matrix_step == item && p.b.matrix_step == item && !has_dense_depth(p, item))
      return run_in_place(problem, dots.stepped, {side_by_side_bytes / item, 1, 1, dot_depth});
    return run_dots(problem, has_dense_depth(p, item) ? dots.dense : dots.stepped);
  }
  // The windows of a convolution are dense both ways; the longer way makes the better vectors.
  if (p.columns == 1 && p.rows > 1 && p.a.row_step == item &&
      !(has_dense_depth(p, item) && p.depth > p.rows)) {
    transpose(problem);
  } else if (suits_dots(p, item)) {
    return run_dots(problem, dots.dense);
  }
  if (p.b.column_step != item) return run_packed(problem);
  if (is_cached(p, item) || p.columns == 1 || (p.b.row_step == item && p.rows <= max_direct_rows)) {
    return run_in_place(problem, loops.direct, cached_cuts(p, item, direct_depth));
  }
  const bool is_narrow = p.columns * item <= loops.direct_bytes;
  if (p.rows <= max_direct_rows) {
    const bool fits_registers =
        is_narrow || (p.rows == 1 && p.columns * item <= max_held_row_bytes);
    return run_in_place(
        problem, loops.direct,
        fits_registers ? cached_cuts(p, item, direct_depth) : streamed_cuts(p, item));
  }
  if (!is_narrow) return run_packed(problem);
  const int64_t depth = smaller(direct_depth, cached_bytes / 2 / (p.columns * item));
  run_in_place(problem, loops.direct, {1, streamed_rows, p.columns, depth});
}

/// `c = parts.sum(axis=0)`, added up as `Sum`.
template <class T, class Sum>
void add_parts(const Tensor& c, const Tensor& parts) {
  const int64_t count = parts.shape()[0];
  const int64_t size = c.size() * c.itemsize() / int64_t{sizeof(T)};
  const T* from = reinterpret_cast<const T*>(parts.bytes());
  T* const to = reinterpret_cast<T*>(c.bytes());
  parallel_for(size, count * 16, [=](int64_t begin, int64_t end) {
    constexpr int64_t batch = 256;
    for (; begin < end; begin += batch) {
      const int64_t length = smaller(batch, end - begin);
      Sum sums[batch];
      for (int64_t i = 0; i < length; ++i) sums[i] = from[begin + i];
      for (int64_t part = 1; part < count; ++part) {
        for (int64_t i = 0; i < length; ++i) sums[i] += from[part * size + begin + i];
      }
      for (int64_t i = 0; i < length; ++i) to[begin + i] = static_cast<T>(sums[i]);
    }
  });
}

/// Multiplies fixed slices of the depth on their own and adds the results in double precision,
/// which gives threads work to share and keeps long float32 sums accurate.
void run_in_slices(const Tensor& c, Problem problem, int64_t slice) {
  Product& p = problem.product;
  const int64_t slices = p.depth / slice;
  const int64_t rest = p.depth % slice;
  const Tensor parts =
      allocate(dense_layout(Shape{slices + (rest > 0), c.size()}, c.itemsize()), c.dtype());
  if (problem.needs_only_lower) std::memset(parts.bytes(), 0, parts.size() * parts.itemsize());
  p.c.data = parts.bytes();
  const StackAxis along{slices, slice * p.a.column_step, slice * p.b.row_step, parts.strides()[0]};

  Problem whole = problem;
  whole.product.depth = slice;
  whole.stack.insert(0, along);
  run(std::move(whole));
  if (rest > 0) {
    p.depth = rest;
    p.a.data += slices * along.a_step;
    p.b.data += slices * along.b_step;
    p.c.data += slices * along.c_step;
    run(std::move(problem));
  }
  if (real_dtype(c.dtype()) == DType::float32) return add_parts<float, double>(c, parts);
  if (real_dtype(c.dtype()) == DType::float64) return add_parts<double, double>(c, parts);
  if (c.itemsize() == 4) return add_parts<std::uint32_t, std::uint32_t>(c, parts);
  add_parts<std::uint64_t, std::uint64_t>(c, parts);
}

/// The depth of the slices that are multiplied on their own; perhaps the whole.
int64_t slice_depth(const Product& p, int item) {
  const int64_t elements = p.rows * p.columns;
  if (elements > max_split_elements) return p.depth;
  if (smaller(p.rows, p.columns) > max_dot_columns) {
    const int64_t pairs = count_steps(p.depth, 2 * larger(elements / 4, min_split_depth));
    return pairs > 1 ? p.depth / (2 * pairs) : p.depth;
  }
  if (const int64_t slice = larger(elements, dot_depth); p.depth >= 4 * slice) return slice;
  const bool is_streamed =
      !suits_dots(p, item) && p.depth >= streamed_slices * 4 * streamed_rows &&
      total_work(p.depth, larger(p.rows, p.columns) * item) >= min_parallel_work;
  return is_streamed ? p.depth / streamed_slices : p.depth;
}

/// Whether the problem is `a @ a.mT`, and large enough to compute only half of.
bool is_worth_mirroring(const Problem& problem) {
  const Product& p = problem.product;
  if (p.a.data != p.b.data || is_complex(problem.dtype) || p.rows != p.columns) return false;
  for (const StackAxis& axis : problem.stack) {
    if (axis.a_step != axis.b_step) return false;
  }
  return p.a.row_step == p.b.column_step && p.a.column_step == p.b.row_step &&
         smaller(p.rows, p.depth) >= min_mirrored_size && !is_cached(p, itemsize(problem.dtype));
}

/// Copies the lower triangle of each square matrix in `c` to the upper one.
void mirror(const Tensor& c, int64_t size) {
  constexpr int64_t band = 16;
  const int item = c.itemsize();
  const int64_t step = size * item;
  const int64_t bands = count_steps(size, band);
  parallel_for(c.size() / (size * size) * bands, 4 * band * step, [&](int64_t begin, int64_t end) {
    for (int64_t number = begin; number < end; ++number) {
      char* matrix = c.bytes() + number / bands * size * step;
      const auto fill = [&](int64_t row, int64_t column, int64_t rows, int64_t columns) {
        if (columns == 0) return;
        kernels::move_kernels().copy_tile({matrix + row * step + column * item, step, item},
                                          {matrix + column * step + row * item, item, step}, rows,
                                          columns, item);
      };
      const int64_t first = number % bands * band;
      const int64_t last = smaller(first + band, size);
      for (int64_t row = first; row < last; ++row) fill(row, row + 1, 1, last - row - 1);
      fill(first, last, last - first, size - last);
    }
  });
}

}  // namespace

bool is_made_of_dots(const Tensor& c, const Tensor& a, const Tensor& b) {
  return suits_dots(describe_product(c, a, b).product, c.itemsize());
}

bool try_short_dot(char* c, char* a, char* b, int64_t length, DType dtype) {
  if (length > dot_depth || is_complex(dtype)) return false;
  const int item = itemsize(dtype);
  loops_for(kernels::dot_kernels(), dtype)
      .dense({{a, 0, item, 0}, {b, item, 0, 0}, {c, 0, 0, 0}, 1, 1, 1, length});
  return true;
}

bool try_short_dot(char* c, const Tensor& a, const Tensor& b) {
  if (a.ndim() != 1 || b.ndim() != 1 || a.dtype() != b.dtype()) return false;
  const int64_t length = a.shape()[0];
  const int item = a.itemsize();
  if (length != b.shape()[0] || length == 0 || length > dot_depth || item < 4 ||
      is_complex(a.dtype())) {
    return false;
  }
  const Product p{{a.bytes(), 0, a.strides()[0], 0},
                  {b.bytes(), b.strides()[0], item, 0},
                  {c, 0, 0, 0},
                  1,
                  1,
                  1,
                  length};
  // The loops that `run` picks, so that a sum has the same bits in a stack.
  if (length < min_dot_depth) {
    loops_for(kernels::product_kernels(), a.dtype()).direct(p);
  } else {
    const DotLoops& dots = loops_for(kernels::dot_kernels(), a.dtype());
    (has_dense_depth(p, item) ? dots.dense : dots.stepped)(p);
  }
  return true;
}

void multiply_real(const Tensor& c, const Tensor& a, const Tensor& b, bool conjugates) {
  Problem problem = describe_product(c, a, b);
  problem.product.conjugates = conjugates;
  const Product p = problem.product;
  const bool is_mirrored = problem.needs_only_lower = is_worth_mirroring(problem);
  if (const int64_t slice = slice_depth(p, c.itemsize()); slice < p.depth) {
    run_in_slices(c, std::move(problem), slice);
  } else {
    run(std::move(problem));
  }
  if (is_mirrored) mirror(c, p.rows);
}

void add_real_product(const kernels::Product& product) { run({product, {}, DType::float64}); }

}  // namespace stridewise::linalg
