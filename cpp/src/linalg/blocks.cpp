#include "linalg/blocks.hpp"

#include <cstring>

#include "core/dimension.hpp"
#include "kernels/elementwise/table.hpp"
#include "kernels/moving/move.hpp"
#include "linalg/real_product.hpp"
#include "linalg/vector_products.hpp"
#include "loop/parallel.hpp"

namespace stridewise::linalg {
namespace {

/// So few multiplications take less time than planning a product does.
constexpr int64_t max_plain_products = 384;
/// And so few take less than a call of a loop over columns.
constexpr int64_t max_plain_vector_products = 16;
/// Smaller blocks are not worth a call of the loops that copy and divide.
constexpr int64_t min_tile_elements = 32;

template <class T>
void add_plain_product(const Block<T> c, T scale, const Block<T> a, const Block<T> b) {
  for (int64_t j = 0; j < c.columns; ++j) {
    for (int64_t i = 0; i < c.rows; ++i) {
      T sum = 0;
      for (int64_t k = 0; k < a.columns; ++k) sum += a.value(i, k) * b.value(k, j);
      c(i, j) += scale * sum;
    }
  }
}

template <class T>
void scale_all(const Dense<T>& a, T factor) {
  scale_column<T>({a.data, a.rows * a.columns, 1, 1, 0}, factor);
}

/// The transpose of a block's real or imaginary parts.
template <class T>
kernels::Matrices transposed_parts(const Block<T>& block, int part = 0) {
  constexpr int64_t item = sizeof(T);
  return {reinterpret_cast<char*>(reinterpret_cast<double*>(block.data) + part),
          block.column_step * item, block.row_step * item, 0};
}

/// Adds straight into the dense columns of `c`. The smaller factor takes any scale but 1 and -1.
void add_matrix_product(const Block<double>& c, double scale, const Block<double>& a,
                        const Block<double>& b) {
  if (scale == 1 || scale == -1) {
    return add_real_product({transposed_parts(b), transposed_parts(a), transposed_parts(c), 1,
                             c.columns, c.rows, a.columns, true, scale < 0});
  }
  const bool scales_a = a.rows < b.columns;
  const Dense<double> scaled(scales_a ? a : b);
  scale_all(scaled, scale);
  add_matrix_product(c, 1, scales_a ? scaled : a, scales_a ? b : scaled);
}

/// `c += (scale * a) @ b.real` and then `c += (1j * scale * a) @ b.imag`: a dense complex column is
/// a real one of twice the length.
void add_matrix_product(const Block<ComplexDouble>& c, ComplexDouble scale,
                        const Block<ComplexDouble>& a, const Block<ComplexDouble>& b) {
  const Dense<ComplexDouble> scaled(a);
  const auto as_real = [](const Block<ComplexDouble>& block) {
    kernels::Matrices matrix = transposed_parts(block);
    matrix.column_step = sizeof(double);
    return matrix;
  };
  for (int part = 0; part < 2; ++part) {
    const ComplexDouble factor = part == 0 ? scale : ComplexDouble(0, b.is_conjugated ? -1 : 1);
    if (factor != 1.0) scale_all(scaled, factor);
    add_real_product({transposed_parts(b, part), as_real(scaled), as_real(c), 1, c.columns,
                      2 * c.rows, a.columns, true});
  }
}

}  // namespace

template <class T>
Dense<T>::Dense(int64_t rows, int64_t columns) : Dense(rows, columns, true) {}

template <class T>
Dense<T>::Dense(const Block<T>& source) : Dense(source.rows, source.columns, false) {
  copy_block(*this, source);
}

template <class T>
Dense<T>::Dense(int64_t rows, int64_t columns, bool is_zeroed)
    : Block<T>{nullptr, rows, columns, 1, rows},
      storage_(Storage::allocate(total_work(rows * columns, sizeof(T)), is_zeroed)) {
  this->data = reinterpret_cast<T*>(storage_.data());
}

template <class T>
void copy_block(const Block<T>& to, const Block<T>& from) {
  constexpr int64_t item = sizeof(T);
  if (to.rows * to.columns >= min_tile_elements && !(parts_of<T> == 2 && from.is_conjugated)) {
    return kernels::move_kernels().copy_tile(
        {reinterpret_cast<char*>(to.data), to.column_step * item, to.row_step * item},
        {reinterpret_cast<char*>(from.data), from.column_step * item, from.row_step * item},
        to.columns, to.rows, item);
  }
  for (int64_t j = 0; j < to.columns; ++j) {
    for (int64_t i = 0; i < to.rows; ++i) to(i, j) = from.value(i, j);
  }
}

template <class T>
void set_zero(const Block<T>& block) {
  for (int64_t j = 0; j < block.columns && block.rows > 0; ++j) {
    std::memset(static_cast<void*>(&block(0, j)), 0, block.rows * sizeof(T));
  }
}

template <class T>
void set_identity(const Block<T>& block) {
  set_zero(block);
  for (int64_t k = 0; k < smaller(block.rows, block.columns); ++k) block(k, k) = 1;
}

void divide_column(const Block<double>& x, double divisor) {
  if (x.rows < min_tile_elements) {
    for (int64_t i = 0; i < x.rows; ++i) x.data[i] /= divisor;
    return;
  }
  const Plane column{reinterpret_cast<char*>(x.data), 0, sizeof(double)};
  kernels::operation_info(Operation::divide)
      .exact[static_cast<int>(DType::float64)]
      ->run_stepped(column, column, {reinterpret_cast<char*>(&divisor), 0, 0}, 1, x.rows);
}

/// Complex division is slow, so it is kept for a reciprocal that would overflow or lose digits, and
/// for an element that must give exactly 1 if two equal rows are to cancel.
void divide_column(const Block<ComplexDouble>& x, ComplexDouble divisor) {
  const bool is_moderate =
      rough_magnitude(divisor) > 0x1p-1000 && rough_magnitude(divisor) < 0x1p1000;
  const ComplexDouble reciprocal = 1.0 / divisor;
  for (int64_t i = 0; i < x.rows; ++i) {
    x.data[i] = is_moderate && x.data[i] != divisor ? x.data[i] * reciprocal : x.data[i] / divisor;
  }
}

template <class T>
void add_product(const Block<T>& c, T scale, const Block<T>& a, const Block<T>& b) {
  const int64_t products = total_work(c.rows * c.columns, a.columns);
  if (products == 0) return;
  if (products <= max_plain_vector_products) return add_plain_product(c, scale, a, b);
  if (products > max_plain_products) poll_interrupt();
  if (try_vector_product(c, scale, a, b) ||
      try_vector_product(c.transposed(), scale, b.transposed(), a.transposed())) {
    return;
  }
  if (products <= max_plain_products || c.rows == 1 || c.columns == 1) {
    return add_plain_product(c, scale, a, b);
  }
  if (c.row_step == 1) return add_matrix_product(c, scale, a, b);
  add_matrix_product(c.transposed(), scale, b.transposed(), a.transposed());
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define STRIDEWISE_INSTANTIATE(T)                                                  \
  template class Dense<T>;                                                         \
  template void copy_block(const Block<T>&, const Block<T>&);                      \
  template void set_identity(const Block<T>&);                                     \
  template void add_product(const Block<T>&, T, const Block<T>&, const Block<T>&); \
  template void set_zero(const Block<T>&);
// NOLINTEND(bugprone-macro-parentheses)
STRIDEWISE_INSTANTIATE(double)
STRIDEWISE_INSTANTIATE(ComplexDouble)

}  // namespace stridewise::linalg
