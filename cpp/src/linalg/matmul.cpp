// Reduces the product of any operands to products of real matrices.
#include "linalg/matmul.hpp"

#include "core/dispatch_dtype.hpp"
#include "core/float_flags.hpp"
#include "core/tensor.hpp"
#include "linalg/linalg_rules.hpp"
#include "linalg/real_product.hpp"
#include "loop/parallel.hpp"
#include "stridewise/creation.hpp"
#include "stridewise/views.hpp"

namespace stridewise {
namespace {

using linalg::multiply_real;

/// A vector that meets this many others is worth making dense.
constexpr int64_t min_vector_uses = 4;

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
  // The rows of a complex right factor are read as real rows of twice the length.
  const bool needs_dense_rows = is_complex(dtype) && inner == -2;
  if ((is_vector && uses >= min_vector_uses && !is_dense(inner)) ||
      (needs_dense_rows && !is_dense(-1))) {
    return copy_matrices(factor, dtype, Order::c);
  }
  if (x.dtype() == dtype) return factor;
  return copy_matrices(factor, dtype, needs_dense_rows ? Order::c : Order::keep);
}

/// `c += 1j * other`
template <class T>
void add_rotated(const Tensor& c, const Tensor& other) {
  auto* to = reinterpret_cast<Complex<T>*>(c.bytes());
  const auto* from = reinterpret_cast<const Complex<T>*>(other.bytes());
  parallel_for(c.size(), 3 * sizeof(Complex<T>), [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) to[i] = {to[i].re - from[i].im, to[i].im + from[i].re};
  });
}

/// A complex array with dense rows, as a real one with rows of twice the length.
Tensor parts(const Tensor& z) {
  Layout layout = z.layout();
  layout.shape.back() *= 2;
  layout.strides.back() = z.itemsize() / 2;
  return {Tensor::Unchecked{}, z.storage(), std::move(layout), real_dtype(z.dtype())};
}

/// The two real columns whose dot products with the parts of a row give the real and the imaginary
/// part of that row's product with `column`.
template <class T>
Tensor spread_column(const Tensor& column) {
  const int64_t depth = column.size();
  const Tensor rows = empty({2, depth}, column.dtype());
  assign(rows, transpose(column));
  auto* z = reinterpret_cast<Complex<T>*>(rows.bytes());
  for (int64_t k = 0; k < depth; ++k) {
    z[k].im = -z[k].im;
    std::swap(z[depth + k].re, z[depth + k].im);
  }
  return transpose(parts(rows));
}

/// `a.real @ b + 1j * (a.imag @ b)`: as many operations as a complex loop, in the real one.
void multiply_complex(const Tensor& c, const Tensor& a, const Tensor& b) {
  // One column of `b` would fill only two lanes of each vector, where the rows of `a` fill all.
  if (b.ndim() == 2 && b.shape()[1] == 1 && c.size() >= min_vector_uses &&
      a.strides().back() == a.itemsize()) {
    const auto spread =
        c.dtype() == DType::complex64 ? spread_column<float> : spread_column<double>;
    return multiply_real(parts(ravel(c)), parts(a), spread(b));
  }
  const Tensor other = empty({c.size()}, c.dtype());
  multiply_real(parts(ravel(c)), real(a), parts(b));
  multiply_real(parts(other), imag(a), parts(b));
  (c.dtype() == DType::complex64 ? add_rotated<float> : add_rotated<double>)(c, other);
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
  (is_complex(c.dtype()) ? multiply_complex : multiply_real)(c, left, right);
  if (float_flags() & ~earlier_flags & invalid) drop_false_invalid_flag(c);
}

Tensor matmul(const Tensor& a, const Tensor& b) {
  const Shape shape = matmul_shape(a.shape(), b.shape());
  const DType dtype = promote_types(a.dtype(), b.dtype());
  if (a.size() == 0 || b.size() == 0) return zeros(shape, dtype);
  Tensor c = empty(shape, product_dtype(dtype));
  matmul_into(c, a, b);
  return c.dtype() == dtype ? c : astype(c, dtype);
}

}  // namespace stridewise
