#include "stridewise/numerics.hpp"

#include "routines/numerics.hpp"

namespace stridewise {

Tensor round(const Tensor& a, int64_t decimals) { return routines::round(a, decimals); }

Tensor diff(const Tensor& a, int64_t order, int64_t axis) { return routines::diff(a, order, axis); }

}  // namespace stridewise
