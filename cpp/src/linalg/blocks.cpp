#include "linalg/blocks.hpp"

#include "core/tensor.hpp"
#include "kernels/product.hpp"
#include "linalg/real_product.hpp"
#include "loop/parallel.hpp"
#include "stridewise/linalg.hpp"

namespace stridewise::linalg {
namespace {

/// So few multiplications take less time than planning a product does.
constexpr int64_t max_plain_products = 384;
/// Triangles up to this size are solved by substitution, and larger ones in halves.
constexpr int64_t max_plain_triangle = 12;
/// Shorter rotations are not worth a call of the vector loop, or a look for Ctrl-C.
constexpr int64_t min_long_rotation = 32;

/// `c += scale * element(i, j)`, within one part of `c`.
template <class T, class Function>
void add_scaled(const Block<T> c, Part part, T scale, const Function& element) {
  for (int64_t j = 0; j < c.columns; ++j) {
    const int64_t end = part == Part::upper ? smaller(j + 1, c.rows) : c.rows;
    for (int64_t i = part == Part::lower ? j : 0; i < end; ++i) c(i, j) += scale * element(i, j);
  }
}

template <class T>
void add_plain_product(const Block<T>& c, T scale, const Block<T> a, const Block<T> b, Part part) {
  add_scaled(c, part, scale, [&](int64_t i, int64_t j) {
    T sum = 0;
    for (int64_t k = 0; k < a.columns; ++k) sum += a.value(i, k) * b.value(k, j);
    return sum;
  });
}

/// The transpose of a block with dense columns, as a real matrix.
template <class T>
kernels::Matrices real_transpose(const Block<T>& block) {
  return {reinterpret_cast<char*>(block.data), block.column_step * int64_t{sizeof(T)},
          sizeof(double), 0};
}

/// Adds straight into the dense columns of `c`, as `c += (scale * a) @ b.real` and then
/// `c += (1j * scale * a) @ b.imag`: a complex column is a real one of twice the length.
template <class T>
void add_in_place(const Block<T>& c, T scale, const Block<T> a, const Block<T>& b) {
  constexpr int parts = ComplexNumber<T> ? 2 : 1;
  const Dense<T> scaled(a.rows, a.columns);
  for (int part = 0; part < parts; ++part) {
    if constexpr (parts == 2) scale *= part == 0 ? T(1) : T(0, b.is_conjugated ? -1 : 1);
    for (int64_t j = 0; j < a.columns; ++j) {
      for (int64_t i = 0; i < a.rows; ++i) scaled(i, j) = scale * a.value(i, j);
    }
    kernels::Matrices left = real_transpose(b);
    left.data += part * sizeof(double);
    left.column_step = b.row_step * int64_t{sizeof(T)};
    add_real_product({left, real_transpose<T>(scaled), real_transpose(c), 1, c.columns,
                      c.rows * parts, a.columns, true});
  }
}

template <class T>
Tensor as_tensor(const Block<T>& block) {
  constexpr int64_t item = sizeof(T);
  return borrow(block.data, {block.rows, block.columns},
                {block.row_step * item, block.column_step * item}, dtype_of<T>, false, nullptr,
                nullptr);
}

/// Copies neither factor but for a conjugate, so it suits a large `a` that is used once.
template <class T>
void add_through_matmul(const Block<T>& c, T scale, const Block<T>& a, const Block<T>& b,
                        Part part) {
  if (ComplexNumber<T> && a.is_conjugated != b.is_conjugated) {
    Block<T> opposite = b;
    opposite.is_conjugated = true;
    Dense<T> copy(opposite);
    copy.is_conjugated = a.is_conjugated;
    return add_through_matmul<T>(c, scale, a, copy, part);
  }
  // Either way, the product's columns are dense.
  const Tensor product = c.columns == 1 && a.row_step != 1
                             ? matmul(as_tensor(a), as_tensor(b))
                             : matmul(as_tensor(b.transposed()), as_tensor(a.transposed()));
  const Block<T> values{
      reinterpret_cast<T*>(product.bytes()), c.rows, c.columns, 1, c.rows, a.is_conjugated};
  add_scaled(c, part, scale, [values](int64_t i, int64_t j) { return values.value(i, j); });
}

template <class T>
void substitute(const Block<T> triangle, bool is_lower, bool has_unit_diagonal, const Block<T> b) {
  const int64_t size = triangle.rows;
  // The columns are independent, so taking a few at a time hides the latency of each one's chain.
  constexpr int64_t group = 16;
  for (int64_t first = 0; first < b.columns; first += group) {
    const int64_t last = smaller(first + group, b.columns);
    for (int64_t step = 0; step < size; ++step) {
      const int64_t i = is_lower ? step : size - 1 - step;
      for (int64_t j = first; j < last; ++j) {
        T rest = b(i, j);
        for (int64_t k = is_lower ? 0 : i + 1; k < (is_lower ? i : size); ++k) {
          rest -= triangle.value(i, k) * b(k, j);
        }
        b(i, j) = has_unit_diagonal ? rest : rest / triangle.value(i, i);
      }
    }
  }
}

}  // namespace

template <class T>
Dense<T>::Dense(int64_t rows, int64_t columns)
    : Block<T>{nullptr, rows, columns, 1, rows},
      storage_(Storage::allocate(total_work(rows * columns, sizeof(T)), true)) {
  this->data = reinterpret_cast<T*>(storage_.data());
}

template <class T>
Dense<T>::Dense(const Block<T>& source) : Dense(source.rows, source.columns) {
  copy_block(*this, source);
}

template <class T>
void copy_block(const Block<T>& to, const Block<T>& from) {
  for (int64_t j = 0; j < to.columns; ++j) {
    for (int64_t i = 0; i < to.rows; ++i) to(i, j) = from.value(i, j);
  }
}

template <class T>
void set_identity(const Block<T>& block) {
  for (int64_t j = 0; j < block.columns && block.rows > 0; ++j) {
    for (int64_t i = 0; i < block.rows; ++i) block(i, j) = i == j ? 1 : 0;
  }
}

template <class T>
void add_product(const Block<T>& c, T scale, const Block<T>& a, const Block<T>& b, Part part) {
  if (c.rows == 0 || c.columns == 0 || a.columns == 0) return;
  if (c.rows * c.columns * a.columns <= max_plain_products) {
    return add_plain_product(c, scale, a, b, part);
  }
  poll_interrupt();
  if (part != Part::all || c.columns == 1) return add_through_matmul(c, scale, a, b, part);
  if (c.rows == 1) {
    return add_through_matmul(c.transposed(), scale, b.transposed(), a.transposed(), part);
  }
  if (c.row_step == 1) return add_in_place(c, scale, a, b);
  add_in_place(c.transposed(), scale, b.transposed(), a.transposed());
}

template <class T>
void solve_triangular(const Block<T>& triangle, Part part, bool has_unit_diagonal,
                      const Block<T>& b) {
  const bool is_lower = part == Part::lower;
  const int64_t size = triangle.rows;
  if (size <= max_plain_triangle) return substitute(triangle, is_lower, has_unit_diagonal, b);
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
    if constexpr (!ComplexNumber<T>) {
      if (x.row_step == 1 && y.row_step == 1) {
        return kernels::product_kernels().rotate(x.data, y.data, x.rows, c, s);
      }
    }
  }
  for (int64_t i = 0; i < x.rows; ++i) {
    const T first = x(i, 0);
    const T second = y(i, 0);
    x(i, 0) = c * first + conjugate(s) * second;
    y(i, 0) = conjugate(c) * second - s * first;
  }
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define STRIDEWISE_INSTANTIATE(T)                                                        \
  template class Dense<T>;                                                               \
  template void copy_block(const Block<T>&, const Block<T>&);                            \
  template void set_identity(const Block<T>&);                                           \
  template void add_product(const Block<T>&, T, const Block<T>&, const Block<T>&, Part); \
  template void solve_triangular(const Block<T>&, Part, bool, const Block<T>&);          \
  template void rotate(const Block<T>&, const Block<T>&, T, T);
// NOLINTEND(bugprone-macro-parentheses)
STRIDEWISE_INSTANTIATE(double)
STRIDEWISE_INSTANTIATE(ComplexDouble)

}  // namespace stridewise::linalg
