// Sums of products, and norms. Each function means what NumPy's does.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "stridewise/reductions.hpp"
#include "stridewise/tensor.hpp"

namespace stridewise {

/// Sums products over the last axis of `a` and the second to last, or only, axis of `b`.
Tensor dot(const Tensor& a, const Tensor& b);

/// The product of each element of `a` with each element of `b`, as a matrix.
Tensor outer(const Tensor& a, const Tensor& b);

/// Sums products over pairs of axes.
Tensor tensordot(const Tensor& a, const Tensor& b, const Axes& of_a, const Axes& of_b);

/// Multiplies arrays, and sums over the axes whose labels are missing from the output. They are
/// multiplied in pairs, in an order that keeps them small. One operand with no sum gives a view.
Tensor einsum(std::string_view subscripts, const std::vector<Tensor>& operands);

/// The same as in `einsum("ij,jk->ik", a, b)`.
template <class... Arrays>
  requires(std::is_convertible_v<const Arrays&, Tensor> && ...)
Tensor einsum(std::string_view subscripts, const Arrays&... operands) {
  return einsum(subscripts, std::vector<Tensor>{operands...});
}

namespace linalg {

/// NumPy's `ord`: `{}` for the default, a number, an infinity, `"fro"` or `"nuc"`.
class NormOrder {
 public:
  /// The Euclidean norm of vectors, and the Frobenius norm of matrices.
  NormOrder() = default;
  /// A number.
  template <class T>
    requires std::is_arithmetic_v<T>
  NormOrder(T power) : power_(static_cast<double>(power)) {}
  /// A name.
  NormOrder(const char* name) : name_(name ? name : ""), is_named_(true) {}

  /// Whether it is neither a number nor a name.
  bool is_default() const noexcept { return !power_ && !is_named_; }
  /// The number, if it is one.
  const std::optional<double>& power() const noexcept { return power_; }
  /// The name, or else nothing.
  const std::string& name() const noexcept { return name_; }

 private:
  std::optional<double> power_;
  std::string name_;
  bool is_named_ = false;
};

/// Norms of vectors along one axis, or of matrices along two. With neither an order nor axes, the
/// Euclidean length of all elements.
Tensor norm(const Tensor& a, const NormOrder& order = {}, const ReducedAxes& axes = {},
            bool keepdims = false);

}  // namespace linalg
}  // namespace stridewise
