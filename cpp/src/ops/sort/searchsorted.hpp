// A search whose results are used while they are in the cache, and never stored.
#pragma once

#include "core/function_ref.hpp"
#include "stridewise/tensor.hpp"

namespace stridewise {

/// Takes the ranks of `count` needles, from the needle `first` on.
using RankVisitor = FunctionRef<void(const int64_t* ranks, int64_t first, int64_t count)>;

/// Counts the ascending `knots` up to each of the dense `needles`, both of float64. Several threads
/// may call `visit`.
void visit_ranks(const Tensor& knots, const Tensor& needles, RankVisitor visit);

}  // namespace stridewise
