// Eigenvalues and vectors of any square matrix. It is permuted to a block triangle, whose diagonal
// blocks are balanced and made triangular one by one. The vectors then follow by substitution.
#include <algorithm>
#include <vector>

#include "linalg/balance.hpp"
#include "linalg/primitives.hpp"
#include "linalg/reductions.hpp"
#include "linalg/schur.hpp"
#include "linalg/stack.hpp"
#include "linalg/vector_products.hpp"

namespace stridewise::linalg {
namespace {

using ComplexBlock = Block<ComplexDouble>;

template <class T>
std::span<double> parts_in(const Dense<T>& a) {
  return {reinterpret_cast<double*>(a.data),
          static_cast<std::size_t>(a.rows * a.columns * parts_of<T>)};
}

/// Fills the square `to` with the rows and columns of `a` at `positions`.
template <class To, class From>
void gather(const Block<To>& to, const Block<From>& a, const int64_t* positions) {
  for (int64_t j = 0; j < to.columns; ++j) {
    for (int64_t i = 0; i < to.rows; ++i) to(i, j) = a(positions[i], positions[j]);
  }
}

/// A 2 by 2 block on the diagonal of the real Schur form holds a conjugate pair.
ComplexDouble eigenvalue(const Block<double>& t, int64_t k) {
  const bool is_second = k > 0 && t(k, k - 1) != 0;
  if (!is_second && (k + 1 == t.rows || t(k + 1, k) == 0)) return t(k, k);
  const Block<double> pair = is_second ? t.from(k - 1, k - 1) : t.from(k, k);
  const double half = (pair(0, 0) - pair(1, 1)) / 2;
  const double imaginary = std::sqrt(std::abs(half * half + pair(0, 1) * pair(1, 0)));
  return {pair(1, 1) + half, is_second ? -imaginary : imaginary};
}

ComplexDouble eigenvalue(const ComplexBlock& t, int64_t k) { return t(k, k); }

/// `x, y = c * x + s * y, conj(c) * y - s * x`, for the columns `k` and `k + 1`.
void rotate_columns(const ComplexBlock& a, int64_t k, ComplexDouble c, double s) {
  for (int64_t i = 0; i < a.rows; ++i) {
    const ComplexDouble x = a(i, k);
    a(i, k) = c * x + s * a(i, k + 1);
    a(i, k + 1) = conjugate(c) * a(i, k + 1) - s * x;
  }
}

/// Rotates each 2 by 2 block of a real Schur form into a complex triangle. `t` starts as its copy.
void split_pairs(const Block<double>& real, const ComplexBlock& t, const ComplexBlock& u) {
  for (int64_t k = 0; k + 1 < t.rows; ++k) {
    if (real(k + 1, k) == 0) continue;
    const ComplexDouble gap = eigenvalue(real, k) - real(k + 1, k + 1);
    const double length = std::hypot(std::abs(gap), real(k + 1, k));
    const ComplexDouble c = gap / length;
    const double s = real(k + 1, k) / length;
    rotate_columns(u, k, c, s);
    rotate_columns(t, k, c, s);
    rotate_columns(t.transposed(), k, conjugate(c), s);
  }
}

/// A permuted matrix as `scale * d @ u @ t @ u^H @ inv(d)`, where `d` is diagonal, `u` is unitary
/// and `t` becomes triangular. `u` and `t` have no rows if only the eigenvalues are wanted.
struct SchurForm {
  template <class T>
  SchurForm(const Block<T>& a, bool with_vectors)
      : order(find_block_order(a)),
        d(a.rows, 1),
        t(with_vectors ? a.rows : 0, with_vectors ? a.rows : 0),
        u(t.rows, t.rows) {
    gather(t, a, order.positions.data());
    scale = take_out_scale(parts_in(t));
  }

  /// Takes in the Schur form of the balanced diagonal block that starts at row `first`.
  template <class T>
  void set_block(int64_t first, const Block<T>& triangle, double factor, const Block<T>& basis) {
    const int64_t size = triangle.rows;
    const ComplexBlock own_t = t.part(first, first, size, size);
    const ComplexBlock own_u = u.part(first, first, size, size);
    for (int64_t j = 0; j < size; ++j) {
      for (int64_t i = 0; i < size; ++i) {
        own_t(i, j) = triangle(i, j) * factor;
        own_u(i, j) = basis(i, j);
      }
    }
    if constexpr (parts_of<T> == 1) split_pairs(triangle, own_t, own_u);
    const ComplexBlock above = t.part(0, first, first, size);
    const ComplexBlock beside = t.part(first, first + size, size, t.columns - first - size);
    for (int64_t k = 0; k < size; ++k) {
      for (int64_t i = 0; i < above.rows; ++i) above(i, k) *= d[first + k];
      for (int64_t j = 0; j < beside.columns; ++j) beside(k, j) /= d[first + k];
    }
    replace_by_product(above, Dense<ComplexDouble>(above), own_u);
    replace_by_product(beside, own_u.adjoint(), Dense<ComplexDouble>(beside));
  }

  static void replace_by_product(const ComplexBlock& c, const ComplexBlock& a,
                                 const ComplexBlock& b) {
    set_zero(c);
    add_product<ComplexDouble>(c, 1, a, b);
  }

  BlockOrder order;
  std::vector<double> d;
  Dense<ComplexDouble> t;
  Dense<ComplexDouble> u;
  double scale;
};

/// Finds the eigenvalues of one diagonal block. It has a scale of its own, so that no other block
/// costs it digits.
template <class T>
void solve_block(const Block<T>& a, int64_t first, int64_t size, bool balances, SchurForm& form,
                 ComplexDouble* values) {
  const Dense<T> block(size, size);
  gather(block, a, &form.order.positions[first]);
  const double scale = take_out_scale(parts_in(block));
  if (balances) balance<T>(block, &form.d[first]);
  const double shrinkage = take_out_scale(parts_in(block));
  const Dense<T> packed(static_cast<const Block<T>&>(block));
  const Reflections<T> q = reduce_to_hessenberg<T>(packed);
  copy_block<T>(block, packed);
  const int64_t basis_size = form.u.rows > 0 ? size : 0;
  const Dense<T> basis(basis_size, basis_size);
  if (!reduce_to_schur<T>(block, basis)) fail<LinAlgError>({"Eigenvalues did not converge"});
  for (int64_t k = 0; k < size; ++k) values[first + k] = eigenvalue(block, k) * shrinkage * scale;
  if (basis_size == 0) return;
  q.apply(basis);
  form.set_block<T>(first, block, scale / form.scale * shrinkage, basis);
}

/// The eigenvectors of a triangular `t`. This rescales as it goes, since each repeat of a defective
/// eigenvalue multiplies a vector by 1e16.
Dense<ComplexDouble> find_triangle_vectors(const ComplexBlock& t) {
  constexpr double max_size = 0x1p200;
  constexpr double min_gap = 0x1p-600;
  Dense<ComplexDouble> x(t.rows, t.columns);
  for (int64_t j = 0; j < t.columns; ++j) {
    const std::span parts(reinterpret_cast<double*>(&x(0, j)), 2 * (j + 1));
    const double smallest = std::max(0x1p-52 * std::abs(t(j, j)), min_gap);
    x(j, j) = 1;
    for (int64_t k = j; k >= 0; --k) {
      const ComplexDouble gap = t(j, j) - t(k, k);
      if (k < j) x(k, j) /= rough_magnitude(gap) < smallest ? smallest : gap;
      if (rough_magnitude(x(k, j)) > max_size) take_out_scale(parts);
      add_product<ComplexDouble>(x.part(0, j, k, 1), 1, t.part(0, k, k, 1), x.part(k, j, 1, 1));
    }
    poll_interrupt();
  }
  return x;
}

/// Both parts of a vector of a real matrix and a real eigenvalue are such vectors.
void keep_larger_part(const ComplexBlock& vector) {
  double excess = 0;
  for (int64_t i = 0; i < vector.rows; ++i) {
    excess += std::abs(vector(i, 0).real()) - std::abs(vector(i, 0).imag());
  }
  for (int64_t i = 0; i < vector.rows; ++i) {
    vector(i, 0) = excess < 0 ? vector(i, 0).imag() : vector(i, 0).real();
  }
}

/// Undoes the balancing, and, as LAPACK does, gives length 1 and a real largest element.
void normalize(ComplexDouble* vector, const std::vector<double>& d) {
  const std::size_t size = d.size();
  for (std::size_t i = 0; i < size; ++i) vector[i] *= d[i];
  take_out_scale({reinterpret_cast<double*>(vector), 2 * size});
  std::size_t largest = 0;
  double squares = 0;
  for (std::size_t i = 0; i < size; ++i) {
    squares += std::norm(vector[i]);
    if (std::norm(vector[i]) > std::norm(vector[largest])) largest = i;
  }
  const ComplexDouble pivot = vector[largest];
  const ComplexDouble turn = pivot.imag() == 0 ? 1 : std::conj(pivot) / std::abs(pivot);
  const double length = std::sqrt(squares);
  for (std::size_t i = 0; i < size; ++i) vector[i] = vector[i] * turn / length;
  vector[largest].imag(0);
}

void find_vectors(const SchurForm& form, bool is_real, const ComplexDouble* values,
                  const ComplexBlock& vectors) {
  take_out_scale(parts_in(form.t));
  const Dense<ComplexDouble> x = find_triangle_vectors(form.t);
  const Dense<ComplexDouble> permuted(x.rows, x.columns);
  int64_t first = 0;
  for (const int64_t end : form.order.ends) {
    const int64_t size = end - first;
    add_product<ComplexDouble>(permuted.part(first, first, size, x.columns - first), 1,
                               form.u.part(first, first, size, size),
                               x.part(first, first, size, x.columns - first));
    first = end;
  }
  for (int64_t j = 0; j < x.columns; ++j) {
    if (is_real && values[j].imag() < 0) {
      copy_block(vectors.column(j), vectors.column(j - 1).adjoint().transposed());
      continue;
    }
    if (is_real && values[j].imag() == 0) keep_larger_part(permuted.column(j));
    normalize(&permuted(0, j), form.d);
    for (int64_t i = 0; i < x.rows; ++i) vectors(form.order.positions[i], j) = permuted(i, j);
  }
}

/// Whether `a @ vectors - vectors * values` is no larger than rounding makes it.
template <class T>
bool are_eigenpairs(const Block<T>& a, const ComplexDouble* values, const ComplexBlock& vectors) {
  constexpr double tolerance = 0x1p-49;
  const Dense<ComplexDouble> scaled(a.rows, a.columns);
  std::copy_n(a.data, a.rows * a.columns, scaled.data);
  const double scale = take_out_scale(parts_in(scaled));
  const Dense<ComplexDouble> errors(vectors);
  for (int64_t j = 0; j < a.columns; ++j) scale_column(errors.column(j), -values[j] / scale);
  add_product<ComplexDouble>(errors, 1, scaled, vectors);
  const ComplexBlock elements{scaled.data, a.rows * a.columns, 1, 1, 0};
  const double squares = dot(elements, elements).real() * static_cast<double>(a.rows);
  return largest_magnitude(parts_in(errors)) <= tolerance * std::sqrt(squares);
}

template <class T>
void solve_one(const Block<T>& a, ComplexDouble* values, const ComplexBlock& vectors,
               bool balances = true) {
  SchurForm form(a, vectors.columns > 0);
  int64_t first = 0;
  for (const int64_t end : form.order.ends) {
    solve_block(a, first, end - first, balances, form, values);
    first = end;
  }
  if (vectors.columns == 0) return;
  find_vectors(form, parts_of<T> == 1, values, vectors);
  // Undoing the balancing can blow up the errors in the vectors, as it does for graded rows.
  const bool is_scaled = form.d != std::vector<double>(a.rows, 1);
  if (is_scaled && !are_eigenpairs(a, values, vectors)) solve_one(a, values, vectors, false);
}

}  // namespace

EigResult eig(const Tensor& a, bool with_vectors) {
  const auto [of_values, of_vectors] = Eig::infer(a, with_vectors);
  const DType dtype = of_vectors.dtype;
  const Stack matrices(a, is_complex(a.dtype()));
  const Stack values = Stack::of_vectors(of_values.layout.shape, true);
  const Stack vectors(of_vectors.layout.shape, true);
  if (a.size() > 0) {
    matrices.for_each_range([&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        if (!std::isfinite(largest_magnitude(matrices.parts(i)))) {
          fail<LinAlgError>({"Array must not contain infs or NaNs"});
        }
        ComplexDouble* found = values.block<ComplexDouble>(i).data;
        const ComplexBlock columns = vectors.block<ComplexDouble>(i);
        matrices.is_complex() ? solve_one(matrices.block<ComplexDouble>(i), found, columns)
                              : solve_one(matrices.block<double>(i), found, columns);
      }
    });
  }
  return {values.result(dtype), vectors.result(dtype)};
}

}  // namespace stridewise::linalg
