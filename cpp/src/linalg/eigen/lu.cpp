// solve, inv, det and slogdet, from LU decompositions with partial pivoting.
#include "linalg/eigen/eigen.hpp"

#include <Eigen/LU>
#include <vector>

#include "linalg/linalg_rules.hpp"
#include "stridewise/creation.hpp"
#include "stridewise/views.hpp"

namespace stridewise::linalg {
namespace {

/// Eliminates a narrow panel on the engine's loops, and returns its first zero pivot, or -1. Pivots
/// are the largest by `abs(real) + abs(imag)`, as in LAPACK.
template <class Panel>
Eigen::Index eliminate(Panel& panel, int* pivots, int& swaps) {
  using T = typename Panel::Scalar;
  const Block<T> a =
      block_of<Eigen::ColMajor>(panel.data(), panel.rows(), panel.cols(), panel.outerStride());
  Eigen::Index first_zero = -1;
  swaps = 0;
  for (int64_t k = 0; k < smaller(a.rows, a.columns); ++k) {
    int64_t pivot = k;
    double largest = rough_magnitude(a(k, k));
    for (int64_t i = k + 1; i < a.rows; ++i) {
      if (const double size = rough_magnitude(a(i, k)); size > largest) {
        largest = size;
        pivot = i;
      }
    }
    pivots[k] = static_cast<int>(pivot);
    swaps += pivot != k;
    for (int64_t j = 0; j < a.columns; ++j) std::swap(a(k, j), a(pivot, j));
    if (largest == 0 && first_zero < 0) first_zero = k;
    const Block<T> below = a.from(k + 1, k).column(0);
    if (largest != 0) divide_column(below, a(k, k));
    add_product<T>(a.from(k + 1, k + 1), -1, below, a.part(k, k + 1, 1, a.columns - k - 1));
  }
  return first_zero;
}

}  // namespace
}  // namespace stridewise::linalg

namespace Eigen::internal {

template <>
Index partial_lu_impl<double, ColMajor, int>::unblocked_lu(MatrixTypeRef& panel, int* pivots,
                                                           int& swaps) {
  return engine::eliminate(panel, pivots, swaps);
}

template <>
Index partial_lu_impl<engine::ComplexDouble, ColMajor, int>::unblocked_lu(MatrixTypeRef& panel,
                                                                          int* pivots, int& swaps) {
  return engine::eliminate(panel, pivots, swaps);
}

// Eigen's own would form a null reference for the last panel, which has no columns to its right.
template <class T>
struct triangular_solver_selector<Ref<engine::Matrix<T>>, Ref<engine::Matrix<T>>, OnTheLeft,
                                  UnitLower, NoUnrolling, Dynamic> {
  static void run(const Ref<engine::Matrix<T>>& triangle, Ref<engine::Matrix<T>>& sides) {
    const auto block = [](const auto& a) {
      return engine::block_of<ColMajor>(a.data(), a.rows(), a.cols(), a.outerStride());
    };
    if (sides.cols() > 0)
      solve_triangular(block(triangle), engine::Part::lower, true, block(sides));
  }
};

}  // namespace Eigen::internal

namespace stridewise::linalg {
namespace {

/// The factors of one matrix at a time. Eigen's `PartialPivLU` would also find its norm, which
/// takes longer for a complex matrix of a hundred rows than factoring it.
template <class T>
struct LU {
  explicit LU(int64_t size) : factors(size, size), pivots(size) {}

  /// Returns whether the matrix is regular.
  bool compute(const Block<T>& a) {
    copy_block(factors, a);
    return Eigen::internal::partial_lu_impl<T, Eigen::ColMajor, int>::blocked_lu(
               a.rows, a.rows, factors.data, a.rows, pivots.data(), swaps) < 0;
  }

  Dense<T> factors;
  std::vector<int> pivots;  ///< Step `k` has exchanged row `k` with this one.
  int swaps = 0;
};

/// Overwrites each matrix of `x`; the one at `i` goes with the matrix `sources[i]` of `a`.
template <class T>
void solve_each(const Stack& a, const Stack& x, const int64_t* sources, int64_t begin,
                int64_t end) {
  LU<T> lu(a.rows());
  for (int64_t i = begin; i < end; ++i) {
    const bool is_new = i == begin || sources[i] != sources[i - 1];
    if (is_new && !lu.compute(a.block<T>(sources[i]))) fail<LinAlgError>({"Singular matrix"});
    const Block<T> sides = x.block<T>(i);
    for (int64_t j = 0; j < x.columns(); ++j) {
      for (int64_t k = 0; k < x.rows(); ++k) std::swap(sides(k, j), sides(lu.pivots[k], j));
    }
    solve_triangular(lu.factors, Part::lower, true, sides);
    solve_triangular(lu.factors, Part::upper, false, sides);
  }
}

/// A determinant as `fraction * 2**exponent`, so that no partial product overflows.
struct Determinant {
  ComplexDouble fraction = 1;
  int64_t exponent = 0;

  static ComplexDouble shifted(ComplexDouble z, int64_t bits) {
    const auto bounded = static_cast<int>(larger(smaller(bits, 4096), -4096));
    return {std::ldexp(z.real(), bounded), std::ldexp(z.imag(), bounded)};
  }

  /// Returns a number near 1, and adds the rest of `z` to the exponent.
  ComplexDouble reduced(ComplexDouble z) {
    const double size = rough_magnitude(z);
    if (size == 0 || (size > 0x1p-256 && size < 0x1p256) || !std::isfinite(size)) return z;
    exponent += std::ilogb(size);
    return shifted(z, -std::ilogb(size));
  }

  void multiply(double factor) { fraction = reduced(fraction.real() * reduced(factor).real()); }
  void multiply(ComplexDouble factor) { fraction = reduced(fraction * reduced(factor)); }
};

using DeterminantVisitor = FunctionRef<void(int64_t index, const Determinant&)>;

template <class T>
void visit_determinants(const Stack& a, int64_t begin, int64_t end, DeterminantVisitor visit) {
  LU<T> lu(a.rows());
  for (int64_t i = begin; i < end; ++i) {
    Determinant result{0};
    if (a.rows() == 0 || lu.compute(a.block<T>(i))) {
      result.fraction = lu.swaps % 2 ? -1 : 1;
      for (int64_t k = 0; k < a.rows(); ++k) result.multiply(lu.factors(k, k));
    }
    visit(i, result);
  }
}

void for_each_determinant(const Tensor& matrices, DeterminantVisitor visit) {
  const Stack a(matrices, is_complex(matrices.dtype()));
  a.for_each_range([&](int64_t begin, int64_t end) {
    (a.is_complex() ? visit_determinants<ComplexDouble> : visit_determinants<double>)(a, begin, end,
                                                                                      visit);
  });
}

void store(const Stack& scalars, int64_t index, ComplexDouble value) {
  scalars.parts(index)[0] = value.real();
  if (scalars.is_complex()) scalars.parts(index)[1] = value.imag();
}

}  // namespace

Tensor solve(const Tensor& a, const Tensor& b) {
  const Shape shape = solve_shape(a.shape(), b.shape());
  const DType dtype = solve_dtype(a.dtype(), b.dtype());
  if (element_count(shape) == 0) return empty(shape, dtype);
  const Stack matrices(a, is_complex(dtype));
  const Tensor sides = broadcast_to(b, shape);
  const Stack x(b.ndim() == 1 ? expand_dims(sides, {-1}) : sides, is_complex(dtype));
  const Tensor numbers = reshape(arange(matrices.count()), stack_shape(a.shape()));
  const Tensor sources = ascontiguousarray(
      broadcast_to(numbers, b.ndim() == 1 ? numbers.shape() : stack_shape(shape)));
  matrices.for_each_range(x.count(), x.columns(), [&](int64_t begin, int64_t end) {
    (x.is_complex() ? solve_each<ComplexDouble>
                    : solve_each<double>)(matrices, x,
                                          reinterpret_cast<const int64_t*>(sources.bytes()), begin,
                                          end);
  });
  return reshape(x.result(dtype), shape);
}

Tensor inv(const Tensor& a) {
  check_square(a.shape());
  if (a.size() == 0) return empty(a.shape(), factor_dtype(a.dtype()));
  const int64_t size = a.shape().back();
  const Tensor identity = zeros({size, size}, factor_dtype(a.dtype()));
  assign(as_strided(identity, {size}, {(size + 1) * identity.itemsize()}), 1);
  return solve(a, identity);
}

Tensor det(const Tensor& a) {
  const Shape shape = det_shape(a.shape());
  const DType dtype = factor_dtype(a.dtype());
  const Stack values = Stack::of_scalars(shape, is_complex(dtype));
  for_each_determinant(a, [&](int64_t i, const Determinant& d) {
    store(values, i, Determinant::shifted(d.fraction, d.exponent));
  });
  return values.result(dtype);
}

SlogdetResult slogdet(const Tensor& a) {
  const Shape shape = det_shape(a.shape());
  const DType dtype = factor_dtype(a.dtype());
  const Stack signs = Stack::of_scalars(shape, is_complex(dtype));
  const Stack logarithms = Stack::of_scalars(shape, false);
  for_each_determinant(a, [&](int64_t i, const Determinant& d) {
    const double size = std::abs(d.fraction);
    const double real_sign = d.fraction.real() < 0 ? -1 : 1;
    store(signs, i, size == 0 ? 0 : signs.is_complex() ? d.fraction / size : real_sign);
    store(logarithms, i, std::log(size) + static_cast<double>(d.exponent) * std::log(2.0));
  });
  return {signs.result(dtype), logarithms.result(real_dtype(dtype))};
}

}  // namespace stridewise::linalg
