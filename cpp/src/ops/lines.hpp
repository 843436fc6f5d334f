// Runs somebody else's loop over whole lines, such as a Fourier transform, on the engine's threads.
#pragma once

#include "core/function_ref.hpp"
#include "kernels/plane.hpp"
#include "stridewise/tensor.hpp"

namespace stridewise {

struct LineLoop {
  /// Makes `count` lines from as many. It must allocate first, and may fail by writing nothing.
  FunctionRef<void(const Plane& to, const Plane& from, std::int64_t count)> run;
  DType to_dtype;
  DType from_dtype;
};

/// Each line along the last axis of `from` gives that of `to`, cast on the way if need be. The
/// other axes are alike, and none is empty. The two are apart, or the same view. Throws
/// MemoryError if the loop has failed.
void map_lines(const LineLoop& loop, const Tensor& to, const Tensor& from);

}  // namespace stridewise
