#include "kernels/elementwise/make_loops.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {

const ElementwiseKernels& vector_loops() {
  static constexpr ElementwiseKernels table = make_loops<true>();
  return table;
}

}  // namespace stridewise::kernels::STRIDEWISE_TARGET
