// The shortcut for a small index array or mask that is the whole key of a contiguous array, where
// planning would cost several times the work. What it declines, errors too, takes the general path.
#pragma once

#include <optional>

#include "stridewise/tensor.hpp"

namespace stridewise {

std::optional<Tensor> try_get_few_rows(const Tensor& a, const Tensor& index);

bool try_set_few_rows(const Tensor& a, const Tensor& index, const Tensor& value);

}  // namespace stridewise
