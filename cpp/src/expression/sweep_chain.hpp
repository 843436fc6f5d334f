// A sweep as the steps of a chain.
#pragma once

#include "expression/sweep.hpp"
#include "stridewise/runtime.hpp"

namespace stridewise::detail {

class SweepChain {
 public:
  /// For a sweep that has no prerequisites left. Each member's entry gets its step.
  explicit SweepChain(Sweep& sweep);

  fuse::Chain chain;             ///< As yet without outputs.
  SmallVector<Node*, 8> inputs;  ///< The computed nodes that it reads tile by tile.

 private:
  int step_of(const Node& node, int position, DType dtype);
  int step_of(const Node& node, int position);
  int add_step(const Node& node);

  Sweep& sweep_;
};

}  // namespace stridewise::detail
