// Reduces the product of any operands to products of real matrices.
#include "linalg/matmul.hpp"

#include "core/dispatch_dtype.hpp"
#include "core/float_flags.hpp"
#include "core/tensor.hpp"
#include "linalg/primitives.hpp"
#include "linalg/real_product.hpp"
#include "loop/parallel.hpp"
#include "stridewise/creation.hpp"
#include "stridewise/views.hpp"

namespace stridewise {
namespace {

using linalg::multiply_real;

/// A vector that meets this many others is worth making dense.
constexpr int64_t min_vector_uses = 4;
/// Up to this size, transposing a whole stack at once costs less than packing each of its matrices.
constexpr int64_t max_transposed_elements = 256;

/// A copy with dense matrices, in which a matrix that `a` repeats is still stored once.
Tensor copy_matrices(const Tensor& a, DType dtype, Order order) {
  Layout distinct = a.layout();
  for (int axis = 0; axis < a.ndim() - 2; ++axis) {
    if (distinct.strides[axis] == 0) distinct.shape[axis] = 1;
  }
  return broadcast_to(astype(with_layout(a, std::move(distinct)), dtype, order), a.shape());
}

/// `x` as matrices of `dtype`. `inner` is the axis that is summed over, counted from the end, and
/// `uses` is how many elements of a result each of its own contributes to.
Tensor as_factor(const Tensor& x, DType dtype, int inner, int64_t uses) {
  Layout layout = x.layout();
  if (x.ndim() == 1) {
    layout.shape.insert(inner == -1 ? 0 : 1, 1);
    layout.strides.insert(inner == -1 ? 0 : 1, 0);
  }
  Tensor factor = with_layout(x, std::move(layout));
  const int ndim = factor.ndim();
  const auto is_dense = [&](int axis) {
    return factor.shape()[ndim + axis] == 1 || factor.strides()[ndim + axis] == x.itemsize();
  };
  const bool is_vector = factor.shape()[ndim - 3 - inner] == 1;
  if (is_vector && uses >= min_vector_uses && !is_dense(inner))
    return copy_matrices(factor, dtype, Order::c);
  if (inner == -2 && ndim > 2 && uses > 1 && !is_dense(-1) &&
      factor.shape()[ndim - 2] * factor.shape()[ndim - 1] <= max_transposed_elements) {
    return copy_matrices(factor, dtype, Order::c);
  }
  return x.dtype() == dtype ? factor : copy_matrices(factor, dtype, Order::keep);
}

/// `c = first + 1j * second`, for dense runs.
template <class T>
void add_rotated(const Tensor& c, const char* first, const char* second) {
  auto* to = reinterpret_cast<Complex<T>*>(c.bytes());
  const auto* x = reinterpret_cast<const Complex<T>*>(first);
  const auto* y = reinterpret_cast<const Complex<T>*>(second);
  parallel_for(c.size(), 3 * sizeof(Complex<T>), [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) to[i] = {x[i].re - y[i].im, x[i].im + y[i].re};
  });
}

/// A complex array with dense rows, as a real one with rows of twice the length.
Tensor parts(const Tensor& z) {
  Layout layout = z.layout();
  layout.shape.back() *= 2;
  layout.strides.back() = z.itemsize() / 2;
  return {Tensor::Unchecked{}, z.storage(), std::move(layout), real_dtype(z.dtype())};
}

/// The real and the imaginary parts of one complex row, as two real rows.
Tensor rows_of_parts(const Tensor& row) {
  const Layout layout{{2, row.size()}, {row.itemsize() / 2, row.strides()[1]}, row.layout().offset};
  return {Tensor::Unchecked{}, row.storage(), layout, real_dtype(row.dtype())};
}

/// `a.real @ b + 1j * (a.imag @ b)`: as many operations as a complex loop, in the real one.
void multiply_complex(const Tensor& c, const Tensor& a, const Tensor& b) {
  if (linalg::is_made_of_dots(c, a, b)) return multiply_real(c, a, b);
  const bool are_matrices = a.ndim() == 2 && b.ndim() == 2;
  if (are_matrices && b.shape()[1] == 1 && a.shape()[0] > 1 && a.strides()[0] == a.itemsize()) {
    return multiply_complex(c, transpose(b), transpose(a));
  }
  const bool has_dense_rows = b.shape().back() == 1 || b.strides().back() == b.itemsize();
  const Tensor right = parts(has_dense_rows ? b : copy_matrices(b, b.dtype(), Order::c));
  const auto add = c.dtype() == DType::complex64 ? add_rotated<float> : add_rotated<double>;
  if (are_matrices && a.shape()[0] == 1) {
    // Reading `b` is all the cost, so both parts share one pass.
    const Tensor both = empty({2, 2 * c.size()}, right.dtype());
    multiply_real(both, rows_of_parts(a), right);
    return add(c, both.bytes(), both.bytes() + both.strides()[0]);
  }
  const Tensor other = empty({2 * c.size()}, right.dtype());
  multiply_real(parts(ravel(c)), real(a), right);
  multiply_real(other, imag(a), right);
  add(c, c.bytes(), other.bytes());
}

template <class T>
bool has_nan(const Tensor& c) {
  const T* values = reinterpret_cast<const T*>(c.bytes());
  const auto count = static_cast<int64_t>(c.size() * c.itemsize() / sizeof(T));
  for (int64_t i = 0; i < count; ++i) {
    if (__builtin_isnan(values[i])) return true;
  }
  return false;
}

/// The loops' unused lanes may multiply an infinity by zero, which is nothing to warn about.
void drop_false_invalid_flag(const Tensor& c) {
  if (real_dtype(c.dtype()) == DType::float32 ? has_nan<float>(c) : has_nan<double>(c)) return;
  raise_float_flags(take_float_flags() & ~invalid);
}

}  // namespace

void matmul_into(const Tensor& c, const Tensor& a, const Tensor& b) {
  const Tensor left = as_factor(a, c.dtype(), -1, b.ndim() > 1 ? b.shape().back() : 1);
  const Tensor right = as_factor(b, c.dtype(), -2, a.ndim() > 1 ? row_count(a.shape()) : 1);
  const int earlier_flags = float_flags();
  is_complex(c.dtype()) ? multiply_complex(c, left, right) : multiply_real(c, left, right);
  if (float_flags() & ~earlier_flags & invalid) drop_false_invalid_flag(c);
}

std::optional<Tensor> try_conjugated_dot(const Tensor& a, const Tensor& b) {
  if (a.ndim() != 1 || a.shape() != b.shape() || a.dtype() != b.dtype() || a.size() == 0) return {};
  if (!is_complex(a.dtype())) return matmul(a, b);
  const Tensor left = as_factor(a, a.dtype(), -1, 1);
  const Tensor right = as_factor(b, a.dtype(), -2, 1);
  Tensor c = empty({}, a.dtype());
  if (!linalg::is_made_of_dots(c, left, right)) return {};
  multiply_real(c, left, right, true);
  return c;
}

Tensor matmul(const Tensor& a, const Tensor& b) {
  Spec spec = Matmul::infer(a, b);
  const DType dtype = spec.dtype;
  if (a.size() == 0 || b.size() == 0) return allocate(std::move(spec), true);
  Tensor c = product_dtype(dtype) == dtype ? allocate(std::move(spec))
                                           : empty(spec.layout.shape, product_dtype(dtype));
  matmul_into(c, a, b);
  return c.dtype() == dtype ? c : astype(c, dtype);
}

}  // namespace stridewise
