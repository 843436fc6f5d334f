#pragma once

#include "core/function_ref.hpp"
#include "loop/copy.hpp"
#include "stridewise/creation.hpp"
#include "stridewise/views.hpp"

namespace stridewise {

/// Lets `write` fill `result` as dense rows along `axis`, through a copy if it has none. Their
/// order is that of `swapaxes(result, axis, -1)`. An empty result needs no call.
inline Tensor fill_rows(Tensor result, int axis, FunctionRef<void(char*)> write) {
  if (result.size() == 0) return result;
  const Tensor moved = swapaxes(result, axis, -1);
  const Tensor dense = moved.is_contiguous() ? moved : empty(moved.shape(), moved.dtype());
  write(dense.bytes());
  if (dense.bytes() != moved.bytes()) copy_elements(moved, dense);
  return result;
}

}  // namespace stridewise
