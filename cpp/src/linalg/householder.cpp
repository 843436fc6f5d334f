#include "linalg/householder.hpp"

#include "core/dimension.hpp"
#include "linalg/stack.hpp"
#include "linalg/triangular.hpp"
#include "linalg/vector_products.hpp"

namespace stridewise::linalg {
namespace {

/// So many reflections are applied together, as matrix products.
constexpr int64_t group_size = 32;
/// A block that stays in the L1 cache takes them faster one by one.
constexpr int64_t max_ungrouped_elements = 2048;

/// `target -= tau v v^H target`, a few columns at a time, which stay in the cache meanwhile.
template <class T>
void reflect_columns(const Block<T>& target, const Block<T>& column, T tau) {
  constexpr int64_t width = 8;
  if (tau == T(0)) return;
  const WholeVector v(column);
  for (int64_t first = 0; first < target.columns; first += width) {
    const Block<T> part =
        target.part(0, first, target.rows, smaller(width, target.columns - first));
    T dots[width] = {};
    const Block<T> weights{dots, part.columns, 1, 1, 0};
    add_product<T>(weights, 1, part.adjoint(), v);
    add_product<T>(part, -tau, v, weights.adjoint());
  }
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
  const Dense<T> mixture(count, count);
  add_product<T>(overlaps, 1, v.adjoint(), v);
  for (int64_t i = 0; i < count; ++i) {
    mixture(i, i) = adjoint ? conjugate(tau[i]) : tau[i];
    for (int64_t j = 0; j < count; ++j) overlaps(i, j) *= mixture(i, i);
  }
  solve_triangular<T>(overlaps, adjoint ? Part::lower : Part::upper, true, mixture);
  const Dense<T> dots(count, target.columns);
  const Dense<T> weights(count, target.columns);
  add_product<T>(dots, 1, v.adjoint(), target);
  add_product<T>(weights, -1, mixture, dots);
  add_product<T>(target, 1, v, weights);
}

}  // namespace

template <class T>
T make_reflection(const Block<T>& x) {
  const Block<T> tail = x.from(1, 0);
  double squares = std::real(dot(tail, tail));
  double scale = 1;
  if (!(squares > 0x1p-600 && squares + std::norm(x(0, 0)) < 0x1p600)) {
    const std::span parts(reinterpret_cast<double*>(x.data), x.rows * parts_of<T>);
    if (largest_magnitude(parts.subspan(1)) == 0) return 0;
    scale = take_out_scale(parts);
    squares = std::real(dot(tail, tail));
  }
  const T head = x(0, 0);
  const double length = -std::copysign(std::sqrt(squares + std::norm(head)), std::real(head));
  scale_column<T>(tail, 1.0 / (head - length));
  x(0, 0) = length * scale;
  return (length - head) / length;
}

template <class T>
void Reflections<T>::apply(const Block<T>& target) const {
  if (tau.rows == 0 || target.columns == 0) return;
  const Block<T> rest = target.from(target.rows - vectors.rows, 0);
  if (smaller(tau.rows, target.columns) < group_size / 2 ||
      rest.rows * rest.columns <= max_ungrouped_elements) {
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
    for (int64_t j = 0; j < panel.columns; ++j) {
      const Block<T> column = panel.from(j, j).column(0);
      q.tau(k + j, 0) = make_reflection(column);
      reflect_columns(panel.from(j, j + 1), column, conjugate(q.tau(k + j, 0)));
    }
    if (k + panel.columns < a.columns) {
      reflect_together(a.from(k, k + panel.columns), panel, &q.tau(k, 0), true);
    }
  }
  return q;
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define STRIDEWISE_INSTANTIATE(T)              \
  template struct Reflections<T>;              \
  template T make_reflection(const Block<T>&); \
  template Reflections<T> reduce_to_triangle(const Block<T>&);
// NOLINTEND(bugprone-macro-parentheses)
STRIDEWISE_INSTANTIATE(double)
STRIDEWISE_INSTANTIATE(ComplexDouble)

}  // namespace stridewise::linalg
