#include "ops/reduce/tree.hpp"

#include <atomic>

#include "kernels/cast.hpp"
#include "loop/parallel.hpp"
#include "ops/reduce/block_reducer.hpp"

namespace stridewise {
namespace {

/// With this many pieces each, threads finish close together.
constexpr int64_t pieces_per_thread = 16;

/// A small, dense array with a single result is one run, and needs no plan.
bool reduce_directly(const Reducer& reducer, std::span<const Tensor* const> operands) {
  const Tensor& a = *operands[0];
  const int64_t count = a.size();
  if (count > staged_tile_bytes / itemsize(reducer.input) || operands[1]->size() > 1 ||
      reducer.takes_parts || (reducer.cast != a.dtype() && reducer.cast != reducer.input) ||
      !a.is_contiguous()) {
    return false;
  }
  alignas(64) char staged[staged_tile_bytes];
  const bool is_cast = a.dtype() != reducer.input;
  if (is_cast) kernels::cast_loop(a.dtype(), reducer.input)(staged, a.bytes(), count);
  alignas(64) char fields[kernels::moment_fields][64];
  const kernels::Partials partials{fields[0], sizeof(fields[0])};
  reducer.along(partials, {is_cast ? staged : a.bytes(), 0, 1, count});
  if (reducer.finish) reducer.finish(reducer, partials, 1, count);
  int field = reducer.first_result;
  for (const Tensor* output : operands.subspan(1)) {
    kernels::cast_loop(reducer.result, output->dtype())(output->bytes(), fields[field++], 1);
  }
  return true;
}

void reduce_whole_blocks(const TreePlan& plan, int64_t blocks, int64_t tiles, int64_t block_work) {
  parallel_for(blocks, block_work, [&](int64_t begin, int64_t end) {
    BlockReducer reducer(plan, tiles);
    for_each_tile(plan.nest.kept, plan.blocks, begin, end, [&](const Tile& block) {
      reducer.start(block);
      reducer.add_tiles(0, tiles);
      reducer.finish();
    });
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
  if (!computed && reduce_directly(reducer, operands)) return;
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
