#include "linalg/blocks.hpp"

#include <cstring>

#include "core/dimension.hpp"
#include "kernels/move.hpp"
#include "linalg/real_product.hpp"
#include "linalg/vector_products.hpp"
#include "loop/parallel.hpp"

namespace stridewise::linalg {
namespace {

/// So few multiplications take less time than planning a product does.
constexpr int64_t max_plain_products = 384;
/// And so few take less than a call of a loop over columns.
constexpr int64_t max_plain_vector_products = 16;
/// Smaller blocks are not worth a call of the loop that copies tiles.
constexpr int64_t min_tile_elements = 32;
/// Triangles up to this size are solved by substitution, and larger ones in halves.
constexpr int64_t max_plain_triangle = 16;
/// Rows of so many doubles repay a transposed copy.
constexpr int64_t min_substituted_row = 12;
/// Shorter rotations are not worth a call of the vector loop, or a look for Ctrl-C.
constexpr int64_t min_long_rotation = 16;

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

/// The transpose of a block's real or imaginary parts.
template <class T>
kernels::Matrices transposed_parts(const Block<T>& block, int part = 0) {
  constexpr int64_t item = sizeof(T);
  return {reinterpret_cast<char*>(reinterpret_cast<double*>(block.data) + part),
          block.column_step * item, block.row_step * item, 0};
}

/// Adds straight into the dense columns of `c`. The smaller factor takes the scale.
void add_matrix_product(const Block<double>& c, double scale, const Block<double>& a,
                        const Block<double>& b) {
  if (scale == 1) {
    return add_real_product({transposed_parts(b), transposed_parts(a), transposed_parts(c), 1,
                             c.columns, c.rows, a.columns, true});
  }
  const bool scales_a = a.rows < b.columns;
  const Dense<double> scaled(scales_a ? a : b);
  scale_column<double>({scaled.data, scaled.rows * scaled.columns, 1, 1, 0}, scale);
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
    if (factor != 1.0)
      scale_column<ComplexDouble>({scaled.data, a.rows * a.columns, 1, 1, 0}, factor);
    add_real_product({transposed_parts(b, part), as_real(scaled), as_real(c), 1, c.columns,
                      2 * c.rows, a.columns, true});
  }
}

template <class T>
void substitute(const Block<T> triangle, bool is_lower, bool has_unit_diagonal, const Block<T> b) {
  const int64_t size = triangle.rows;
  for (int64_t step = 0; step < size; ++step) {
    const int64_t i = is_lower ? step : size - 1 - step;
    for (int64_t j = 0; j < b.columns; ++j) {
      T rest = b(i, j);
      for (int64_t k = is_lower ? 0 : i + 1; k < (is_lower ? i : size); ++k) {
        rest -= triangle.value(i, k) * b(k, j);
      }
      b(i, j) = has_unit_diagonal ? rest : rest / triangle.value(i, i);
    }
  }
}

/// The same on a copy of `b` in which the rows are dense, so that each step is one vector loop.
template <class T>
void substitute_rows(const Block<T>& triangle, bool is_lower, bool has_unit_diagonal,
                     const Block<T>& b) {
  const Dense<T> rows(b.transposed());
  for (int64_t known = 0; known < triangle.rows; ++known) {
    const int64_t i = is_lower ? known : triangle.rows - 1 - known;
    const int64_t first = is_lower ? 0 : i + 1;
    add_product<T>(rows.column(i), -1, rows.part(0, first, rows.rows, known),
                   triangle.part(i, first, 1, known).transposed());
    if (!has_unit_diagonal) divide_column(rows.column(i), triangle.value(i, i));
  }
  copy_block(b, rows.transposed());
}

void rotate_plainly(const Block<double> x, const Block<double> y, double c, double s) {
  for (int64_t i = 0; i < x.rows; ++i) {
    const double first = x(i, 0);
    x(i, 0) = c * first + s * y(i, 0);
    y(i, 0) = c * y(i, 0) - s * first;
  }
}

/// Written in parts: `std::complex` takes three times as long, since it looks out for NaNs.
void rotate_plainly(const Block<ComplexDouble> x, const Block<ComplexDouble> y, ComplexDouble c,
                    ComplexDouble s) {
  using Parts [[gnu::vector_size(16), gnu::aligned(8), gnu::may_alias]] = double;
  const Parts c_turn{-c.imag(), c.imag()};
  const Parts s_turn{-s.imag(), s.imag()};
  for (int64_t i = 0; i < x.rows; ++i) {
    Parts& first = reinterpret_cast<Parts&>(x(i, 0));
    Parts& second = reinterpret_cast<Parts&>(y(i, 0));
    const Parts a = first;
    const Parts b = second;
    const Parts a_swapped{a[1], a[0]};
    const Parts b_swapped{b[1], b[0]};
    first = (c.real() * a + c_turn * a_swapped) + (s.real() * b - s_turn * b_swapped);
    second = (c.real() * b - c_turn * b_swapped) - (s.real() * a + s_turn * a_swapped);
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
  for (int64_t i = 0; i < x.rows; ++i) x.data[i] /= divisor;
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
      try_vector_product(c.transposed(), scale, b.transposed(), a.transposed()))
    return;
  if (products <= max_plain_products || c.rows == 1 || c.columns == 1)
    return add_plain_product(c, scale, a, b);
  if (c.row_step == 1) return add_matrix_product(c, scale, a, b);
  add_matrix_product(c.transposed(), scale, b.transposed(), a.transposed());
}

template <class T>
void solve_triangular(const Block<T>& triangle, Part part, bool has_unit_diagonal,
                      const Block<T>& b) {
  const bool is_lower = part == Part::lower;
  const int64_t size = triangle.rows;
  if (size <= max_plain_triangle) {
    const bool is_wide = b.columns * parts_of<T> >= min_substituted_row;
    return (is_wide ? substitute_rows<T>(triangle, is_lower, has_unit_diagonal, b)
                    : substitute(triangle, is_lower, has_unit_diagonal, b));
  }
  const int64_t half = size / 2;
  const int64_t first = is_lower ? 0 : size - half;
  const int64_t second = is_lower ? half : 0;
  const Block<T> known = b.part(first, 0, half, b.columns);
  const Block<T> rest = b.part(second, 0, size - half, b.columns);
  solve_triangular(triangle.part(first, first, half, half), part, has_unit_diagonal, known);
  add_product<T>(rest, -1, triangle.part(second, first, rest.rows, half), known);
  solve_triangular(triangle.part(second, second, rest.rows, rest.rows), part, has_unit_diagonal,
                   rest);
}

template <class T>
void rotate(const Block<T>& x, const Block<T>& y, T c, T s) {
  if (x.rows >= min_long_rotation) {
    poll_interrupt();
    if (x.row_step == 1 && y.row_step == 1) {
      return column_loops<T>().rotate(columns_of<T>({x.data, x.rows, 2, 1, y.data - x.data}),
                                      reinterpret_cast<double*>(&c), reinterpret_cast<double*>(&s));
    }
  }
  rotate_plainly(x, y, c, s);
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define STRIDEWISE_INSTANTIATE(T)                                                  \
  template class Dense<T>;                                                         \
  template void copy_block(const Block<T>&, const Block<T>&);                      \
  template void set_identity(const Block<T>&);                                     \
  template void add_product(const Block<T>&, T, const Block<T>&, const Block<T>&); \
  template void set_zero(const Block<T>&);                                         \
  template void solve_triangular(const Block<T>&, Part, bool, const Block<T>&);    \
  template void rotate(const Block<T>&, const Block<T>&, T, T);
// NOLINTEND(bugprone-macro-parentheses)
STRIDEWISE_INSTANTIATE(double)
STRIDEWISE_INSTANTIATE(ComplexDouble)

}  // namespace stridewise::linalg
