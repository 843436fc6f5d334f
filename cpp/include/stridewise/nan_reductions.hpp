// Reductions that leave out NaN. Each takes the arguments of its plain form in reductions.hpp, and
// statistics.hpp has `nanmedian` and `nanquantile`.
#pragma once

#include <cstdint>
#include <optional>

#include "stridewise/reductions.hpp"

namespace stridewise {

/// The sum, with NaN as zero.
Tensor nansum(const Tensor& a, const ReducedAxes& axes = {}, const ReduceOptions& options = {});

/// The product, with NaN as one.
Tensor nanprod(const Tensor& a, const ReducedAxes& axes = {}, const ReduceOptions& options = {});

/// The running sum, with NaN as zero.
Tensor nancumsum(const Tensor& a, std::optional<std::int64_t> axis = {},
                 std::optional<DType> dtype = {});

/// The running product, with NaN as one.
Tensor nancumprod(const Tensor& a, std::optional<std::int64_t> axis = {},
                  std::optional<DType> dtype = {});

/// The least element that is not NaN; NaN if all are.
Tensor nanmin(const Tensor& a, const ReducedAxes& axes = {}, const ReduceOptions& options = {});

/// The greatest element that is not NaN; NaN if all are.
Tensor nanmax(const Tensor& a, const ReducedAxes& axes = {}, const ReduceOptions& options = {});

/// The position of the least element that is not NaN. Throws ValueError if a slice has none.
Tensor nanargmin(const Tensor& a, std::optional<std::int64_t> axis = {}, bool keepdims = false);

/// The same for the greatest element.
Tensor nanargmax(const Tensor& a, std::optional<std::int64_t> axis = {}, bool keepdims = false);

/// The mean of the elements that are not NaN; NaN if all are.
Tensor nanmean(const Tensor& a, const ReducedAxes& axes = {}, const MeanOptions& options = {});

/// The variance of the elements that are not NaN; NaN of too few.
Tensor nanvar(const Tensor& a, const ReducedAxes& axes = {}, const VarianceOptions& options = {});

/// The square root of `nanvar`.
Tensor nanstd(const Tensor& a, const ReducedAxes& axes = {}, const VarianceOptions& options = {});

}  // namespace stridewise
