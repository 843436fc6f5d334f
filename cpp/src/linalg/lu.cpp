// solve, inv, det and slogdet, from LU decompositions with partial pivoting.
#include <optional>
#include <vector>

#include "linalg/primitives.hpp"
#include "linalg/stack.hpp"
#include "linalg/triangular.hpp"
#include "stridewise/creation.hpp"
#include "stridewise/views.hpp"

namespace stridewise::linalg {
namespace {

/// A matrix of up to so many rows is factored column by column.
constexpr int64_t max_plain_rows = 16;
/// A larger one is halved down to panels of so many columns, so that most work is matrix products.
constexpr int64_t panel_columns = 8;

/// Exchanges each row `k` below `count` with row `pivots[k]`, in turn.
template <class T>
void exchange_rows(const Block<T>& a, const int64_t* pivots, int64_t count) {
  constexpr int64_t exchange_work = 48;
  int64_t first = 0;
  while (first < count && pivots[first] == first) ++first;
  parallel_for(a.columns, (count - first) * exchange_work, [&](int64_t begin, int64_t end) {
    for (int64_t j = begin; j < end; ++j) {
      T* column = &a(0, j);
      for (int64_t k = first; k < count; ++k) std::swap(column[k], column[pivots[k]]);
    }
  });
}

/// Pivots are the largest by `abs(real) + abs(imag)`, as in LAPACK.
template <class T>
bool eliminate(const Block<T> a, int64_t* pivots) {
  for (int64_t k = 0; k < a.columns; ++k) {
    const T* column = &a(0, k);
    int64_t pivot = k;
    double largest = rough_magnitude(column[k]);
    for (int64_t i = k + 1; i < a.rows; ++i) {
      if (const double size = rough_magnitude(column[i]); size > largest) {
        largest = size;
        pivot = i;
      }
    }
    if (largest == 0) return false;
    pivots[k] = pivot;
    for (int64_t j = 0; j < a.columns; ++j) std::swap(a(k, j), a(pivot, j));
    const Block<T> below = a.from(k + 1, k).column(0);
    divide_column(below, a(k, k));
    add_product<T>(a.from(k + 1, k + 1), -1, below, a.part(k, k + 1, 1, a.columns - k - 1));
  }
  return true;
}

/// Overwrites an `a` that is not wide with both its triangles. Stops with false at a zero pivot.
template <class T>
bool factor(const Block<T>& a, int64_t* pivots) {
  if (a.rows <= max_plain_rows || a.columns <= panel_columns) return eliminate(a, pivots);
  const int64_t half = count_steps(a.columns / 2, panel_columns) * panel_columns;
  const int64_t rest = a.columns - half;
  if (!factor(a.part(0, 0, a.rows, half), pivots)) return false;
  exchange_rows(a.from(0, half), pivots, half);
  const Block<T> upper = a.part(0, half, half, rest);
  const Block<T> lower = a.part(half, 0, a.rows - half, half);
  solve_triangular(a.part(0, 0, half, half), Part::lower, true, upper);
  add_product<T>(a.from(half, half), -1, lower, upper);
  if (!factor(a.from(half, half), pivots + half)) return false;
  exchange_rows(lower, pivots + half, rest);
  for (int64_t k = half; k < a.columns; ++k) pivots[k] += half;
  return true;
}

/// Overwrites each matrix of `x`; the one at `i` goes with the matrix `sources[i]` of `a`. The
/// matrices of `a` are overwritten too, unless several of `x` share one.
template <class T>
void solve_each(const Stack& a, const Stack& x, const int64_t* sources, int64_t begin,
                int64_t end) {
  std::vector<int64_t> pivots(a.rows());
  std::optional<Dense<T>> copy;
  if (x.count() > a.count()) copy.emplace(a.rows(), a.rows());
  for (int64_t i = begin; i < end; ++i) {
    const Block<T> factors = copy ? static_cast<const Block<T>&>(*copy) : a.block<T>(sources[i]);
    if (i == begin || sources[i] != sources[i - 1]) {
      if (copy) copy_block(factors, a.block<T>(sources[i]));
      if (!factor(factors, pivots.data())) fail<LinAlgError>({"Singular matrix"});
    }
    const Block<T> sides = x.block<T>(i);
    exchange_rows(sides, pivots.data(), sides.rows);
    solve_triangular(factors, Part::lower, true, sides);
    solve_triangular(factors, Part::upper, false, sides);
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

/// Overwrites the matrices with their factors.
template <class T>
void visit_determinants(const Stack& a, int64_t begin, int64_t end, DeterminantVisitor visit) {
  std::vector<int64_t> pivots(a.rows());
  for (int64_t i = begin; i < end; ++i) {
    Determinant result{0};
    const Block<T> factors = a.block<T>(i);
    if (a.rows() == 0 || factor(factors, pivots.data())) {
      bool is_odd = false;
      for (int64_t k = 0; k < a.rows(); ++k) is_odd ^= pivots[k] != k;
      result.fraction = is_odd ? -1 : 1;
      for (int64_t k = 0; k < a.rows(); ++k) result.multiply(factors(k, k));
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
  const Spec spec = Solve::infer(a, b);
  const Shape& shape = spec.layout.shape;
  const DType dtype = spec.dtype;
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
  Spec spec = Inv::infer(a);
  if (a.size() == 0) return allocate(std::move(spec));
  const int64_t size = a.shape().back();
  const Tensor identity = zeros({size, size}, spec.dtype);
  assign(as_strided(identity, {size}, {(size + 1) * identity.itemsize()}), 1);
  return solve(a, identity);
}

Tensor det(const Tensor& a) {
  const Spec spec = Det::infer(a);
  const Shape& shape = spec.layout.shape;
  const DType dtype = spec.dtype;
  const Stack values = Stack::of_scalars(shape, is_complex(dtype));
  for_each_determinant(a, [&](int64_t i, const Determinant& d) {
    store(values, i, Determinant::shifted(d.fraction, d.exponent));
  });
  return values.result(dtype);
}

SlogdetResult slogdet(const Tensor& a) {
  const Spec spec = Det::infer(a);
  const Shape& shape = spec.layout.shape;
  const DType dtype = spec.dtype;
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
