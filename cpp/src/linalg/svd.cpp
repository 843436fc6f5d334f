// The singular value decomposition, by QR iteration at every size. Eigen 3.4's divide and conquer
// underflows on constant, rank-deficient and graded matrices, and still reports success.
#include "linalg/primitives.hpp"
#include "linalg/qr_iteration.hpp"
#include "linalg/reductions.hpp"
#include "linalg/stack.hpp"

namespace stridewise::linalg {
namespace {

/// A matrix this many times as tall as wide is first made square, which takes only fast products.
constexpr int64_t min_tall_ratio = 3;

[[noreturn]] void fail_to_converge() { fail<LinAlgError>({"SVD did not converge"}); }

/// Decomposes real bidiagonal matrices of one size.
class Solver {
 public:
  Solver(int64_t size, bool with_vectors)
      : size_(size), b_(size), left_(size, with_vectors), right_(size, with_vectors) {}

  /// Reads the two diagonals of `a`. The vectors go into the top left of `u` and `v`, if `v` has
  /// columns, and the rest of those is that of the identity.
  template <class T>
  void solve(const Block<T>& a, const Block<T>& u, const Block<T>& v) {
    for (int64_t k = 0; k < size_; ++k) {
      b_.main[k] = std::real(a(k, k));
      if (k > 0) b_.beside[k - 1] = std::real(a(k - 1, k));
    }
    set_identity(u);
    if (!diagonalize_bidiagonal(b_, left_, right_)) fail_to_converge();
    for (int64_t j = 0; j < v.columns; ++j) {
      left_.copy_column(b_.order[j], &u(0, j));
      right_.copy_column(b_.order[j], &v(0, j));
      if (b_.main[b_.order[j]] >= 0) continue;
      for (int64_t i = 0; i < size_; ++i) v(i, j) = -v(i, j);
    }
  }

  double singular_value(int64_t k) const { return std::abs(b_.main[b_.order[k]]); }

 private:
  int64_t size_;
  Diagonals b_;
  Rotations left_;
  Rotations right_;
};

/// `a = u @ diag(s) @ v^H` for an `a` that is not wide, which is overwritten. `s` stays in the
/// solver, and there are no vectors if `v` has no columns.
template <class T>
void factor(Solver& solver, const Block<T>& a, const Block<T>& u, const Block<T>& v) {
  const int64_t size = a.columns;
  const Dense<T> square(size, size);
  if (a.rows >= min_tall_ratio * size) {
    const Reflections<T> q = reduce_to_triangle(a);
    for (int64_t j = 0; j < size; ++j) {
      copy_block(square.part(0, j, j + 1, 1), a.part(0, j, j + 1, 1));
    }
    set_identity(u);
    factor<T>(solver, square, u.part(0, 0, size, v.columns), v);
    return q.apply(u);
  }
  const TwoSidedReflections<T> q = reduce_to_bidiagonal<T>(a, square);
  solver.solve(a, u, v);
  q.left.apply(u);
  q.right.apply(v);
}

struct Factors {
  Stack a;
  Stack u;
  Stack s;
  Stack vh;
};

template <class T>
void factor_one(Solver& solver, const Factors& factors, int64_t index) {
  const double largest = largest_magnitude(factors.a.parts(index));
  if (std::isnan(largest)) fail_to_converge();
  if (std::isinf(largest)) {
    for (const Stack* part : {&factors.u, &factors.s, &factors.vh}) part->fill_with_nan(index);
    return;
  }
  const Block<T> a = factors.a.block<T>(index);
  const Block<T> u = factors.u.block<T>(index);
  const Block<T> vh = factors.vh.block<T>(index);
  if (factors.s.rows() == 0) {
    set_identity(u);
    return set_identity(vh);
  }
  const double scale = take_out_scale(factors.a.parts(index));
  const Dense<T> v(vh.columns, vh.rows);
  if (a.rows >= a.columns) {
    factor<T>(solver, a, u, v);
  } else {
    factor<T>(solver, Dense<T>(a.adjoint()), v, u);
  }
  copy_block(vh, v.adjoint());
  for (int64_t k = 0; k < factors.s.rows(); ++k) {
    factors.s.parts(index)[k] = solver.singular_value(k) * scale;
  }
}

}  // namespace

SVDResult svd(const Tensor& a, Basis basis) {
  const auto [u, s, vh] = Svd::infer(a, basis);
  const DType dtype = u.dtype;
  const bool complex = is_complex(dtype);
  const Factors factors{{a, complex},
                        {u.layout.shape, complex},
                        Stack::of_vectors(s.layout.shape, false),
                        {vh.layout.shape, complex}};
  factors.a.for_each_range([&](int64_t begin, int64_t end) {
    Solver solver(factors.s.rows(), basis != Basis::none);
    for (int64_t i = begin; i < end; ++i) {
      (complex ? factor_one<ComplexDouble> : factor_one<double>)(solver, factors, i);
    }
  });
  return {factors.u.result(dtype), factors.s.result(real_dtype(dtype)), factors.vh.result(dtype)};
}

}  // namespace stridewise::linalg
