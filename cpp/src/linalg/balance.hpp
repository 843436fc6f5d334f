// Exact similarities that prepare a square matrix for the search for its eigenvalues.
#pragma once

#include <vector>

#include "linalg/blocks.hpp"

namespace stridewise::linalg {

/// An order of the rows and columns in which a matrix is block upper triangular, with blocks that
/// no other order splits. Its eigenvalues are those of the blocks on the diagonal.
struct BlockOrder {
  std::vector<int64_t> positions;  ///< Where each row and column of the new order comes from.
  std::vector<int64_t> ends;       ///< The row after each block.
};

template <class T>
BlockOrder find_block_order(const Block<T>& a);

/// Turns `a` into `inv(d) @ a @ d` for a diagonal `d` of powers of two that makes each row about as
/// large as its column, which keeps large elements from drowning small eigenvalues. `d` comes
/// in as ones.
template <class T>
void balance(const Block<T>& a, double* d);

}  // namespace stridewise::linalg
