// How short pieces of a call go through its steps: in which buffers, which steps share a pass, and
// when the memory of later pieces is asked for. All threads follow the same one.
#pragma once

#include "fuse/call.hpp"
#include "kernels/formula.hpp"
#include "loop/stage.hpp"

namespace stridewise::fuse {

/// One pass over a piece. A slot is the place of a value's piece: first the result's, then those of
/// the streams, and then buffers.
struct Pass {
  const Step* step = nullptr;             ///< For a formula, its last one.
  int number = 0;                         ///< Of that step.
  int slots[kernels::max_operands] = {};  ///< The operands, and then the result.
  int mask = -1;  ///< The slot of the mask that chose its elements, if one did.
  bool second_is_constant = false;
  kernels::CastLoop cast = nullptr;
  kernels::FormulaLoop formula = nullptr;
  int first_term = 0;
  int end_term = 0;
  int first_prefetch = 0;  ///< These come before it.
  int end_prefetch = 0;
};

using Passes = SmallVector<Pass, 16>;

class Schedule {
 public:
  /// For a prepared call.
  explicit Schedule(const Call& call);

  int64_t tile_capacity() const { return stage_bytes / widest; }

  const Call& call;
  int64_t work = 0;   ///< Of one element, in the units of `parallel_for`.
  int widest = 1;     ///< The largest item size.
  int64_t piece = 0;  ///< The most elements that go through the passes at once.
  int64_t block = 1;  ///< `merged` takes multiples of this many elements, a power of two.
  int slot_count = 0;
  SmallVector<int, 8> itemsizes;  ///< Of the result and the streams.
  SmallVector<std::pair<int, int>, 8>
      repeated;     ///< Buffers, and the step whose element fills each.
  Passes stepwise;  ///< One pass for each step.
  Passes merged;    ///< The same with formulas for runs of plain arithmetic; empty if it has none.
  SmallVector<kernels::Term, 32> terms;
  SmallVector<int, 16> prefetches;  ///< Slots whose memory is asked for ahead.

 private:
  void estimate_work();
  void add_steps();
  void drop_closing_copy();
  Pass pass_of(int number, std::span<const int> slot_of) const;
  void merge_arithmetic();
  void add_formula(const Pass* first, const Pass* end);
  void plan_prefetches();
  void share_out(std::span<const int> slots, Passes& passes);
  void weave_into_formula(Pass& pass, std::span<const int> slots);

  SmallVector<int, 32> last_use_;  ///< For each step, the last one that reads it.
};

}  // namespace stridewise::fuse
