// Spells the elements of an array by NumPy's rules.
#pragma once

#include <string>
#include <vector>

#include "stridewise/tensor.hpp"

namespace stridewise {

/// The elements in C order, in one notation and padded to one width.
std::vector<std::string> spell_elements(const Tensor& a, int precision);

/// The element of a 0-d array, with all the digits that tell it from its neighbours.
std::string spell_scalar(const Tensor& a);

}  // namespace stridewise
