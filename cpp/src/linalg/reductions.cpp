#include "linalg/reductions.hpp"

#include "core/dimension.hpp"
#include "linalg/vector_products.hpp"

namespace stridewise::linalg {
namespace {

/// So many outer products are subtracted together.
constexpr int64_t max_deferred = 32;

/// The matrix `a - left @ right^H`.
template <class T>
struct Difference {
  Block<T> a;
  Block<T> left;
  Block<T> right;

  Difference from(int64_t row, int64_t column) const {
    return {a.from(row, column), left.from(row, 0), right.from(column, 0)};
  }
  Difference adjoint() const { return {a.adjoint(), right, left}; }

  /// Turns a copy of the first column of `a`, or that column itself, into the matrix's own.
  void correct_first_column(const Block<T>& x) const {
    add_product<T>(x, -1, left, right.adjoint().column(0));
  }

  /// Turns `y` from `a @ x` into `scale * (matrix @ x)`.
  void correct_product(const Block<T>& y, T scale, const Block<T>& x) const {
    T overlaps[max_deferred];
    const Block<T> weights{overlaps, right.columns, 1, 1, 0};
    set_zero(weights);
    add_product<T>(weights, 1, right.adjoint(), x);
    add_product<T>(y, -1, left, weights);
    scale_column(y, scale);
  }

  /// `y = scale * (matrix @ x)`
  void multiply(const Block<T>& y, T scale, const Block<T>& x) const {
    set_zero(y);
    add_product<T>(y, 1, a, x);
    correct_product(y, scale, x);
  }
};

/// A matrix whose reflections are kept as outer products, to be subtracted later in one matrix
/// product. Until then it is only read, which halves the memory traffic.
template <class T>
class Deferred {
 public:
  explicit Deferred(const Block<T>& a)
      : a_(a), left_(a.rows, capacity()), right_(a.columns, capacity()) {}

  Difference<T> from(int64_t row, int64_t column) const {
    return Difference<T>{a_, left_.part(0, 0, a_.rows, count_),
                         right_.part(0, 0, a_.columns, count_)}
        .from(row, column);
  }

  /// The factors of the next outer product, which `commit` subtracts. They start with any values.
  Block<T> next_left(int64_t row) const { return left_.from(row, count_).column(0); }
  Block<T> next_right(int64_t column) const { return right_.from(column, count_).column(0); }
  void commit() { ++count_; }

  /// Reflects the columns from `column` on, by the vector `v` that ends in the last row.
  void reflect_columns(const Block<T>& v, T tau, int64_t column) {
    const int64_t row = a_.rows - v.rows;
    from(row, column).adjoint().multiply(next_right(column), tau, v);
    set_zero(next_left(0).part(0, 0, row, 1));
    copy_block(next_left(row), v);
    commit();
  }

  /// Reflects the rows from `row` on, by the vector `v` that ends in the last column.
  void reflect_rows(const Block<T>& v, T tau, int64_t row) {
    const int64_t column = a_.columns - v.rows;
    from(row, column).multiply(next_left(row), tau, v);
    copy_block(next_right(column), v);
    commit();
  }

  /// Once there is no room for more, brings all from the given row and column on up to date.
  void settle(int64_t row, int64_t column, bool is_hermitian = false) {
    if (count_ < max_deferred) return;
    const auto [rest, left, right] = from(row, column);
    if (is_hermitian) {
      subtract_from_hermitian(rest, left, right.adjoint());
    } else {
      add_product<T>(rest, -1, left, right.adjoint());
    }
    count_ = 0;
  }

 private:
  int64_t capacity() const { return smaller(max_deferred, 2 * a_.columns); }

  Block<T> a_;
  Dense<T> left_;
  Dense<T> right_;
  int64_t count_ = 0;
};

}  // namespace

template <class T>
Reflections<T> reduce_to_hessenberg(const Block<T>& a) {
  Reflections<T> q{a.from(1, 0), {a.rows - 1, 1}};
  Deferred<T> matrix(a);
  for (int64_t k = 0;; ++k) {
    matrix.from(0, k).correct_first_column(a.column(k));
    if (k == q.tau.rows) return q;
    const Block<T> below = a.from(k + 1, k).column(0);
    const T tau = q.tau(k, 0) = make_reflection(below);
    const WholeVector v(below);
    matrix.reflect_columns(v, tau, k + 1);
    matrix.reflect_rows(v, tau, 0);
    matrix.settle(0, k + 1);
  }
}

template <class T>
Reflections<T> reduce_to_tridiagonal(const Block<T>& a) {
  Reflections<T> q{a.from(1, 0), {a.rows - 1, 1}};
  Deferred<T> matrix(a);
  for (int64_t k = 0;; ++k) {
    matrix.from(k, k).correct_first_column(a.from(k, k).column(0));
    if (k == q.tau.rows) return q;
    const Block<T> below = a.from(k + 1, k).column(0);
    const T tau = q.tau(k, 0) = make_reflection(below);
    if (tau == T(0)) continue;
    // Reflecting both sides subtracts `w v^H + v w^H`.
    const WholeVector v(below);
    const Block<T> w = matrix.next_left(k + 1);
    multiply_hermitian<T>(w, a.from(k + 1, k + 1), v);
    matrix.from(k + 1, k + 1).correct_product(w, tau, v);
    T overlap = dot<T>(w, v);
    add_product<T>(w, -0.5 * tau, v, {&overlap, 1, 1, 1, 1});
    copy_block<T>(matrix.next_right(k + 1), v);
    matrix.commit();
    copy_block<T>(matrix.next_left(k + 1), v);
    copy_block(matrix.next_right(k + 1), w);
    matrix.commit();
    matrix.settle(k + 1, k + 1, true);
  }
}

template <class T>
TwoSidedReflections<T> reduce_to_bidiagonal(const Block<T>& a, const Block<T>& workspace) {
  const int64_t size = a.columns;
  TwoSidedReflections<T> q{{a, {size, 1}}, {workspace.from(1, 0), {size - 1, 1}}};
  Deferred<T> matrix(a);
  for (int64_t k = 0;; ++k) {
    const Block<T> column = a.from(k, k).column(0);
    matrix.from(k, k).correct_first_column(column);
    q.left.tau(k, 0) = make_reflection(column);
    if (k + 1 == size) return q;
    matrix.reflect_columns(WholeVector(column), q.left.tau(k, 0), k + 1);

    const Block<T> row = workspace.from(k + 1, k).column(0);
    const Difference<T> rows = matrix.from(k, k + 1).adjoint();
    copy_block(row, rows.a.column(0));
    rows.correct_first_column(row);
    q.right.tau(k, 0) = make_reflection(row);
    a(k, k + 1) = row(0, 0);
    matrix.reflect_rows(WholeVector(row), q.right.tau(k, 0), k + 1);
    matrix.settle(k + 1, k + 1);
  }
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define STRIDEWISE_INSTANTIATE(T)                                 \
  template Reflections<T> reduce_to_hessenberg(const Block<T>&);  \
  template Reflections<T> reduce_to_tridiagonal(const Block<T>&); \
  template TwoSidedReflections<T> reduce_to_bidiagonal(const Block<T>&, const Block<T>&);
// NOLINTEND(bugprone-macro-parentheses)
STRIDEWISE_INSTANTIATE(double)
STRIDEWISE_INSTANTIATE(ComplexDouble)

}  // namespace stridewise::linalg
