// Runs an inner loop over whole arrays.
#pragma once

#include <span>

#include "kernels/elementwise/table.hpp"
#include "stridewise/tensor.hpp"

namespace stridewise {

/// A loop's `run_stepped` is slower than buffers on rows that fill no vector.
inline constexpr std::int64_t min_unstaged_row_bytes = 64;

/// Runs `loop` over `operands`, inputs first, casting each to and from the loop's dtype. All
/// broadcast to the shape of the outputs, and none needs a copy first. Where the bool array `where`
/// is false, nothing is computed or written.
void map_elements(const kernels::Loop& loop, std::span<const Tensor* const> operands,
                  const Tensor* where = nullptr);

/// The work of one element of `loop`, in the units of `parallel_for`.
std::int64_t element_work(const kernels::Loop& loop);

}  // namespace stridewise
