#include "kernels/elementwise/make_loops.hpp"

namespace stridewise::kernels {

const ElementwiseKernels& scalar_loops() {
  static constexpr ElementwiseKernels table = baseline::make_loops<false>();
  return table;
}

}  // namespace stridewise::kernels
