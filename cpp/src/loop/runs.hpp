// Runs an inner loop over operands that are each one run of the loop's own dtype. This is the most
// common case by far, and needs no tiles.
#pragma once

#include "kernels/elementwise/table.hpp"
#include "loop/stream.hpp"

namespace stridewise {

/// One per operand, inputs first. An input may have any step; an output is dense, unless the loop
/// has `run_stepped`.
using Runs = Stream[kernels::max_operands];

/// Runs `loop` over `count` elements, on the calling thread.
void map_runs(const kernels::Loop& loop, const Runs& runs, int64_t count);

}  // namespace stridewise
