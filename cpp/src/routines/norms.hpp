// The norms of vectors and matrices.
#pragma once

#include "routines/arranging.hpp"
#include "stridewise/products.hpp"

namespace stridewise::routines {

using linalg::NormOrder;

inline std::string spell(const NormOrder& order) {
  const std::optional<double>& power = order.power();
  return power ? to_text(*power) : "'" + order.name() + "'";
}

template <class Array>
Array euclidean_norm(const Array& x, const Axes& axes, bool keepdims) {
  if (is_complex(x.dtype())) {
    if (x.ndim() == 1 && axes.size() == 1 && (axes[0] == 0 || axes[0] == -1) && !keepdims) {
      return sqrt(matmul(real(x), real(x)) + matmul(imag(x), imag(x)));
    }
    return sqrt(sum(real(x) * real(x) + imag(x) * imag(x), axes, {.keepdims = keepdims}));
  }
  const int ndim = x.ndim();
  if (ndim == 0 || axes.size() != 1 || (axes[0] != -1 && axes[0] != ndim - 1)) {
    return sqrt(sum(x * x, axes, {.keepdims = keepdims}));
  }
  // Products of rows and columns need no temporary.
  if (ndim == 1 && !keepdims) return sqrt(matmul(x, x));
  const Array dots = matmul(pick(x, ellipsis, newaxis, Range<Array>{}), pick(x, ellipsis, newaxis));
  return sqrt(keepdims ? pick(dots, ellipsis, 0) : pick(dots, ellipsis, 0, 0));
}

template <class Array>
Array norm_along(const Array& x, const NormOrder& order, const Axes& axes, bool keepdims) {
  if (!order.power() && !order.is_default()) {
    fail<ValueError>({"Invalid norm order ", spell(order), " for vectors"});
  }
  const double power = order.power().value_or(2);
  const ReduceOptions options{.keepdims = keepdims};
  if (power == 2) return euclidean_norm(x, axes, keepdims);
  if (power == 0) return sum(cast(x != 0, real_dtype(x.dtype())), axes, options);
  const Array sizes = absolute(x);
  if (power == __builtin_inf()) return max(sizes, axes, {.keepdims = keepdims, .initial = 0});
  if (power == -__builtin_inf()) return min(sizes, axes, options);
  if (power == 1) return sum(sizes, axes, options);
  return pow(sum(pow(sizes, power), axes, options), 1 / power);
}

/// Of the matrices in the last two axes.
template <class Array>
Array matrix_norm(const Array& x, const NormOrder& order) {
  if (order.is_default() || order.name() == "fro" || order.name() == "f") {
    return euclidean_norm(x, {-2, -1}, false);
  }
  if (order.name() == "nuc") return sum(singular_values(x), -1, {});
  const double power = order.power().value_or(0);
  const double size = power < 0 ? -power : power;
  if (size != 1 && size != 2 && size != __builtin_inf()) {
    fail<ValueError>({"Invalid norm order ", spell(order), " for matrices"});
  }
  const Array sizes = size == 2 ? singular_values(x) : sum(absolute(x), size == 1 ? -2 : -1, {});
  return power > 0 ? max(sizes, -1, {.initial = 0}) : min(sizes, -1, {});
}

template <class Array>
Array as_inexact(const Array& x) {
  return is_inexact(x.dtype()) ? x : cast(x, DType::float64);
}

template <class Array>
Array vector_norm(const Array& given, const NormOrder& order, const std::optional<Axes>& axes,
                  bool keepdims) {
  const Array x = as_inexact(given);
  if (axes) return norm_along(x, order, *axes, keepdims);
  Array result = norm_along(ravel(x, Order::keep), order, {0}, false);
  return keepdims && x.ndim() > 0 ? reshape(result, ShapeOf<Array>(x.ndim(), 1)) : result;
}

template <class Array>
Array norm(const Array& x, const NormOrder& order, const std::optional<Axes>& given,
           bool keepdims) {
  if (!given && order.is_default()) return vector_norm(x, order, {}, keepdims);
  const Axes axes = given ? *given : other_axes({}, x.ndim());
  if (axes.size() == 1) return vector_norm(x, order, axes, keepdims);
  if (axes.size() != 2) {
    fail<ValueError>({"Improper number of dimensions to norm: ", axes.size(), ", not 1 or 2"});
  }
  Array result = matrix_norm(routines::moveaxis(as_inexact(x), axes, {-2, -1}), order);
  return keepdims ? expand_dims(result, axes) : result;
}

}  // namespace stridewise::routines
