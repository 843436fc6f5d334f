// Reductions and scans, with NumPy's dtypes and its treatment of NaN.
//
// Sums, means and variances of floats are accumulated in double precision and pairwise, along every
// axis. No result depends on the number of threads.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <type_traits>
#include <utility>

#include "stridewise/operation.hpp"
#include "stridewise/tensor.hpp"

namespace stridewise {

/// The axes that a reduction removes: `all_axes`, one such as `-1`, or several such as `{0, 2}`.
class ReducedAxes {
 public:
  /// All axes.
  ReducedAxes() = default;
  /// One axis.
  ReducedAxes(std::int64_t axis) : listed_(Axes{axis}) {}
  /// The listed axes.
  ReducedAxes(std::initializer_list<std::int64_t> axes) : listed_(Axes(axes)) {}
  /// The listed axes, which may be none.
  ReducedAxes(Axes axes) : listed_(std::move(axes)) {}
  /// The same from a `std::vector` or a span.
  template <detail::IntegerList List>
  ReducedAxes(const List& axes) : listed_(Axes(axes)) {}
  /// Does not compile, so that `max(a, 0.5)` cannot pass for a reduction of axis 0.
  template <class T>
    requires(std::is_floating_point_v<T> || std::is_same_v<T, Tensor>)
  ReducedAxes(const T&) {
    static_assert(sizeof(T) == 0,
                  "an axis must be an integer: max and min reduce an array along axes, while "
                  "maximum(a, b) and minimum(a, b) compare element by element");
  }

  /// The list, or nothing for all axes.
  const std::optional<Axes>& listed() const noexcept { return listed_; }

 private:
  std::optional<Axes> listed_;
};

/// Reduces a whole array: `sum(a, all_axes, {.keepdims = true})`.
inline const ReducedAxes all_axes;

/// The keywords of NumPy's `ufunc.reduce`.
struct ReduceOptions {
  /// The dtype to compute in. By default, sums and products of integers and bools take 64 bits.
  std::optional<DType> dtype = {};
  /// Whether the reduced axes stay, with length 1.
  bool keepdims = false;
  /// The value to start from, in place of the identity or the first element.
  std::optional<Scalar> initial = {};
  /// A bool array that broadcasts to the input: only elements where it is true take part.
  const Tensor* where = nullptr;
};

/// Combines the elements along `axes` with a binary operation. One whose order matters, such as
/// `subtract`, takes a single axis. Without an identity or `initial`, the axes must not be empty.
Tensor reduce(Operation operation, const Tensor& a, const ReducedAxes& axes,
              const ReduceOptions& options = {});

/// Each element combined with all before it along `axis`, strictly in order.
Tensor accumulate(Operation operation, const Tensor& a, std::int64_t axis,
                  std::optional<DType> dtype = {});

/// Reduces the slices of `axis` from each of `indices` to the next, and from the last to the end.
/// Where the next index is no larger, the result is the element at the index.
Tensor reduceat(Operation operation, const Tensor& a, const Tensor& indices, std::int64_t axis = 0,
                std::optional<DType> dtype = {});

/// The sum.
Tensor sum(const Tensor& a, const ReducedAxes& axes = {}, const ReduceOptions& options = {});

/// The product. Floats are multiplied in order, so that one overflows only where NumPy's does.
Tensor prod(const Tensor& a, const ReducedAxes& axes = {}, const ReduceOptions& options = {});

/// The least element, or NaN if there is one.
Tensor min(const Tensor& a, const ReducedAxes& axes = {}, const ReduceOptions& options = {});

/// The greatest element, or NaN if there is one.
Tensor max(const Tensor& a, const ReducedAxes& axes = {}, const ReduceOptions& options = {});

/// Whether every element is nonzero.
Tensor all(const Tensor& a, const ReducedAxes& axes = {}, const ReduceOptions& options = {});

/// Whether any element is nonzero.
Tensor any(const Tensor& a, const ReducedAxes& axes = {}, const ReduceOptions& options = {});

/// The number of nonzero elements, as int64.
Tensor count_nonzero(const Tensor& a, const ReducedAxes& axes = {}, bool keepdims = false);

/// The running sum along `axis`; by default of all elements in C order.
Tensor cumsum(const Tensor& a, std::optional<std::int64_t> axis = {},
              std::optional<DType> dtype = {});

/// The running product along `axis`; by default of all elements in C order.
Tensor cumprod(const Tensor& a, std::optional<std::int64_t> axis = {},
               std::optional<DType> dtype = {});

/// The int64 position of the first least element, or of the first NaN. Without an axis, positions
/// count all elements in C order.
Tensor argmin(const Tensor& a, std::optional<std::int64_t> axis = {}, bool keepdims = false);

/// The same for the greatest element.
Tensor argmax(const Tensor& a, std::optional<std::int64_t> axis = {}, bool keepdims = false);

/// The keywords of `mean`.
struct MeanOptions {
  /// The inexact dtype of the result. By default it is the input's, or float64 for integers.
  std::optional<DType> dtype = {};
  /// Whether the reduced axes stay, with length 1.
  bool keepdims = false;
};

/// The arithmetic mean; NaN of no elements.
Tensor mean(const Tensor& a, const ReducedAxes& axes = {}, const MeanOptions& options = {});

/// The keywords of `var`, `stddev` and `var_mean`.
struct VarianceOptions {
  /// The inexact dtype of the mean. That of the variance is its real counterpart.
  std::optional<DType> dtype = {};
  /// Whether the reduced axes stay, with length 1.
  bool keepdims = false;
  /// The sum of squares is divided by the number of elements less this.
  double correction = 0;
};

/// The variance: the mean of the squared distances from the mean.
Tensor var(const Tensor& a, const ReducedAxes& axes = {}, const VarianceOptions& options = {});

/// The standard deviation, which NumPy calls `std`.
Tensor stddev(const Tensor& a, const ReducedAxes& axes = {}, const VarianceOptions& options = {});

/// What `var` and `mean` give, from one pass over the elements.
std::pair<Tensor, Tensor> var_mean(const Tensor& a, const ReducedAxes& axes = {},
                                   const VarianceOptions& options = {});

}  // namespace stridewise
