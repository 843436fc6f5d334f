// One call of a chain: the layout that each step would have, and the arrays that really exist.
#pragma once

#include "fuse/chain.hpp"

namespace stridewise::fuse {

class Call {
 public:
  Call(const Chain& chain, std::span<const Tensor* const> inputs, StepFlags& flags);

  /// Finds the layout of the result, and computes the steps that are smaller than it, which tiles
  /// would repeat. False, with nothing done, if there is too little to fuse or shapes conflict.
  bool prepare();

  /// Computes all remaining steps as whole arrays, which also gives their errors.
  Tensor finish_unfused();

  /// The layout of the result, once prepared.
  const Layout& layout() const { return layouts_.back(); }

  /// A step's array, or null if it exists only tile by tile.
  const Tensor* array(int step) const { return arrays_[step]; }

  /// The operands whose elements a step reads.
  static std::span<const int> read_operands(const Step& step) {
    return {step.operands.begin(), step.kind == Step::assign ? 1U : step.operands.size() + 0U};
  }

  /// Notes flags that a step raised. Any thread may call it.
  void report(int step, int flags) const;

  const Chain& chain;
  /// The steps whose arrays the tiles run through, once prepared.
  SmallVector<int, 8> streams;

 private:
  bool add_layout(const Step& step);
  bool add_broadcast_layout(const Step& step);
  Tensor compute(const Step& step) const;
  void compute_whole(int step);

  StepFlags& flags_;
  std::vector<Layout> layouts_;
  SmallVector<const Tensor*, 32> arrays_;
  std::vector<Tensor> computed_;
};

/// Thrown by a tile with an index out of bounds. `finish_unfused` then says which.
struct BadIndex : std::exception {};

/// The reduction of a prepared call's result, or nothing if that needs the whole array.
std::optional<Tensor> reduce_fused(const Call& call, const Reduction& reduction);

/// The same reduction of an array.
Tensor reduce_whole(const Reduction& reduction, const Tensor& a);

}  // namespace stridewise::fuse
