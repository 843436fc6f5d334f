// The shortcut for a small index array or mask that is the whole key of a contiguous array, where
// planning would cost several times the work. What it declines, errors too, takes the general path.
#pragma once

#include <optional>

#include "stridewise/key.hpp"
#include "stridewise/tensor.hpp"

namespace stridewise {

std::optional<Tensor> try_get_few_rows(const Tensor& a, const Tensor& index);

bool try_set_few_rows(const Tensor& a, const Tensor& index, const Tensor& value);

/// `get_item` and `set_item` with such a key, of any size. They try the shortcut first.
Tensor get_by_array(const Tensor& a, const Tensor& index, Indexing indexing = Indexing::numpy);
void set_by_array(const Tensor& a, const Tensor& index, const Tensor& value,
                  Indexing indexing = Indexing::numpy);

}  // namespace stridewise
