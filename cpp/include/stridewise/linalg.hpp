// Matrix products and decompositions. Each function means what NumPy's does.
#pragma once

#include <cstdint>

#include "stridewise/tensor.hpp"

namespace stridewise {

/// The product of the matrices in the last two axes; the other axes broadcast. A vector counts as a
/// row on the left and as a column on the right. The result is the same at any thread count.
Tensor matmul(const Tensor& a, const Tensor& b);

/// The shifts that `correlate` keeps: those at which the vectors overlap wholly, as many as the
/// longer vector has elements, or all at which they overlap.
enum class Overlap : std::uint8_t { valid, same, full };

/// The dot products of the vector `a` with the conjugate of the vector `v`, as `v` slides along it.
Tensor correlate(const Tensor& a, const Tensor& v, Overlap mode = Overlap::valid);

/// These take a matrix, or a stack of them in the last two axes. They compute in double precision,
/// and return single precision for float32 and complex64. They throw TypeError for the 16-bit
/// floats, and LinAlgError for too few axes, or where a matrix has to be square and is not.
namespace linalg {

/// `x` such that `matmul(a, x)` is `b`, which is one vector or a stack of matrices. Throws
/// LinAlgError if a matrix is singular.
Tensor solve(const Tensor& a, const Tensor& b);

/// The inverses. Throws LinAlgError if a matrix is singular.
Tensor inv(const Tensor& a);

/// The determinants.
Tensor det(const Tensor& a);

/// A determinant as `sign * exp(logabsdet)`.
struct SlogdetResult {
  Tensor sign;       ///< Of magnitude 1, or 0 for a singular matrix.
  Tensor logabsdet;  ///< Always real.
};

/// The determinants, in a form that does not overflow.
SlogdetResult slogdet(const Tensor& a);

/// The lower triangular `l` with `l @ l^H == a`, from the lower triangle of `a`. Throws LinAlgError
/// if a matrix is not positive definite.
Tensor cholesky(const Tensor& a);

/// How many columns of an orthonormal factor to compute: none, which leaves that factor with a
/// length of 0, as many as the matrix's shorter side, or all.
enum class Basis : std::uint8_t { none, reduced, complete };

/// A matrix as `q @ r`.
struct QRResult {
  Tensor q;  ///< Has orthonormal columns.
  Tensor r;  ///< Upper triangular.
};

/// The QR decompositions.
QRResult qr(const Tensor& a, Basis basis = Basis::reduced);

/// A QR decomposition with `q` as the product of the reflections `1 - tau[i] v[i] v[i]^H`.
struct Reflectors {
  Tensor packed;  ///< `r`, and below the diagonal each `v[i]` after its leading 1.
  Tensor tau;     ///< The reflections' scales.
};

/// The QR decompositions in LAPACK's form.
Reflectors qr_reflectors(const Tensor& a);

/// A matrix as `u @ diag(s) @ vh`.
struct SVDResult {
  Tensor u;   ///< Has orthonormal columns.
  Tensor s;   ///< The singular values, descending.
  Tensor vh;  ///< Has orthonormal rows.
};

/// The singular value decompositions. A matrix with a NaN throws LinAlgError, and one with an
/// infinity gives NaNs.
SVDResult svd(const Tensor& a, Basis basis = Basis::complete);

/// Eigenvalues, each with its vector.
struct EigResult {
  Tensor eigenvalues;   ///< Repeated by multiplicity.
  Tensor eigenvectors;  ///< Columns of length 1; there are none unless they were asked for.
};

/// The real, ascending eigenvalues of Hermitian matrices, from their lower triangles. A matrix that
/// is not finite throws LinAlgError, or, as in LAPACK, gives NaNs if it has at most two rows.
EigResult eigh(const Tensor& a, bool with_vectors = true);

/// The eigenvalues of any square matrices. Both results are always complex. Throws LinAlgError if a
/// matrix is not finite or the iteration does not converge.
EigResult eig(const Tensor& a, bool with_vectors = true);

}  // namespace linalg
}  // namespace stridewise
