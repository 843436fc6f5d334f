#include "stridewise/numerics.hpp"

#include "core/float_flags.hpp"
#include "core/tensor.hpp"
#include "routines/fused.hpp"
#include "routines/numerics.hpp"

namespace stridewise {

Tensor round(const Tensor& a, int64_t decimals) {
  // Three short passes take less time than planning one.
  constexpr int64_t min_fused_elements = 1 << 13;
  const bool has_floats = a.dtype() == DType::float32 || a.dtype() == DType::float64;
  if (has_floats && decimals > 0 && a.size() >= min_fused_elements)
    return routines::fused::rounded(a, routines::power_of_ten(decimals));
  return routines::round(a, decimals);
}

bool allclose(const Operand& a, const Operand& b, double rtol, double atol) {
  const QuietFloatFlags quiet;
  // Differences of integers could wrap around.
  const Tensor expected = b.tensor() && is_inexact(b.dtype()) ? *b.tensor() : multiply(b, 1.0);
  const Tensor given = a.tensor()
                           ? *a.tensor()
                           : scalar_tensor(a.scalar(), a.scalar().promote_with(expected.dtype()));
  return routines::fused::are_all_close(given, expected, rtol, atol).item<bool>();
}

Tensor diff(const Tensor& a, int64_t order, int64_t axis) { return routines::diff(a, order, axis); }

}  // namespace stridewise
