// The only file of the engine that includes Eigen.
#include "linalg/schur.hpp"

// A host's Eigen, which may have other settings, shares no symbol with ours.
#define Eigen stridewise_eigen
#define EIGEN_DONT_PARALLELIZE
#define EIGEN_MPL2_ONLY
#define EIGEN_NO_IO
// Temporaries on the stack stay small enough for any thread.
#define EIGEN_STACK_ALLOCATION_LIMIT 8192

#include <Eigen/Eigenvalues>

namespace stridewise::linalg {
namespace {

template <class T>
using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;

template <class T>
using Solver = std::conditional_t<std::is_same_v<T, double>, Eigen::RealSchur<Matrix<T>>,
                                  Eigen::ComplexSchur<Matrix<T>>>;

/// Rounding leaves ever smaller blocks in a matrix of low rank, and on the smallest the iteration
/// underflows and stalls. So an element below this is dropped.
constexpr double negligible = 0x1p-160;

/// The complex solver takes the phase of a cosine times an element. Cosines can dwindle along a
/// sweep, and a subnormal product has too few digits to give a true rotation. Beside elements this
/// large the cosine reaches zero first, and squares still fit. The real solver has no phases.
template <class T>
constexpr double headroom = std::is_same_v<T, double> ? 1 : 0x1p400;

}  // namespace

template <class T>
bool reduce_to_schur(const Block<T>& h, const Block<T>& u) {
  const int64_t size = h.rows;
  Matrix<T> matrix(size, size);
  for (int64_t j = 0; j < size; ++j) {
    for (int64_t i = 0; i < size; ++i) {
      const bool is_zero = i > j + 1 || rough_magnitude(h(i, j)) < negligible;
      matrix(i, j) = is_zero ? T(0) : h(i, j) * headroom<T>;
    }
  }
  const Matrix<T> identity = Matrix<T>::Identity(u.rows, u.rows);
  Solver<T> solver(size);
  solver.computeFromHessenberg(matrix, identity, u.rows > 0);
  if (solver.info() != Eigen::Success) return false;
  for (int64_t j = 0; j < size; ++j) {
    for (int64_t i = 0; i < size; ++i) h(i, j) = solver.matrixT()(i, j) / headroom<T>;
    for (int64_t i = 0; i < u.rows; ++i) u(i, j) = solver.matrixU()(i, j);
  }
  return true;
}

template bool reduce_to_schur(const Block<double>&, const Block<double>&);
template bool reduce_to_schur(const Block<ComplexDouble>&, const Block<ComplexDouble>&);

}  // namespace stridewise::linalg
