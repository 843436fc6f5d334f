// Loops in which each result feeds the next. They gain nothing from vectors, so are compiled once.
#pragma once

#include <cstdint>

#include "kernels/plane.hpp"
#include "stridewise/dtype.hpp"
#include "stridewise/operation.hpp"

namespace stridewise::kernels {

/// Along each row, `to[i] = operation(to[i - 1], from[i])`, where `to[-1]` holds the value so far.
/// If the columns of `to` are 0 bytes apart, that is a reduction.
using ChainLoop = void (*)(Plane to, Plane from, std::int64_t rows, std::int64_t columns);

/// Null for operations that are rare here, or cost more than a call per element does.
ChainLoop chain_loop(Operation operation, DType dtype);

}  // namespace stridewise::kernels
