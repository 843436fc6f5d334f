#include "linalg/eigen/eigen.hpp"

#include <Eigen/Eigenvalues>
#include <vector>

#include "linalg/francis.hpp"
#include "linalg/linalg_rules.hpp"
#include "linalg/reductions.hpp"

namespace Eigen {

/// Stands in for Eigen's reduction: the solvers get matrices that are already of Hessenberg form.
template <class T>
class HessenbergDecomposition<Matrix<T, Dynamic, Dynamic>> {
  using Square = Matrix<T, Dynamic, Dynamic>;

  struct Identity : Square {
    explicit Identity(Index size) : Square(Square::Identity(size, size)) {}
    template <class Unused>
    void evalTo(Square& target, Unused&) const {
      target = static_cast<const Square&>(*this);
    }
  };

 public:
  explicit HessenbergDecomposition(Index) {}
  template <class Input>
  void compute(const Input& matrix) {
    matrix_ = matrix;
  }
  const Square& matrixH() const { return matrix_; }
  Identity matrixQ() const { return Identity(matrix_.rows()); }

 private:
  Square matrix_;
};

/// Eigen takes the phase of a subnormal number, which has too few digits to give a true rotation.
/// So a tiny pair is scaled up first, and what is still tiny beside the other counts as zero.
template <>
void JacobiRotation<std::complex<double>>::makeGivens(const std::complex<double>& p,
                                                      const std::complex<double>& q,
                                                      std::complex<double>* r) {
  const double scale = numext::norm1(p) + numext::norm1(q) < 0x1p-400 ? 0x1p600 : 1;
  const auto usable = [scale](std::complex<double> z) {
    return numext::norm1(z) * scale < 0x1p-1000 ? 0 : z * scale;
  };
  makeGivens(usable(p), usable(q), r, internal::true_type());
  if (r) *r /= scale;
}

/// Eigen picks the shifts and finds what has converged; the sweep runs on the engine's loops.
template <>
void RealSchur<MatrixXd>::performFrancisQRStep(Index first, Index start, Index last,
                                               bool with_vectors, const Vector3s& shifted,
                                               Scalar*) {
  using internal::engine::block_of;
  const auto t = block_of(m_matT);
  const double column[3] = {shifted[0], shifted[1], shifted[2]};
  if (with_vectors)
    return internal::engine::francis_sweep(t, block_of(m_matU), start, last, column);
  // The eigenvalues depend on nothing outside the rows and columns that are still coupled.
  const auto coupled = t.part(first, first, last - first + 1, last - first + 1);
  internal::engine::francis_sweep(coupled, coupled.part(0, 0, 0, 0), start - first, last - first,
                                  column);
}

}  // namespace Eigen

namespace stridewise::linalg {
namespace {

using RealSolver = Eigen::RealSchur<Matrix<double>>;
using ComplexSolver = Eigen::ComplexSchur<Matrix<ComplexDouble>>;

/// Rounding leaves ever smaller blocks in a matrix of low rank, and on the smallest the iteration
/// underflows and stalls. In a matrix scaled to 1, a subdiagonal element below this is dropped.
constexpr double negligible_coupling = 0x1p-160;

/// Turns `a` into `inv(d) @ a @ d` for a diagonal `d` of powers of two that makes each row about as
/// large as its column. That is exact, and keeps large elements from drowning small eigenvalues.
template <class T>
void balance(const Block<T>& a, std::vector<double>& d) {
  constexpr int max_sweeps = 64;
  constexpr double max_ratio = 8;
  constexpr double max_scale = 0x1p400;
  const int64_t size = a.rows;
  d.assign(size, 1);
  bool changed = true;
  for (int sweep = 0; changed && sweep < max_sweeps; ++sweep) {
    changed = false;
    for (int64_t i = 0; i < size; ++i) {
      double row = 0;
      double column = 0;
      for (int64_t k = 0; k < size; ++k) {
        row += rough_magnitude(a(i, k));
        column += rough_magnitude(a(k, i));
      }
      if (row == 0 || column == 0 || (row < max_ratio * column && column < max_ratio * row)) {
        continue;
      }
      const double factor = std::ldexp(1.0, (std::ilogb(row) - std::ilogb(column)) / 2);
      if (d[i] * factor > max_scale || d[i] * factor < 1 / max_scale) continue;
      for (int64_t k = 0; k < size; ++k) {
        if (k == i) continue;
        a(i, k) /= factor;
        a(k, i) *= factor;
      }
      d[i] *= factor;
      changed = true;
    }
    poll_interrupt();
  }
}

/// A 2 by 2 block on the diagonal of the real Schur form holds a conjugate pair.
ComplexDouble eigenvalue(const RealSolver& solver, int64_t k) {
  const Block<double> t = block_of(solver.matrixT());
  const bool is_second = k > 0 && t(k, k - 1) != 0;
  if (!is_second && (k + 1 == t.rows || t(k + 1, k) == 0)) return t(k, k);
  const Block<double> pair = is_second ? t.from(k - 1, k - 1) : t.from(k, k);
  const double half = (pair(0, 0) - pair(1, 1)) / 2;
  const double imaginary = std::sqrt(std::abs(half * half + pair(0, 1) * pair(1, 0)));
  return {pair(1, 1) + half, is_second ? -imaginary : imaginary};
}

ComplexDouble eigenvalue(const ComplexSolver& solver, int64_t k) { return solver.matrixT()(k, k); }

/// The eigenvectors of `u @ t @ u^H` for a triangular `t`. Unlike Eigen's own substitution this
/// rescales as it goes, since each repeat of a defective eigenvalue multiplies a vector by 1e16.
void find_vectors(const Block<ComplexDouble>& t, const Block<ComplexDouble>& u,
                  const Block<ComplexDouble>& vectors) {
  constexpr double max_size = 0x1p200;
  constexpr double min_gap = 0x1p-600;
  const Dense<ComplexDouble> x(t.rows, t.columns);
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
  set_zero(vectors);
  add_product<ComplexDouble>(vectors, 1, u, x);
}

void read_vectors(const ComplexSolver& solver, const Reflections<ComplexDouble>& q,
                  const Block<ComplexDouble>& vectors) {
  find_vectors(block_of(solver.matrixT()), block_of(solver.matrixU()), vectors);
  q.apply(vectors);
}

/// Both parts of a vector of a real matrix and a real eigenvalue are such vectors.
void keep_larger_part(const Block<ComplexDouble>& vector) {
  double excess = 0;
  for (int64_t i = 0; i < vector.rows; ++i) {
    excess += std::abs(vector(i, 0).real()) - std::abs(vector(i, 0).imag());
  }
  for (int64_t i = 0; i < vector.rows; ++i) {
    vector(i, 0) = excess < 0 ? vector(i, 0).imag() : vector(i, 0).real();
  }
}

/// Rotates each 2 by 2 block into a complex triangle first.
void read_vectors(const RealSolver& solver, const Reflections<double>& q,
                  const Block<ComplexDouble>& vectors) {
  const int64_t size = vectors.rows;
  const Dense<double> basis(block_of(solver.matrixU()));
  q.apply(basis);
  const Dense<ComplexDouble> t(size, size);
  const Dense<ComplexDouble> u(size, size);
  std::copy_n(solver.matrixT().data(), size * size, t.data);
  std::copy_n(basis.data, size * size, u.data);
  for (int64_t k = 0; k + 1 < size; ++k) {
    if (t(k + 1, k) == 0.0) continue;
    const ComplexDouble gap = eigenvalue(solver, k) - t(k + 1, k + 1);
    const double length = std::hypot(std::abs(gap), t(k + 1, k).real());
    const ComplexDouble c = gap / length;
    const ComplexDouble s = t(k + 1, k) / length;
    rotate(u.column(k), u.column(k + 1), c, s);
    rotate(t.column(k), t.column(k + 1), c, s);
    rotate(t.transposed().column(k), t.transposed().column(k + 1), conjugate(c), s);
    ++k;
  }
  find_vectors(t, u, vectors);
  for (int64_t j = 0; j < size; ++j) {
    const double imaginary = eigenvalue(solver, j).imag();
    if (imaginary == 0) keep_larger_part(vectors.column(j));
    if (imaginary < 0) copy_block(vectors.column(j), vectors.column(j - 1).adjoint().transposed());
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

template <class Solver>
void solve_each(const Stack& a, const Stack& values, const Stack& vectors, int64_t begin,
                int64_t end) {
  using T = typename Solver::Scalar;
  Solver solver(a.rows());
  Matrix<T> matrix(a.rows(), a.columns());
  std::vector<double> d;
  for (int64_t i = begin; i < end; ++i) {
    if (!std::isfinite(largest_magnitude(a.parts(i)))) {
      fail<LinAlgError>({"Array must not contain infs or NaNs"});
    }
    const double scale = take_out_scale(a.parts(i));
    const Block<T> reduced = a.block<T>(i);
    balance(reduced, d);
    const Reflections<T> q = reduce_to_hessenberg(reduced);
    for (int64_t column = 0; column < a.columns(); ++column) {
      for (int64_t row = 0; row < a.rows(); ++row) {
        matrix(row, column) = row <= column + 1 ? reduced(row, column) : T(0);
      }
      if (column > 0 && std::abs(matrix(column, column - 1)) < negligible_coupling) {
        matrix(column, column - 1) = 0;
      }
    }
    if (solver.compute(matrix, vectors.columns() > 0).info() != Eigen::Success) {
      fail<LinAlgError>({"Eigenvalues did not converge"});
    }
    for (int64_t k = 0; k < a.rows(); ++k) {
      values.block<ComplexDouble>(i)(k, 0) = eigenvalue(solver, k) * scale;
    }
    if (vectors.columns() == 0) continue;
    const Block<ComplexDouble> columns = vectors.block<ComplexDouble>(i);
    read_vectors(solver, q, columns);
    for (int64_t j = 0; j < columns.columns; ++j) normalize(&columns(0, j), d);
  }
}

}  // namespace

EigResult eig(const Tensor& a, bool with_vectors) {
  const FactorShapes shapes = eig_shapes(a.shape(), with_vectors);
  const DType dtype = eig_dtype(a.dtype());
  const Stack matrices(a, is_complex(a.dtype()));
  const Stack values = Stack::of_vectors(shapes.values, true);
  const Stack vectors(shapes.left, true);
  const auto solve_range =
      matrices.is_complex() ? solve_each<ComplexSolver> : solve_each<RealSolver>;
  if (a.size() > 0) {
    matrices.for_each_range(
        [&](int64_t begin, int64_t end) { solve_range(matrices, values, vectors, begin, end); });
  }
  return {values.result(dtype), vectors.result(dtype)};
}

}  // namespace stridewise::linalg
