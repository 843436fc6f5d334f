#include "ops/reduce/tree.hpp"

#include <atomic>

#include "loop/parallel.hpp"
#include "ops/reduce/block_reducer.hpp"
#include "ops/reduce/dense_runs.hpp"

namespace stridewise {
namespace {

/// With this many pieces each, threads finish close together.
constexpr int64_t pieces_per_thread = 16;

void reduce_whole_blocks(const TreePlan& plan, int64_t blocks, int64_t tiles, int64_t block_work) {
  parallel_for(blocks, block_work, [&](int64_t begin, int64_t end) {
    BlockReducer reducer(plan, tiles);
    for_each_tile(plan.nest.kept, plan.blocks, begin, end,
                  [&](const Tile& block) { reducer.reduce(block, tiles); });
  });
}

/// Whether the first tile alone gives the only result, so that no thread need be woken.
bool decide_by_first_tile(const TreePlan& plan) {
  if (!plan.reducer.decisive || plan.nest.kept.size() > 1) return false;
  BlockReducer reducer(plan, 1);
  bool is_decided = false;
  for_each_tile(plan.nest.kept, plan.blocks, 0, 1, [&](const Tile& block) {
    reducer.start(block);
    reducer.add_tiles(0, 1);
    is_decided = reducer.is_decided();
    if (is_decided) reducer.finish();
  });
  return is_decided;
}

/// For too few blocks to share out: threads take subtrees of `span` tiles, a power of two.
void reduce_subtrees(const TreePlan& plan, int64_t blocks, int64_t tiles, int64_t span,
                     int64_t block_work) {
  const int64_t subtrees = count_steps(tiles, span);
  const int64_t bytes = BlockReducer::saved_bytes(plan);
  const Storage saved = Storage::allocate(subtrees * blocks * bytes);
  SmallVector<int64_t, 128> counts(static_cast<int>(subtrees * blocks), 0);
  // Any subtree that decides the result makes those after it needless.
  std::atomic<int64_t> needed = subtrees;
  parallel_for(subtrees * blocks, block_work / subtrees, [&](int64_t begin, int64_t end) {
    BlockReducer reducer(plan, span);
    for (int64_t piece = begin; piece < end && piece / blocks < needed; ++piece) {
      const int64_t subtree = piece / blocks;
      const int64_t number = piece % blocks;
      for_each_tile(plan.nest.kept, plan.blocks, number, number + 1, [&](const Tile& block) {
        reducer.start(block);
        reducer.add_tiles(subtree * span, smaller((subtree + 1) * span, tiles));
        counts[piece] = reducer.save(saved.data() + piece * bytes);
        if (blocks == 1 && reducer.is_decided() && subtree < needed) needed = subtree + 1;
      });
    }
  });

  BlockReducer reducer(plan, subtrees);
  int64_t number = 0;
  for_each_tile(plan.nest.kept, plan.blocks, 0, blocks, [&](const Tile& block) {
    reducer.start(block);
    for (int64_t piece = number++; piece < counts.size() && counts[piece] > 0; piece += blocks) {
      reducer.add_saved(saved.data() + piece * bytes, counts[piece]);
    }
    reducer.finish();
  });
}

}  // namespace

void reduce_in_tree(const Reducer& reducer, std::span<const Tensor* const> operands, AxisMask axes,
                    const ComputedInput* computed) {
  if (!computed && reduce_dense_rows(reducer, operands, axes)) return;
  TreePlan plan(reducer, operands, axes);
  plan.computed = computed;
  const int64_t blocks = count_tiles(plan.nest.kept, plan.blocks);
  const int64_t tiles = count_tiles(plan.nest.reduced, plan.tiles);
  const int64_t block_work =
      total_work(plan.block_width() * plan.nest.reduced.size(), plan.element_work());
  const int64_t threads = threads_for(total_work(blocks, block_work));
  const int64_t wanted = count_steps(threads * pieces_per_thread, blocks);
  if (threads == 1 || wanted == 1 || tiles == 1) {
    return reduce_whole_blocks(plan, blocks, tiles, block_work);
  }
  if (decide_by_first_tile(plan)) return;
  int64_t span = 1;
  while (2 * span * wanted <= tiles) span *= 2;
  reduce_subtrees(plan, blocks, tiles, span, block_work);
}

void reduce_segments_in_tree(const Reducer& reducer, const Tensor& a, const Segments& segments,
                             const Tensor& result) {
  if (reduce_dense_segments(reducer, a, segments, result)) return;
  const int axis = segments.axis;
  const Tensor longest = slice_of(a, axis, 0, segments.longest);
  const Tensor first_result = slice_of(result, axis, 0, 1);
  const Tensor* const operands[] = {&longest, &first_result};
  Reducer forwards = reducer;
  forwards.keeps_order = true;
  const TreePlan plan(forwards, operands, AxisMask{1} << axis);
  const int64_t blocks = count_tiles(plan.nest.kept, plan.blocks);
  const int64_t tiles = count_tiles(plan.nest.reduced, plan.tiles);
  const int64_t work = total_work(plan.nest.kept.size(), plan.element_work());
  for_each_segment_range(segments, work, [&](int64_t begin, int64_t end) {
    BlockReducer block_reducer(plan, tiles);
    for_each_tile(plan.nest.kept, plan.blocks, 0, blocks, [&](const Tile& block) {
      for (int64_t i = begin; i < end; ++i) {
        block_reducer.start(block);
        block_reducer.add_segment(segments.starts[i] * a.strides()[axis], segments.length(i));
        block_reducer.finish(i * result.strides()[axis]);
      }
      poll_interrupt();
    });
  });
}

}  // namespace stridewise
