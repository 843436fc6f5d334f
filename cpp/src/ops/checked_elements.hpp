// For the checks that an `infer` makes of elements: see `elements_to_check`.
#pragma once

#include "stridewise/creation.hpp"

namespace stridewise {

/// Visits the elements of an array of integers or bools in C order, or nothing if it is null.
template <class Visit>
void for_each_integer(const Tensor* a, const Visit& visit) {
  if (!a) return;
  const Tensor dense = ascontiguousarray(*a, DType::int64);
  const auto* values = reinterpret_cast<const std::int64_t*>(dense.bytes());
  for (std::int64_t i = 0; i < dense.size(); ++i) {
    visit(a->dtype() == DType::uint64 && values[i] < 0 ? INT64_MAX : values[i]);
  }
}

}  // namespace stridewise
