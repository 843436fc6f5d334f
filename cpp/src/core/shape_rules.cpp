#include "core/shape_rules.hpp"

namespace stridewise {

AxisMask normalize_axes(const std::optional<Axes>& axes, int ndim) {
  if (!axes) return ndim == 0 ? 0 : ~AxisMask{0} >> (max_ndim - ndim);
  AxisMask mask = 0;
  for (const int64_t given : *axes) {
    const int axis = normalize_axis(given, ndim);
    if (has_axis(mask, axis)) fail<ValueError>({"repeated axis: duplicate value in ", *axes});
    mask |= AxisMask{1} << axis;
  }
  return mask;
}

}  // namespace stridewise
