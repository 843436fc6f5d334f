// One thread's part in a chain: takes short pieces of a tile through all steps, in a few buffers
// that stay in the first-level cache, while the memory of later pieces is on its way.
#pragma once

#include "fuse/call.hpp"
#include "kernels/offsets.hpp"
#include "loop/nest.hpp"
#include "loop/stage.hpp"

namespace stridewise::fuse {

/// What one element of a prepared call costs.
struct Costs {
  explicit Costs(const Call& call);

  int64_t tile_capacity() const { return stage_bytes / widest; }

  int64_t work = 0;   ///< In the units of `parallel_for`.
  int widest = 1;     ///< The largest item size.
  bool is_in_memory;  ///< Whether the arrays are too large for a core's own cache.
};

class Evaluator {
 public:
  Evaluator(const Call& call, const Costs& costs);

  /// Computes a tile into `result`. The tile's operands from 1 on are the call's streams.
  void evaluate(const Tile& tile, Plane result);

 private:
  /// A step, with its operands and then its result as numbers of slots.
  struct Instruction {
    const kernels::Loop* loop;
    kernels::CastLoop cast;
    int slots[kernels::max_operands];
    int step;
    int prefetches_end;
    bool second_is_constant;
  };

  /// A cache line, counted from where a slot points just now.
  struct Prefetch {
    int slot;
    int offset;
  };

  int add_instructions();
  void fill_buffers(int count);
  void plan_prefetches();
  void run_pieces(int64_t count);
  void run_piece(int64_t count);
  void execute(const Instruction& instruction, int64_t count) const;
  void gather(const Step& step, char* const* runs, int64_t count) const;

  const Call& call_;
  int widest_;
  int64_t piece_;  ///< The most elements that go through the steps at once.
  /// Where each value's piece is: the result's, the streams', and then those in buffers.
  SmallVector<char*, 32> slots_;
  SmallVector<int, 8> itemsizes_;  ///< Of the result and the streams.
  SmallVector<Instruction, 24> instructions_;
  SmallVector<std::pair<int, int>, 8> repeated_;  ///< Buffers, and whose one element fills each.
  SmallVector<Prefetch, 128> prefetches_;
  std::vector<Stage> stages_;
  Storage buffers_;
  bool has_seen_flags_ = false;
};

}  // namespace stridewise::fuse
