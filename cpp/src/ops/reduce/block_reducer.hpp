// One thread's part in a tree reduction: its buffers, and the way of each tile through them.
#pragma once

#include "ops/reduce/tree_plan.hpp"

namespace stridewise {

/// Reduces one block of results at a time. Partial results wait on a stack, and merge like the
/// digits of a binary counter. So an aligned range of 2**k tiles is a subtree wherever it is done.
class BlockReducer {
 public:
  /// For blocks of at most `max_tiles` tiles.
  BlockReducer(const TreePlan& plan, int64_t max_tiles);
  BlockReducer(const BlockReducer&) = delete;
  BlockReducer& operator=(const BlockReducer&) = delete;

  /// The bytes of one block's partial results.
  static int64_t saved_bytes(const TreePlan& plan);

  /// Begins a block, which must outlive its use here.
  void start(const Tile& block);

  /// Does a block of `tiles` tiles from start to finish.
  void reduce(const Tile& block, int64_t tiles);

  /// Adds the block's tiles numbered [begin, end). It stops early once the result `is_decided`.
  void add_tiles(int64_t begin, int64_t end);

  /// Adds `length` positions of the only reduced axis, which start `offset` bytes into the block.
  void add_segment(int64_t offset, int64_t length);

  /// Adds what `save` wrote.
  void add_saved(const char* saved, int64_t count);

  bool is_decided() const;

  /// Writes the partial results of all that was added, and returns their number of elements.
  int64_t save(char* saved);

  /// Writes the block's results, `offset` bytes into the outputs.
  void finish(int64_t offset = 0);

 private:
  static constexpr int64_t inline_bytes = 24576;

  kernels::Partials level(int number) const {
    return {number == 0 && in_place_ ? in_place_ : stack_ + number * level_bytes_, pitch_};
  }
  void add_tile(Plane reduced, int64_t rows, int64_t columns);
  kernels::Runs stage_runs(Plane run, int64_t rows, int64_t columns, int64_t count, int64_t stride);
  void stage_crosswise(Plane runs, int64_t count, int64_t length);
  void stage(char* to, Plane from, int64_t rows, int64_t columns) const;
  void push(int64_t count);
  void merge_top();

  const TreePlan& plan_;
  const Reducer& reducer_;
  std::unique_ptr<TileSource> source_;
  LoopNest reduced_;
  const Tile* block_ = nullptr;
  int64_t width_ = 0;
  int64_t pitch_;
  int64_t level_bytes_;
  int depth_ = 0;
  int64_t pushed_ = 0;
  int64_t counts_[64];
  Storage heap_;
  char* stack_;
  char* in_place_ = nullptr;  ///< The output, while it serves as the lowest level.
  alignas(64) char inline_stack_[inline_bytes];
  alignas(64) char staged_[staged_tile_bytes];
};

}  // namespace stridewise
