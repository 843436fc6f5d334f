// solve, inv, det and slogdet, from LU decompositions with partial pivoting.
#include "linalg/eigen/eigen.hpp"

#include <Eigen/LU>

#include "linalg/linalg_rules.hpp"
#include "stridewise/creation.hpp"
#include "stridewise/views.hpp"

namespace stridewise::linalg {
namespace {

template <class T>
using LU = Eigen::PartialPivLU<Matrix<T>>;

/// Overwrites each matrix of `x`; the one at `i` goes with the matrix `sources[i]` of `a`.
template <class T>
void solve_each(const Stack& a, const Stack& x, const int64_t* sources, int64_t begin,
                int64_t end) {
  LU<T> lu;
  const Dense<T> sides(x.rows(), x.columns());
  for (int64_t i = begin; i < end; ++i) {
    if (i == begin || sources[i] != sources[i - 1]) {
      lu.compute(at<T>(a, sources[i]));
      for (int64_t k = 0; k < a.rows(); ++k) {
        if (lu.matrixLU()(k, k) == T(0)) fail<LinAlgError>({"Singular matrix"});
      }
    }
    const Block<T> solution = x.block<T>(i);
    copy_block(sides, solution);
    const int* pivots = lu.permutationP().indices().data();
    for (int64_t j = 0; j < x.columns(); ++j) {
      for (int64_t k = 0; k < x.rows(); ++k) solution(pivots[k], j) = sides(k, j);
    }
    solve_triangular(block_of(lu.matrixLU()), Part::lower, true, solution);
    solve_triangular(block_of(lu.matrixLU()), Part::upper, false, solution);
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
    const double size = std::abs(z.real()) + std::abs(z.imag());
    if (size == 0 || (size > 0x1p-256 && size < 0x1p256) || !std::isfinite(size)) return z;
    exponent += std::ilogb(size);
    return shifted(z, -std::ilogb(size));
  }

  void multiply(double factor) { fraction = reduced(fraction.real() * reduced(factor).real()); }
  void multiply(ComplexDouble factor) { fraction = reduced(fraction * reduced(factor)); }
};

template <class T>
Determinant determinant(LU<T>& lu, const Stack& a, int64_t index) {
  Determinant result;
  if (a.rows() == 0) return result;
  lu.compute(at<T>(a, index));
  result.fraction = static_cast<double>(lu.permutationP().determinant());
  for (int64_t k = 0; k < a.rows(); ++k) {
    if (lu.matrixLU()(k, k) == T(0)) return {0, 0};
    result.multiply(lu.matrixLU()(k, k));
  }
  return result;
}

void for_each_determinant(const Tensor& matrices,
                          FunctionRef<void(int64_t, const Determinant&)> visit) {
  const Stack a(matrices, is_complex(matrices.dtype()));
  a.for_each_range([&](int64_t begin, int64_t end) {
    LU<double> real_lu;
    LU<ComplexDouble> complex_lu;
    for (int64_t i = begin; i < end; ++i) {
      visit(i, a.is_complex() ? determinant(complex_lu, a, i) : determinant(real_lu, a, i));
    }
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
