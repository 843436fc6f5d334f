// The shortcut for small elementwise calls, whose planning would take longer than their loop.
#pragma once

#include "ops/elementwise.hpp"

namespace stridewise {

/// Applies an operation with one result to small operands of one shape and dtype that are each a
/// single run, or to scalars that take that dtype. Arithmetic also takes rows with gaps. Nothing
/// for any other call.
std::optional<Tensor> try_apply_directly(const kernels::OperationInfo& info,
                                         std::span<const Operand> inputs, const Tensor* out,
                                         unsigned expendable);

}  // namespace stridewise
