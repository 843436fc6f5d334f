#pragma once

#include "index/walk.hpp"

namespace stridewise {

/// Visits the selected items beside `values` in the key's order, such that the array is unchanged
/// if an index is out of bounds. With `is_idempotent`, repeats that get one value may race.
void write_selection(Selector& selector, const Tensor& values, bool is_idempotent,
                     VisitBatch visit);

/// `value` as `dtype` and apart from `target`; a copy only if need be.
Tensor prepared_value(const Tensor& target, const Tensor& value, DType dtype);

}  // namespace stridewise
