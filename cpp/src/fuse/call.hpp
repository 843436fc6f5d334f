// One call of a chain: the layout that each step would have, and the arrays that really exist.
#pragma once

#include "fuse/chain.hpp"
#include "loop/nest.hpp"

namespace stridewise::fuse {

class Call {
 public:
  Call(const Chain& chain, std::span<const Tensor* const> inputs, StepFlags& flags);

  /// Finds the layout of the result, and computes the steps that are smaller than it, which tiles
  /// would repeat. False, with nothing done, if there is too little to fuse or shapes conflict.
  bool prepare();

  /// Computes all remaining steps as whole arrays, which also gives their errors. The result may be
  /// `target`, which may be null.
  Tensor finish_unfused(const Tensor* target);

  /// The shape of the result, once prepared.
  const Shape& shape() const { return layouts_.back()->shape; }
  /// Its layout in memory of its own.
  Layout layout() const { return {shape(), layouts_.back()->strides}; }

  /// A step's array, or null if it exists only tile by tile.
  const Tensor* array(int step) const { return arrays_[step]; }

  /// Whether a step's array only repeats the first row of a table, where tiles gather the others.
  bool gathers_rows(int step) const {
    return chain.steps[step].kind == Step::gather_rows && is_full_size(step);
  }

  /// Adds the streams' arrays, and then the indices of those that gather rows.
  void add_streams(LoopNest& nest) const;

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
  bool add_rows_layout(const Step& step);
  bool add_copy_layout(const Step& step);
  void add_dense_layout(const Shape& shape, DType dtype, const AxisOrder* order = nullptr);
  bool keeps_selections_apart(const Step& step) const;
  bool has_sparse_mask() const;
  bool is_full_size(int step) const;
  Tensor first_rows(int step) const;
  Tensor compute(const Step& step) const;
  void keep(int step, Tensor array);
  void compute_whole(int step);

  StepFlags& flags_;
  SmallVector<const Layout*, 32> layouts_;
  SmallVector<Layout, 8> own_layouts_;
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
