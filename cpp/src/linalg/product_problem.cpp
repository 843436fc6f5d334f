#include "linalg/product_problem.hpp"

#include "core/tensor.hpp"

namespace stridewise::linalg {
namespace {

using kernels::Matrices;
using kernels::Product;

/// An axis of length 1 counts as dense.
Matrices matrices_of(const Tensor& a) {
  const auto step = [&](int axis) {
    return a.shape()[axis] == 1 ? a.itemsize() : a.strides()[axis];
  };
  return {a.bytes(), step(a.ndim() - 2), step(a.ndim() - 1), 0};
}

void advance(Matrices& m, int64_t matrix, int64_t row, int64_t column) {
  m.data += matrix * m.matrix_step + row * m.row_step + column * m.column_step;
}

}  // namespace

Problem describe_product(const Tensor& c, const Tensor& a, const Tensor& b) {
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

void transpose(Problem& problem) {
  Product& p = problem.product;
  std::swap(p.a, p.b);
  std::swap(p.rows, p.columns);
  for (Matrices* m : {&p.a, &p.b, &p.c}) std::swap(m->row_step, m->column_step);
  for (StackAxis& axis : problem.stack) std::swap(axis.a_step, axis.b_step);
}

int64_t count_blocks(const Problem& problem, const Cuts& cuts) {
  const Product& p = problem.product;
  int64_t blocks = count_steps(p.count, cuts.count) * count_steps(p.rows, cuts.rows) *
                   count_steps(p.columns, cuts.columns);
  for (const StackAxis& axis : problem.stack) blocks *= axis.size;
  return blocks;
}

ProductBlock locate_block(const Problem& problem, const Cuts& cuts, int64_t number) {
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
  const int64_t row = take(block.rows, cuts.rows);
  const int64_t column = take(block.columns, cuts.columns);
  const int64_t matrix = take(block.count, cuts.count);
  advance(block.a, matrix, row, 0);
  advance(block.b, matrix, 0, column);
  advance(block.c, matrix, row, column);
  for (StackAxis axis : problem.stack) {
    const int64_t position = take(axis.size, 1);
    block.a.data += position * axis.a_step;
    block.b.data += position * axis.b_step;
    block.c.data += position * axis.c_step;
  }
  return {block, row, column};
}

int64_t block_work(const Problem& problem, const Cuts& cuts) {
  constexpr int64_t products_per_element_read = 8;
  constexpr int64_t work_per_matrix = 256;
  const Product& p = problem.product;
  const int64_t rows = smaller(p.rows, cuts.rows);
  const int64_t columns = smaller(p.columns, cuts.columns);
  const int64_t per_step = rows + columns + rows * columns / products_per_element_read;
  const int64_t elements = smaller(total_work(p.depth, per_step), INT64_MAX / 64) + rows * columns;
  return total_work(smaller(p.count, cuts.count),
                    elements * itemsize(problem.dtype) + work_per_matrix);
}

}  // namespace stridewise::linalg
