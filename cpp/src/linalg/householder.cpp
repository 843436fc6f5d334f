#include "linalg/householder.hpp"

#include "core/dimension.hpp"
#include "linalg/stack.hpp"

namespace stridewise::linalg {
namespace {

/// So many reflections are applied together, as matrix products.
constexpr int64_t group_size = 32;
/// Up to this many elements, a block is reflected with plain loops and no temporaries.
constexpr int64_t max_plain_elements = 512;

/// Turns the column `x` into a real number followed by the tail of a vector, such that the adjoint
/// of the reflection maps `x` to that number and zeros. Returns `tau`. Signs are LAPACK's.
template <class T>
T make_reflection(const Block<T>& x) {
  const std::span parts(reinterpret_cast<double*>(x.data), x.rows * sizeof(T) / sizeof(double));
  if (largest_magnitude(parts.subspan(1)) == 0) return 0;
  const double scale = take_out_scale(parts);
  double squares = 0;
  for (const double part : parts) squares += part * part;
  const T head = x(0, 0);
  const double length = -std::copysign(std::sqrt(squares), std::real(head));
  const T factor = 1.0 / (head - length);
  for (int64_t i = 1; i < x.rows; ++i) x(i, 0) *= factor;
  x(0, 0) = length * scale;
  return (length - head) / length;
}

/// While it lives, a column that `make_reflection` has filled is the whole vector.
template <class T>
class WholeVector : public Block<T> {
 public:
  explicit WholeVector(const Block<T>& column)
      : Block<T>(column), head_(std::exchange(*column.data, 1)) {}
  WholeVector(const WholeVector&) = delete;
  WholeVector& operator=(const WholeVector&) = delete;
  ~WholeVector() { *this->data = head_; }

 private:
  T head_;
};

/// `target -= tau v v^H target`
template <class T>
void reflect_columns(const Block<T> target, const Block<T> column, T tau) {
  if (tau == T(0)) return;
  const WholeVector v(column);
  if (target.rows * target.columns > max_plain_elements) {
    const Dense<T> weights(1, target.columns);
    add_product<T>(weights, tau, v.adjoint(), target);
    return add_product<T>(target, -1, v, weights);
  }
  for (int64_t j = 0; j < target.columns; ++j) {
    T weight = 0;
    for (int64_t i = 0; i < target.rows; ++i) weight += conjugate(v.data[i]) * target(i, j);
    weight *= tau;
    for (int64_t i = 0; i < target.rows; ++i) target(i, j) -= v.data[i] * weight;
  }
}

/// `target -= tau target v v^H`
template <class T>
void reflect_rows(const Block<T>& target, const Block<T>& column, T tau) {
  if (tau == T(0)) return;
  const WholeVector v(column);
  const Dense<T> weights(target.rows, 1);
  add_product<T>(weights, tau, target, v);
  add_product<T>(target, -1, weights, v.adjoint());
}

/// Applies the product of the reflections in `packed`, or its adjoint. Each reflection subtracts a
/// multiple of its vector that depends on those subtracted before, which is a triangular system.
template <class T>
void reflect_together(const Block<T>& target, const Block<T>& packed, const T* tau, bool adjoint) {
  const int64_t count = packed.columns;
  const Dense<T> v(packed);
  for (int64_t j = 0; j < count; ++j) {
    for (int64_t i = 0; i <= j; ++i) v(i, j) = i == j ? 1 : 0;
  }
  const Dense<T> overlaps(count, count);
  const Dense<T> weights(count, target.columns);
  for (const auto& [to, from] : {std::pair<Block<T>, Block<T>>{overlaps, v}, {weights, target}}) {
    add_product<T>(to, 1, v.adjoint(), from);
    for (int64_t j = 0; j < to.columns; ++j) {
      for (int64_t i = 0; i < count; ++i) to(i, j) *= adjoint ? conjugate(tau[i]) : tau[i];
    }
  }
  solve_triangular<T>(overlaps, adjoint ? Part::lower : Part::upper, true, weights);
  add_product<T>(target, -1, v, weights);
}

/// Zeroes the first column below its first element, and returns `tau`.
template <class T>
T eliminate_column(const Block<T>& a) {
  const T tau = make_reflection(a.column(0));
  reflect_columns(a.from(0, 1), a.column(0), conjugate(tau));
  return tau;
}

}  // namespace

template <class T>
void Reflections<T>::apply(const Block<T>& target) const {
  if (tau.rows == 0 || target.columns == 0) return;
  const Block<T> rest = target.from(target.rows - vectors.rows, 0);
  if (smaller(tau.rows, target.columns) < group_size / 2) {
    for (int64_t k = tau.rows - 1; k >= 0; --k) {
      reflect_columns(rest.from(k, 0), vectors.from(k, k).column(0), tau(k, 0));
    }
    return;
  }
  for (int64_t k = (tau.rows - 1) / group_size * group_size; k >= 0; k -= group_size) {
    const Block<T> group = vectors.part(k, k, vectors.rows - k, smaller(group_size, tau.rows - k));
    reflect_together(rest.from(k, 0), group, &tau(k, 0), false);
  }
}

template <class T>
Reflections<T> reduce_to_triangle(const Block<T>& a) {
  Reflections<T> q{a, {smaller(a.rows, a.columns), 1}};
  for (int64_t k = 0; k < q.tau.rows; k += group_size) {
    const Block<T> panel = a.part(k, k, a.rows - k, smaller(group_size, q.tau.rows - k));
    for (int64_t j = 0; j < panel.columns; ++j)
      q.tau(k + j, 0) = eliminate_column(panel.from(j, j));
    if (k + panel.columns < a.columns) {
      reflect_together(a.from(k, k + panel.columns), panel, &q.tau(k, 0), true);
    }
  }
  return q;
}

template <class T>
Reflections<T> reduce_to_hessenberg(const Block<T>& a) {
  Reflections<T> q{a.from(1, 0), {a.rows - 1, 1}};
  for (int64_t k = 0; k < q.tau.rows; ++k) {
    const Block<T> below = a.from(k + 1, k);
    q.tau(k, 0) = eliminate_column(below);
    reflect_rows(a.from(0, k + 1), below.column(0), q.tau(k, 0));
  }
  return q;
}

template <class T>
Reflections<T> reduce_to_tridiagonal(const Block<T>& a) {
  Reflections<T> q{a.from(1, 0), {a.rows - 1, 1}};
  const Dense<T> columns(a.rows, 3);
  for (int64_t k = 0; k < q.tau.rows; ++k) {
    const Block<T> below = a.from(k + 1, k).column(0);
    const T tau = q.tau(k, 0) = make_reflection(below);
    if (tau == T(0)) continue;
    // Reflecting both sides subtracts `v w^H + w v^H`, which is one product of [v w] and [w v].
    const WholeVector v(below);
    const Block<T> rest = a.from(k + 1, k + 1);
    const Block<T> w = columns.part(0, 1, v.rows, 1);
    for (int64_t i = 0; i < v.rows; ++i) w(i, 0) = 0;
    add_product<T>(w, tau, rest, v);
    T overlap = 0;
    for (int64_t i = 0; i < v.rows; ++i) overlap += conjugate(w(i, 0)) * v(i, 0);
    for (int64_t i = 0; i < v.rows; ++i) {
      w(i, 0) -= 0.5 * tau * overlap * v(i, 0);
      columns(i, 0) = columns(i, 2) = v(i, 0);
    }
    add_product<T>(rest, -1, columns.part(0, 0, v.rows, 2),
                   columns.part(0, 1, v.rows, 2).adjoint());
  }
  return q;
}

template <class T>
TwoSidedReflections<T> reduce_to_bidiagonal(const Block<T>& a, const Block<T>& workspace) {
  const int64_t size = a.columns;
  TwoSidedReflections<T> q{{a, {size, 1}}, {workspace.from(1, 0), {size - 1, 1}}};
  for (int64_t k = 0; k < size; ++k) {
    q.left.tau(k, 0) = eliminate_column(a.from(k, k));
    if (k + 1 == size) break;
    const Block<T> row = workspace.from(k + 1, k).column(0);
    copy_block(row, a.part(k, k + 1, 1, row.rows).adjoint());
    q.right.tau(k, 0) = make_reflection(row);
    reflect_rows(a.from(k + 1, k + 1), row, q.right.tau(k, 0));
    a(k, k + 1) = row(0, 0);
  }
  return q;
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define STRIDEWISE_INSTANTIATE(T)                                 \
  template struct Reflections<T>;                                 \
  template Reflections<T> reduce_to_triangle(const Block<T>&);    \
  template Reflections<T> reduce_to_hessenberg(const Block<T>&);  \
  template Reflections<T> reduce_to_tridiagonal(const Block<T>&); \
  template TwoSidedReflections<T> reduce_to_bidiagonal(const Block<T>&, const Block<T>&);
// NOLINTEND(bugprone-macro-parentheses)
STRIDEWISE_INSTANTIATE(double)
STRIDEWISE_INSTANTIATE(ComplexDouble)

}  // namespace stridewise::linalg
