#include "linalg/primitives.hpp"
#include "linalg/qr_iteration.hpp"
#include "linalg/reductions.hpp"
#include "linalg/stack.hpp"

namespace stridewise::linalg {
namespace {

/// LAPACK solves these without iterating, so NumPy gives NaNs for them where it would raise.
constexpr int64_t max_closed_form_size = 2;

[[noreturn]] void fail_to_converge() { fail<LinAlgError>({"Eigenvalues did not converge"}); }

template <class T>
void mirror_lower_triangle(const Block<T>& a) {
  for (int64_t j = 0; j < a.columns; ++j) {
    for (int64_t i = 0; i < j; ++i) a(i, j) = conjugate(a(j, i));
    a(j, j) = std::real(a(j, j));
  }
}

template <class T>
void solve_each(const Stack& a, const Stack& values, const Stack& vectors, int64_t begin,
                int64_t end) {
  const int64_t size = a.rows();
  Diagonals t(size);
  Rotations rotations(size, vectors.columns() > 0);
  for (int64_t i = begin; i < end; ++i) {
    const Block<T> matrix = a.block<T>(i);
    mirror_lower_triangle(matrix);
    if (!std::isfinite(largest_magnitude(a.parts(i)))) {
      if (size > max_closed_form_size) fail_to_converge();
      values.fill_with_nan(i);
      vectors.fill_with_nan(i);
      continue;
    }
    const double scale = take_out_scale(a.parts(i));
    const Reflections<T> q = reduce_to_tridiagonal(matrix);
    for (int64_t k = 0; k < size; ++k) {
      t.main[k] = std::real(matrix(k, k));
      if (k > 0) t.beside[k - 1] = std::real(matrix(k, k - 1));
    }
    if (!diagonalize_tridiagonal(t, rotations)) fail_to_converge();
    for (int64_t k = 0; k < size; ++k) values.parts(i)[k] = t.main[t.order[k]] * scale;
    if (vectors.columns() == 0) continue;
    const Block<T> columns = vectors.block<T>(i);
    for (int64_t j = 0; j < size; ++j) rotations.copy_column(t.order[j], &columns(0, j));
    q.apply(columns);
  }
}

}  // namespace

EigResult eigh(const Tensor& a, bool with_vectors) {
  const auto [of_values, of_vectors] = Eigh::infer(a, with_vectors);
  const DType dtype = of_vectors.dtype;
  const Stack matrices(a, is_complex(dtype));
  const Stack values = Stack::of_vectors(of_values.layout.shape, false);
  const Stack vectors(of_vectors.layout.shape, is_complex(dtype));
  if (a.size() > 0) {
    matrices.for_each_range([&](int64_t begin, int64_t end) {
      (is_complex(dtype) ? solve_each<ComplexDouble> : solve_each<double>)(matrices, values,
                                                                           vectors, begin, end);
    });
  }
  return {values.result(real_dtype(dtype)), vectors.result(dtype)};
}

}  // namespace stridewise::linalg
