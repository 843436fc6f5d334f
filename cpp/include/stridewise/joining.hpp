// Joining, repeating and reversing arrays. Each function means what NumPy's does.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "stridewise/tensor.hpp"

namespace stridewise {

/// The arrays one after another along `axis`, cast to `dtype`: by default to their common one.
Tensor concatenate(const std::vector<Tensor>& arrays, std::int64_t axis = 0,
                   std::optional<DType> dtype = {});

/// Arrays of one shape side by side along a new axis, cast as in `concatenate`.
Tensor stack(const std::vector<Tensor>& arrays, std::int64_t axis = 0,
             std::optional<DType> dtype = {});

/// Each slice along `axis` `count` times. Without an axis, each element of the flattened array.
Tensor repeat(const Tensor& a, std::int64_t count, std::optional<std::int64_t> axis = {});

/// Slice `i` along `axis` `counts[i]` times. A single count serves all slices.
Tensor repeat(const Tensor& a, const Tensor& counts, std::optional<std::int64_t> axis = {});

/// A view with the given axes reversed; by default all of them.
Tensor flip(const Tensor& a, const std::optional<Axes>& axes = {});

}  // namespace stridewise
