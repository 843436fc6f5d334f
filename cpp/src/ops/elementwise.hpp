// The steps of `apply` that other operations share.
#pragma once

#include "ops/elementwise_rules.hpp"

namespace stridewise {

/// Writes scalar input number `input` as the element that `loop` takes in its place.
void store_input(const kernels::OperationInfo& info, const kernels::Loop& loop,
                 std::span<const InputType> inputs, int input, void* element);

/// Throws ValueError if the operation has no result for this second input, before any is written.
void check_second_input(const kernels::OperationInfo& info, const kernels::Loop& loop,
                        const Tensor& second, const Tensor* where = nullptr);

}  // namespace stridewise
