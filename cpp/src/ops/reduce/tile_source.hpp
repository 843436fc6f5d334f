// Lets a reduction read an input that is computed tile by tile, and never stored.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "core/function_ref.hpp"

namespace stridewise {

struct TileAxis {
  std::int64_t size;
  std::int64_t stride;
};

/// One thread's way to the elements.
class TileSource {
 public:
  virtual ~TileSource() = default;

  /// Computes the tile that would start at `first`. Returns where it is until the next call, and
  /// gives `axes` its strides there.
  virtual char* produce(const char* first, std::span<TileAxis, 3> axes) = 0;
};

struct ComputedInput {
  FunctionRef<std::unique_ptr<TileSource>()> open;
  std::int64_t work;  ///< Of one element, in the units of `parallel_for`.
};

}  // namespace stridewise
