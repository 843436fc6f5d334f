#include "ops/reduce/tree_plan.hpp"

#include "loop/stage.hpp"

namespace stridewise {
namespace {

/// A shorter run across the reduced axes fills no vector.
constexpr int64_t min_down_bytes = 64;
/// From this length on, a run gets a tile without being packed together with the next ones.
constexpr int64_t min_lone_run_bytes = 1024;
/// A tile that goes down stays in the second-level cache, for the sake of a second pass.
constexpr int64_t down_tile_bytes = 128 << 10;
/// With fewer runs to a tile, merging would be much of the work.
constexpr int64_t min_staged_runs = 16;
/// Under this many elements, the work on a tile no longer outweighs its bookkeeping.
constexpr int64_t min_tile_elements = 512;

/// Rounds a length down so that its loop needs no scalar ending.
int64_t in_whole_vectors(int64_t length, int64_t size) {
  return quotient(length * size / min_down_bytes * min_down_bytes, size);
}

}  // namespace

TreePlan::TreePlan(const Reducer& reducer, std::span<const Tensor* const> operands, AxisMask axes)
    : reducer(reducer), nest(operands, axes) {
  int64_t widest = reducer.widest();
  for (const Tensor* operand : operands) {
    dtypes.push_back(reducer.takes_parts ? real_dtype(operand->dtype()) : operand->dtype());
    if (dtypes.size() > 1) widest = larger(widest, itemsize(dtypes.back()));
  }
  if (reducer.takes_parts) {
    LoopAxis parts{2, {}};
    for (const DType dtype : dtypes) parts.strides.push_back(itemsize(dtype));
    nest.kept.axes.insert(0, std::move(parts));
  }
  if (!reducer.keeps_order) {
    nest.reduced.flip_backward_axes();
    nest.kept.data = nest.reduced.data;
  }
  nest.simplify(!reducer.keeps_order);

  is_along = prefers_along();
  const LoopAxis& run = (is_along ? nest.reduced : nest.kept).axes[0];
  is_cast = dtypes[0] != reducer.cast || dtypes[0] != reducer.input;
  is_direct = !is_cast && run.strides[0] == itemsize(reducer.input);
  static_assert(stage_bytes <= kernels::max_down_bytes);
  const int64_t max_width = quotient(stage_bytes, widest);
  is_along ? plan_along(max_width) : plan_down(max_width);
}

bool TreePlan::prefers_along() const {
  const int64_t size = itemsize(reducer.input);
  const auto& kept = nest.kept.axes;
  const auto& reduced = nest.reduced.axes;
  if (kept[0].size * kept[1].size * size < min_down_bytes) return true;
  const int64_t min_run_bytes = reducer.min_along_bytes();
  int64_t run = reduced[0].size;
  if (!nest.is_reduced_inside()) {
    return kept[0].size * size < min_down_bytes && run * size >= min_run_bytes;
  }
  if (SplitNest::lies_inside(reduced[1], kept[0])) run *= reduced[1].size;
  return run * size >= min_run_bytes;
}

void TreePlan::plan_along(int64_t max_width) {
  const int64_t size = itemsize(reducer.input);
  const auto& reduced = nest.reduced.axes;
  const bool packs_runs = reduced[1].size > 1 && reduced[0].size * size < min_lone_run_bytes;
  is_direct = is_direct && !packs_runs;
  const int64_t capacity = quotient(is_direct ? kernels::max_along_bytes : staged_tile_bytes, size);
  // Results that share cache lines share a block, so that memory is read once.
  const bool shares_lines = SplitNest::lies_inside(nest.kept.axes[0], reduced[packs_runs]);
  const int64_t sharing = shares_lines ? smaller(nest.kept.axes[0].size, min_down_bytes / size) : 1;
  const int64_t length = in_whole_vectors(quotient(capacity, sharing), size);
  const int64_t columns = smaller(reduced[0].size, length);
  tiles = {1, packs_runs ? smaller(reduced[1].size, quotient(length, columns)) : 1, columns};
  blocks = nest.lines_of(smaller(quotient(capacity, tiles.rows * columns), max_width));
}

void TreePlan::plan_down(int64_t max_width) {
  const int64_t size = itemsize(reducer.input);
  const auto& kept = nest.kept.axes;
  const int64_t runs = smaller(nest.reduced.axes[0].size, kernels::max_down_runs);
  const bool packs_results = kept[1].size > 1 && kept[0].size * runs < min_tile_elements;
  is_direct = is_direct && !packs_results;
  const int64_t capacity = quotient(is_direct ? down_tile_bytes : staged_tile_bytes, size);
  int64_t width = max_width;
  if (!is_direct) {
    const int64_t wanted = nest.is_reduced_inside() ? runs : smaller(runs, min_staged_runs);
    width = smaller(in_whole_vectors(quotient(capacity, wanted), size), max_width);
  }
  const int64_t columns = smaller(kept[0].size, width);
  blocks = {1, packs_results ? smaller(kept[1].size, quotient(width, columns)) : 1, columns};
  tiles = {1, 1, smaller(runs, quotient(capacity, block_width()))};
}

int64_t TreePlan::element_work() const {
  const int64_t size = itemsize(reducer.input);
  const int64_t passes = reducer.operation ? 3 * reducer.operation->cost : reducer.fields;
  return size * passes + (is_direct ? 0 : 2 * size + itemsize(dtypes[0])) +
         (computed ? computed->work : 0);
}

}  // namespace stridewise
