// Distinct values, quantiles and histograms. Each function means what NumPy's does.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <utility>

#include "stridewise/reductions.hpp"
#include "stridewise/tensor.hpp"

namespace stridewise {

/// The distinct elements in order, of which one stands for all NaNs, or the distinct slices along
/// `axis`.
Tensor unique(const Tensor& a, std::optional<std::int64_t> axis = {});

/// Distinct values, and how they relate to the array that they come from.
struct UniqueResult {
  Tensor values;           ///< In order.
  Tensor indices;          ///< Where each first occurs.
  Tensor inverse_indices;  ///< The indices that rebuild the array from `values`.
  Tensor counts;           ///< How often each occurs.
};

/// `unique`, with all that there is to know. As in NumPy's `unique_all`, each NaN is distinct.
UniqueResult unique_all(const Tensor& a, std::optional<std::int64_t> axis = {});

/// The `values` and `counts` of `unique_all`, which are found sooner than the indices.
std::pair<Tensor, Tensor> unique_counts(const Tensor& a, std::optional<std::int64_t> axis = {});

/// The keywords of `median`.
struct MedianOptions {
  /// Whether the reduced axes stay, with length 1.
  bool keepdims = false;
};

/// The middle value, or the mean of the two middle ones. It is NaN if any value is.
Tensor median(const Tensor& a, const ReducedAxes& axes = {}, const MedianOptions& options = {});

/// The median of the values that are not NaN.
Tensor nanmedian(const Tensor& a, const ReducedAxes& axes = {}, const MedianOptions& options = {});

/// The keywords of `quantile`.
struct QuantileOptions {
  /// The name of one of NumPy's 13 estimators.
  std::string_view method = "linear";
  /// Whether the reduced axes stay, with length 1.
  bool keepdims = false;
  /// For "inverted_cdf": a weight for each element, or for each position along the axes.
  const Tensor* weights = nullptr;
};

/// The values below which the fractions `q` of the data lie. The axes of `q` come first.
Tensor quantile(const Tensor& a, const Operand& q, const ReducedAxes& axes = {},
                const QuantileOptions& options = {});

/// The same as in `quantile(a, {0.25, 0.75})`.
Tensor quantile(const Tensor& a, std::initializer_list<double> q, const ReducedAxes& axes = {},
                const QuantileOptions& options = {});

/// Quantiles of the values that are not NaN.
Tensor nanquantile(const Tensor& a, const Operand& q, const ReducedAxes& axes = {},
                   const QuantileOptions& options = {});

/// The same as in `nanquantile(a, {0.25, 0.75})`.
Tensor nanquantile(const Tensor& a, std::initializer_list<double> q, const ReducedAxes& axes = {},
                   const QuantileOptions& options = {});

/// The keywords of `histogram`.
struct HistogramOptions {
  /// The first and the last edge of equal bins. By default they are the extremes of the values.
  std::optional<std::pair<double, double>> range = {};
  /// Whether the counts are scaled so that the area under them is 1.
  bool density = false;
  /// What each value counts for, in the shape of the values.
  const Tensor* weights = nullptr;
};

/// Values counted in bins. A bin includes its left edge, and the last one its right edge too.
struct HistogramResult {
  Tensor counts;  ///< One for each bin.
  Tensor edges;   ///< One more than there are bins.
};

/// Counts values in a number of equal bins.
HistogramResult histogram(const Tensor& a, std::int64_t bins = 10,
                          const HistogramOptions& options = {});

/// Counts values in the bins between ascending edges.
HistogramResult histogram(const Tensor& a, const Tensor& edges,
                          const HistogramOptions& options = {});

}  // namespace stridewise
