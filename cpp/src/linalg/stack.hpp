// Stacks of matrices as the decompositions work on them.
#pragma once

#include <span>

#include "linalg/blocks.hpp"
#include "loop/parallel.hpp"
#include "stridewise/tensor.hpp"

namespace stridewise::linalg {

/// Matrices of its own in double precision, each dense and stored by columns.
class Stack {
 public:
  /// A copy of the matrices in `a`.
  Stack(const Tensor& a, bool is_complex);
  /// Uninitialized matrices; `shape` has at least two axes.
  Stack(const Shape& shape, bool is_complex);
  /// Uninitialized vectors of this shape, or scalars, held as matrices with one column.
  static Stack of_vectors(const Shape& shape, bool is_complex);
  static Stack of_scalars(const Shape& shape, bool is_complex);

  Stack(const Stack&) = delete;
  Stack& operator=(const Stack&) = delete;
  ~Stack();

  std::int64_t count() const { return count_; }
  std::int64_t rows() const { return rows_; }
  std::int64_t columns() const { return columns_; }
  bool is_complex() const { return stridewise::is_complex(transposes_.dtype()); }

  /// The real and imaginary parts of one matrix's elements.
  std::span<double> parts(std::int64_t index) const {
    const std::int64_t size = rows_ * columns_ * (is_complex() ? 2 : 1);
    return {reinterpret_cast<double*>(transposes_.bytes()) + index * size,
            static_cast<std::size_t>(size)};
  }

  template <class T>
  Block<T> block(std::int64_t index) const {
    return {reinterpret_cast<T*>(parts(index).data()), rows_, columns_, 1, rows_};
  }

  void fill_with_nan(std::int64_t index) const {
    for (double& part : parts(index)) part = __builtin_nan("");
  }

  /// The matrices, vectors or scalars as a C-contiguous array.
  Tensor result(DType dtype) const;

  /// Shares the matrices out among threads, and hides the floating-point flags that they raise.
  void for_each_range(RangeFunction body) const { for_each_range(count_, 0, body); }
  /// The same for `count` systems, each of one of the matrices and `sides` right-hand sides.
  void for_each_range(std::int64_t count, std::int64_t sides, RangeFunction body) const;

 private:
  Stack(const Shape& shape, bool is_complex, int added_axes);

  Tensor transposes_;
  Shape shape_;
  std::int64_t count_;
  std::int64_t rows_;
  std::int64_t columns_;
};

/// The largest magnitude, or NaN if there is one.
double largest_magnitude(std::span<const double> values);

/// Divides by the power of two that brings the largest magnitude near 1, and returns that power.
double take_out_scale(std::span<double> values);

}  // namespace stridewise::linalg
