#include "linalg/real_product.hpp"

#include "core/tensor.hpp"
#include "kernels/product.hpp"
#include "loop/parallel.hpp"

namespace stridewise {
namespace {

using kernels::Matrices;
using kernels::Product;
using kernels::ProductLoops;

/// So much data stays in the L1 cache, where copying it into a better order gains nothing.
constexpr int64_t cached_bytes = 32 << 10;
/// With no more rows than this, each element of `b` is used too seldom to repay a copy.
constexpr int64_t max_direct_rows = 12;
/// The rows of a wide `b` that are read side by side: as many as the hardware can prefetch.
constexpr int64_t streamed_rows = 16;
/// Sums are rounded less the fewer terms they have, so each runs over this many per lane at most.
constexpr int64_t direct_depth = 256;
constexpr int64_t dot_depth = 4096;
/// Shorter dot products are not worth the sum across a vector's lanes.
constexpr int64_t min_dot_depth = 8;
constexpr int64_t max_dot_columns = 4;
/// Fewer matrices do not repay the `tiny` loop's tables.
constexpr int64_t min_tiny_count = 16;
constexpr int64_t max_packed_rows = 2048;
/// A result up to this size gives threads too little to share, so they share the depth.
constexpr int64_t max_split_elements = 16384;

struct StackAxis {
  int64_t size;
  int64_t a_step;
  int64_t b_step;
  int64_t c_step;
};

/// `product`, repeated along the axes of `stack`, of which the first is the innermost.
struct Problem {
  Product product;
  SmallVector<StackAxis, 4> stack;
  DType dtype;
};

/// The loop, and the most that one call of it takes.
struct Plan {
  kernels::ProductLoop loop;
  int64_t count;
  int64_t rows;
  int64_t columns;
  int64_t depth;
  int64_t scratch_bytes = 0;
};

const ProductLoops& loops_for(DType dtype) {
  const kernels::ProductKernels& table = kernels::product_kernels();
  if (is_inexact(dtype)) return itemsize(dtype) == 4 ? table.float32 : table.float64;
  return itemsize(dtype) == 4 ? table.integer32 : table.integer64;
}

int64_t round_up(int64_t value, int64_t unit) { return count_steps(value, unit) * unit; }

/// An axis of length 1 counts as dense.
Matrices matrices_of(const Tensor& a) {
  const auto step = [&](int axis) {
    return a.shape()[axis] == 1 ? a.itemsize() : a.strides()[axis];
  };
  return {a.bytes(), step(a.ndim() - 2), step(a.ndim() - 1), 0};
}

Problem describe(const Tensor& c, const Tensor& a, const Tensor& b) {
  const int64_t rows = a.shape()[a.ndim() - 2];
  const int64_t columns = b.shape().back();
  const Matrices result{c.bytes(), columns * c.itemsize(), c.itemsize(), 0};
  Problem problem{
      {matrices_of(a), matrices_of(b), result, 1, rows, columns, a.shape().back()}, {}, c.dtype()};
  Product& p = problem.product;
  const auto ndim = static_cast<int>(larger(a.ndim(), b.ndim()));
  int64_t c_step = rows * result.row_step;
  for (int axis = ndim - 3; axis >= 0; --axis) {
    const auto length = [&](const Tensor& x) {
      return axis < ndim - x.ndim() ? 1 : x.shape()[axis - (ndim - x.ndim())];
    };
    const StackAxis next{broadcast_length(length(a), length(b)),
                         broadcast_stride(a.layout(), axis, ndim),
                         broadcast_stride(b.layout(), axis, ndim), c_step};
    c_step *= next.size;
    if (next.size == 1) continue;
    StackAxis* inner = problem.stack.empty() ? nullptr : &problem.stack.back();
    if (!inner && next.b_step == 0 && (p.rows == 1 || next.a_step == p.rows * p.a.row_step)) {
      // Matrices that share one `b` are the rows of a taller matrix.
      if (p.rows == 1) p.a.row_step = next.a_step;
      p.rows *= next.size;
    } else if (inner && next.a_step == inner->size * inner->a_step &&
               next.b_step == inner->size * inner->b_step) {
      inner->size *= next.size;
    } else {
      problem.stack.push_back(next);
    }
  }
  return problem;
}

/// The same work as `c.T = b.T @ a.T`.
void transpose(Problem& problem) {
  Product& p = problem.product;
  std::swap(p.a, p.b);
  std::swap(p.rows, p.columns);
  for (Matrices* m : {&p.a, &p.b, &p.c}) std::swap(m->row_step, m->column_step);
  for (StackAxis& axis : problem.stack) std::swap(axis.a_step, axis.b_step);
}

bool lies_within(const Matrices& m, int64_t rows, int64_t columns, int item, int64_t bytes) {
  return m.row_step > 0 && m.column_step > 0 && ((m.row_step | m.column_step) & (item - 1)) == 0 &&
         (rows - 1) * m.row_step + (columns - 1) * m.column_step + item <= bytes;
}

bool is_tiny(const Product& p, int item, int64_t bytes) {
  return p.count >= min_tiny_count && p.rows * p.columns * item <= bytes &&
         lies_within(p.a, p.rows, p.depth, item, bytes) &&
         lies_within(p.b, p.depth, p.columns, item, bytes);
}

/// Blocks of about `cached_bytes`, for the loops that read the factors in place.
Plan plan_in_place(kernels::ProductLoop loop, const Product& p, int item, int64_t depth) {
  constexpr int64_t max_row_bytes = 4096;
  constexpr int64_t min_rows = 16;
  const int64_t columns = smaller(p.columns, quotient(max_row_bytes, item));
  const int64_t row_bytes = (smaller(p.depth, depth) + columns) * item;
  const int64_t rows = quotient(cached_bytes, row_bytes * min_rows) * min_rows + min_rows;
  return {loop, larger(quotient(rows, p.rows), 1), rows, columns, depth};
}

/// Each block copies its factors anew, so blocks are as large as caches and an even load allow.
Plan plan_packed(const ProductLoops& loops, const Product& p, int item, int64_t matrices,
                 int64_t threads) {
  int64_t row_blocks = count_steps(p.rows, max_packed_rows);
  int64_t column_blocks = count_steps(p.columns, loops.packed_columns);
  for (;;) {
    const int64_t blocks = matrices * row_blocks * column_blocks;
    if (blocks % threads == 0 || blocks >= 4 * threads) break;
    ++(p.rows / row_blocks >= p.columns / column_blocks ? row_blocks : column_blocks);
  }
  const int64_t rows = round_up(count_steps(p.rows, row_blocks), loops.tile_rows);
  const int64_t columns = round_up(count_steps(p.columns, column_blocks), loops.tile_columns);
  const int64_t depth = count_steps(p.depth, count_steps(p.depth, loops.packed_depth));
  return {loops.packed, 1, rows, columns, depth, columns * depth * item};
}

/// Reading the factors and writing the result, plus the multiplications.
int64_t block_work(int64_t count, int64_t rows, int64_t columns, int64_t depth, int item) {
  constexpr int64_t products_per_element_read = 8;
  constexpr int64_t work_per_matrix = 256;
  const int64_t per_step = rows + columns + rows * columns / products_per_element_read;
  const int64_t elements = smaller(total_work(depth, per_step), INT64_MAX / 64) + rows * columns;
  return total_work(count, elements * item + work_per_matrix);
}

/// May transpose the problem. The thread count has no say in the loop or the depth, which alone
/// decide the order of each sum.
Plan choose_plan(Problem& problem, int64_t matrices) {
  const Product& p = problem.product;
  const ProductLoops& loops = loops_for(problem.dtype);
  const int item = itemsize(problem.dtype);
  if (is_tiny(p, item, loops.tiny_bytes)) return {loops.tiny, 1024, p.rows, p.columns, p.depth};

  const bool has_dense_depth =
      p.a.column_step == item && p.b.row_step == item && p.depth >= min_dot_depth;
  // The windows of a convolution are dense both ways; the longer way makes the better vectors.
  if (p.columns == 1 && p.rows > 1 && p.a.row_step == item &&
      !(has_dense_depth && p.depth > p.rows)) {
    transpose(problem);
  } else if (has_dense_depth && smaller(p.rows, p.columns) <= max_dot_columns) {
    if (p.columns > p.rows) transpose(problem);
    return plan_in_place(loops.dots, p, item, dot_depth);
  }
  if (p.b.column_step == item) {
    const bool is_cached = total_work(p.depth, p.columns * item) <= cached_bytes;
    if (is_cached || p.rows <= max_direct_rows || p.columns == 1) {
      const bool streams = !is_cached && p.columns > loops.tile_columns && p.b.row_step != item;
      return plan_in_place(loops.direct, p, item, streams ? streamed_rows : direct_depth);
    }
  }
  return plan_packed(loops, p, item, matrices,
                     threads_for(block_work(matrices, p.rows, p.columns, p.depth, item)));
}

void advance(Matrices& m, int64_t matrix, int64_t row, int64_t column) {
  m.data += matrix * m.matrix_step + row * m.row_step + column * m.column_step;
}

/// The block with the given number, at its full depth.
Product locate_block(const Problem& problem, const Plan& plan, int64_t number) {
  // Takes the next digit of `number`, and narrows `length` to the piece that it names.
  const auto take = [&number](int64_t& length, int64_t piece) -> int64_t {
    if (length <= piece) return 0;
    const int64_t pieces = count_steps(length, piece);
    const int64_t rest = quotient(number, pieces);
    const int64_t first = (std::exchange(number, rest) - rest * pieces) * piece;
    length = smaller(piece, length - first);
    return first;
  };
  Product block = problem.product;
  const int64_t row = take(block.rows, plan.rows);
  const int64_t column = take(block.columns, plan.columns);
  const int64_t matrix = take(block.count, plan.count);
  advance(block.a, matrix, row, 0);
  advance(block.b, matrix, 0, column);
  advance(block.c, matrix, row, column);
  for (StackAxis axis : problem.stack) {
    const int64_t position = take(axis.size, 1);
    block.a.data += position * axis.a_step;
    block.b.data += position * axis.b_step;
    block.c.data += position * axis.c_step;
  }
  return block;
}

void run_block(Product block, const Plan& plan) {
  for (int64_t remaining = block.depth;;) {
    block.depth = smaller(remaining, plan.depth);
    plan.loop(block);
    remaining -= block.depth;
    if (remaining == 0) return;
    advance(block.a, 0, 0, block.depth);
    advance(block.b, 0, block.depth, 0);
    block.adds = true;
    poll_interrupt();
  }
}

void run(Problem problem) {
  Product& p = problem.product;
  if (!problem.stack.empty()) {
    const StackAxis inner = problem.stack[0];
    problem.stack.erase(0);
    p.count = inner.size;
    p.a.matrix_step = inner.a_step;
    p.b.matrix_step = inner.b_step;
    p.c.matrix_step = inner.c_step;
  }
  int64_t runs = 1;
  for (const StackAxis& axis : problem.stack) runs *= axis.size;
  const Plan plan = choose_plan(problem, runs * p.count);
  const int64_t blocks = runs * count_steps(p.count, plan.count) * count_steps(p.rows, plan.rows) *
                         count_steps(p.columns, plan.columns);
  const int64_t work =
      block_work(smaller(p.count, plan.count), smaller(p.rows, plan.rows),
                 smaller(p.columns, plan.columns), p.depth, itemsize(problem.dtype));
  parallel_for(blocks, work, [&](int64_t begin, int64_t end) {
    const Storage scratch = plan.scratch_bytes ? Storage::allocate(plan.scratch_bytes) : Storage();
    for (int64_t number = begin; number < end; ++number) {
      Product block = locate_block(problem, plan, number);
      if (plan.scratch_bytes) block.scratch = scratch.data();
      run_block(block, plan);
    }
  });
}

/// `c = parts.sum(axis=0)`, added up as `Sum`.
template <class T, class Sum>
void add_parts(const Tensor& c, const Tensor& parts) {
  const int64_t count = parts.shape()[0];
  const int64_t size = c.size();
  const T* from = reinterpret_cast<const T*>(parts.bytes());
  parallel_for(size, count * 32, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      Sum sum = 0;
      for (int64_t part = 0; part < count; ++part) sum += from[part * size + i];
      reinterpret_cast<T*>(c.bytes())[i] = static_cast<T>(sum);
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
  if (c.dtype() == DType::float32) return add_parts<float, double>(c, parts);
  if (c.dtype() == DType::float64) return add_parts<double, double>(c, parts);
  if (c.itemsize() == 4) return add_parts<std::uint32_t, std::uint32_t>(c, parts);
  add_parts<std::uint64_t, std::uint64_t>(c, parts);
}

}  // namespace

void multiply_real(const Tensor& c, const Tensor& a, const Tensor& b) {
  Problem problem = describe(c, a, b);
  const int64_t elements = problem.product.rows * problem.product.columns;
  const int64_t slice = larger(elements, dot_depth);
  if (elements <= max_split_elements && problem.product.depth >= 4 * slice) {
    return run_in_slices(c, std::move(problem), slice);
  }
  run(std::move(problem));
}

void add_real_product(const kernels::Product& product) { run({product, {}, DType::float64}); }

}  // namespace stridewise
