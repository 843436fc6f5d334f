// The matrices on which decompositions work, and their products, on the engine's own loops. `T` is
// `double` or `ComplexDouble`.
#pragma once

#include <complex>
#include <cstdint>

#include "stridewise/storage.hpp"

namespace stridewise::linalg {

using std::int64_t;
using ComplexDouble = std::complex<double>;

inline double conjugate(double x) { return x; }
inline ComplexDouble conjugate(ComplexDouble z) { return {z.real(), -z.imag()}; }

/// Within a factor of 1.5 of the magnitude, and much cheaper.
inline double rough_magnitude(double x) { return std::abs(x); }
inline double rough_magnitude(ComplexDouble z) { return std::abs(z.real()) + std::abs(z.imag()); }

/// A matrix in somebody else's memory. Steps are in elements.
template <class T>
struct Block {
  T* data;
  int64_t rows;
  int64_t columns;
  int64_t row_step;
  int64_t column_step;
  bool is_conjugated = false;

  /// The element as it is stored.
  T& operator()(int64_t row, int64_t column) const {
    return data[row * row_step + column * column_step];
  }
  T value(int64_t row, int64_t column) const {
    return is_conjugated ? conjugate((*this)(row, column)) : (*this)(row, column);
  }

  Block part(int64_t row, int64_t column, int64_t row_count, int64_t column_count) const {
    return {data + row * row_step + column * column_step,
            row_count,
            column_count,
            row_step,
            column_step,
            is_conjugated};
  }
  /// All from the given row and column on.
  Block from(int64_t row, int64_t column) const {
    return part(row, column, rows - row, columns - column);
  }
  Block column(int64_t index) const { return part(0, index, rows, 1); }
  Block transposed() const { return {data, columns, rows, column_step, row_step, is_conjugated}; }
  Block adjoint() const { return {data, columns, rows, column_step, row_step, !is_conjugated}; }
};

/// A block with memory of its own, stored by columns. It starts as zeros, or as a copy.
template <class T>
class Dense : public Block<T> {
 public:
  Dense(int64_t rows, int64_t columns);
  explicit Dense(const Block<T>& source);

 private:
  Dense(int64_t rows, int64_t columns, bool is_zeroed);

  Storage storage_;
};

/// `to = from`, for blocks of one shape.
template <class T>
void copy_block(const Block<T>& to, const Block<T>& from);

/// Ones on the diagonal, and zeros elsewhere. Columns are dense.
template <class T>
void set_identity(const Block<T>& block);

/// For a block with dense columns.
template <class T>
void set_zero(const Block<T>& block);

/// `x /= divisor`, for a dense column.
void divide_column(const Block<double>& x, double divisor);
void divide_column(const Block<ComplexDouble>& x, ComplexDouble divisor);

/// `c += scale * (a @ b)`, where `c` has dense columns or dense rows.
template <class T>
void add_product(const Block<T>& c, T scale, const Block<T>& a, const Block<T>& b);

}  // namespace stridewise::linalg
