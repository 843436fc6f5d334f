// `choose`, for operands that all lie alike.
#pragma once

#include <optional>
#include <vector>

#include "stridewise/tensor.hpp"

namespace stridewise {

/// Each element from the choice that `numbers` names for it. Nothing unless those are int64 and in
/// range, and all arrays are dense in C order with one shape, the choices with one dtype too.
std::optional<Tensor> try_choose(const Tensor& numbers, const std::vector<Tensor>& choices);

}  // namespace stridewise
