// Loops that multiply blocks of real matrices.
#pragma once

#include <cstdint>

#include "kernels/target.hpp"

namespace stridewise::kernels {

/// A run of equally spaced matrices. Steps are in bytes.
struct Matrices {
  char* data;
  std::int64_t row_step;
  std::int64_t column_step;
  std::int64_t matrix_step;
};

/// `c = a @ b` for `count` matrices, where `a` is rows x depth and `b` is depth x columns. No size
/// is zero.
struct Product {
  Matrices a;
  Matrices b;
  Matrices c;
  std::int64_t count;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t depth;
  bool adds = false;        ///< Adds to `c` instead of overwriting it.
  char* scratch = nullptr;  ///< For `packed`: depth x columns elements, in whole tiles.
};

/// The order in which a loop sums an element depends on `depth` alone, so rows, columns and
/// matrices may be cut up in any way. Lanes past the last column hold zeros, which beside an
/// infinity raise the invalid flag.
using ProductLoop = void (*)(const Product&);

/// The loops for one type of element. All but `dots` need dense rows in `c`.
struct ProductLoops {
  /// Copies the factors into the order in which it reads them. Takes any steps.
  ProductLoop packed;
  /// Reads the factors where they are. Needs dense rows in `b`.
  ProductLoop direct;
  /// One dot product per element. Needs dense rows in `a` and dense columns in `b`.
  ProductLoop dots;
  /// Needs each matrix to lie within `tiny_bytes` and `c` to be dense, and never adds.
  ProductLoop tiny;

  int tiny_bytes;      ///< Zero where the instruction set has no `tiny` loop.
  int tile_rows;       ///< The rows that `packed` holds in registers.
  int tile_columns;    ///< The columns that `packed` holds in registers.
  int packed_depth;    ///< The most that `packed` takes: a tile's rows then fit the L1 cache.
  int packed_columns;  ///< With so many columns, the copy of `b` fits the L2 cache.
};

/// Integers wrap, so one loop serves signed and unsigned ones.
struct ProductKernels {
  ProductLoops float32;
  ProductLoops float64;
  ProductLoops integer32;
  ProductLoops integer64;

  /// `x, y = c * x + s * y, c * y - s * x`, for two dense runs that lie apart.
  void (*rotate)(double* x, double* y, std::int64_t count, double c, double s);
};

STRIDEWISE_KERNEL_TABLE(ProductKernels, product_kernels)

}  // namespace stridewise::kernels
