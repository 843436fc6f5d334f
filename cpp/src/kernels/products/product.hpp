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
  bool subtracts = false;   ///< With `adds`, for real numbers: adds the negative.
  bool conjugates = false;  ///< For complex numbers: takes the conjugate of `a`.
};

/// The order in which a loop sums an element depends on `depth` alone, so rows, columns and
/// matrices may be cut up in any way. Lanes past the last column hold zeros, which beside an
/// infinity raise the invalid flag.
using ProductLoop = void (*)(const Product&);

/// Loops that read the factors where they are. They need dense rows in `c`.
struct ProductLoops {
  /// Needs dense rows in `b`.
  ProductLoop direct;
  /// Needs each matrix to lie within `tiny_bytes` and `c` to be dense, and never adds.
  ProductLoop tiny;

  int direct_bytes;  ///< So much of a row of `c` is held in registers by `direct`.
  int tiny_bytes;    ///< Zero where the instruction set has no `tiny` loop.
};

/// Loops that take one dot product per element, from the factors where they are.
struct DotLoops {
  /// Needs dense rows in `a` and dense columns in `b`.
  ProductLoop dense;
  /// For a result of one element, from vectors of any steps. It has the bits that `dense` gives.
  ProductLoop stepped;
};

/// Loops for one matrix, which copy `b` into the order in which they read it. They take any steps
/// in the factors, and need dense rows in `c`.
struct PackedLoops {
  /// Copies `b` to `strips`, which holds depth x columns elements, in whole tiles.
  void (*pack)(char* strips, const Product&);
  /// Takes up to `tile_rows` rows of `a`, and any number of the first columns in `strips`.
  void (*multiply)(const char* strips, const Product&);

  int tile_rows;     ///< The rows that are held in registers.
  int tile_columns;  ///< The columns that are held in registers.
  int max_depth;     ///< The most that `multiply` takes.
};

/// Integers wrap, so one loop serves signed and unsigned ones.
template <class Loops>
struct LoopsByType {
  Loops float32;
  Loops float64;
  Loops integer32;
  Loops integer64;
};

/// Complex numbers have only the `dense` loop.
struct DotKernels : LoopsByType<DotLoops> {
  ProductLoop complex64;
  ProductLoop complex128;
};

STRIDEWISE_KERNEL_TABLE(LoopsByType<ProductLoops>, product_kernels)
STRIDEWISE_KERNEL_TABLE(DotKernels, dot_kernels)
STRIDEWISE_KERNEL_TABLE(LoopsByType<PackedLoops>, packed_kernels)

}  // namespace stridewise::kernels
