// A product of stacks of real matrices, and the blocks into which it is cut.
#pragma once

#include "kernels/products/product.hpp"
#include "loop/parallel.hpp"
#include "stridewise/tensor.hpp"

namespace stridewise::linalg {

/// An axis along which matrices are stacked. Steps are in bytes.
struct StackAxis {
  int64_t size;
  int64_t a_step;
  int64_t b_step;
  int64_t c_step;
};

/// `product`, repeated along the axes of `stack`, of which the first is the innermost.
struct Problem {
  kernels::Product product;
  SmallVector<StackAxis, 4> stack;
  DType dtype;
  bool needs_only_lower = false;  ///< Elements above the diagonal of `c` may be left as they are.
};

/// The most that one block takes.
struct Cuts {
  int64_t count;
  int64_t rows;
  int64_t columns;
  int64_t depth;
};

/// A part of a problem, with the position of its first element in its matrix of `c`.
struct ProductBlock : kernels::Product {
  int64_t row;
  int64_t column;
};

/// `c = a @ b` for a C-contiguous `c`, with the stack's axes merged where they can be.
Problem describe_product(const Tensor& c, const Tensor& a, const Tensor& b);

/// Turns the problem into the same work as `c.T = b.T @ a.T`.
void transpose(Problem& problem);

/// The depth is not cut into blocks, since its pieces must be added in order.
int64_t count_blocks(const Problem& problem, const Cuts& cuts);

/// Blocks are numbered down the rows first, then across the columns, then through the stack.
ProductBlock locate_block(const Problem& problem, const Cuts& cuts, int64_t number);

/// What one block costs at the problem's full depth, in the units of `parallel_for`.
int64_t block_work(const Problem& problem, const Cuts& cuts);

/// Narrows `p` to one piece of its depth after the other, and calls `body` for each.
template <class Body>
void for_each_depth(kernels::Product& p, int64_t piece, const Body& body) {
  for (int64_t remaining = p.depth;;) {
    p.depth = remaining < piece ? remaining : piece;
    body();
    remaining -= p.depth;
    if (remaining == 0) return;
    p.a.data += p.depth * p.a.column_step;
    p.b.data += p.depth * p.b.row_step;
    p.adds = true;
    poll_interrupt();
  }
}

template <class Loops>
const Loops& loops_for(const kernels::LoopsByType<Loops>& table, DType dtype) {
  if (is_inexact(dtype)) return itemsize(dtype) == 4 ? table.float32 : table.float64;
  return itemsize(dtype) == 4 ? table.integer32 : table.integer64;
}

}  // namespace stridewise::linalg
