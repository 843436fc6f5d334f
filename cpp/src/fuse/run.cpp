// Runs a chain: tile by tile where it can, and else step by step.
#include <algorithm>

#include "core/tensor.hpp"
#include "fuse/evaluator.hpp"
#include "loop/overlap.hpp"
#include "loop/parallel.hpp"
#include "stridewise/indexing.hpp"
#include "stridewise/runtime.hpp"

namespace stridewise::fuse {
namespace {

/// Whether tiles can go straight into `target`: nothing can fail halfway, or be read too late.
bool can_stream_into(const Call& call, const Tensor& target) {
  const std::vector<Step>& steps = call.chain.steps;
  if (!(target.shape() == call.shape()) || target.dtype() != steps.back().dtype ||
      !target.is_writable() || may_overlap_itself(target)) {
    return false;
  }
  for (int number = 0; number < std::ssize(steps); ++number) {
    const Tensor* array = call.array(number);
    if (steps[number].is_gather() && (!array || call.gathers_rows(number))) return false;
    if (array && must_copy_before_writing(*array, target)) return false;
  }
  return true;
}

/// Small arrays that all lie alike are one tile, and need no plan of their loops.
bool try_one_tile(const Schedule& schedule, const Tensor& result, bool is_in_place) {
  const int64_t size = result.size();
  if (size > schedule.tile_capacity() || !result.is_contiguous()) return false;
  PerOperand<char*> data{result.bytes()};
  for (const int stream : schedule.call.streams) {
    const Tensor& a = *schedule.call.array(stream);
    if (a.size() != size || !a.is_contiguous() || schedule.call.gathers_rows(stream)) return false;
    data.push_back(a.bytes());
  }
  const PerOperand<int64_t> strides(schedule.itemsizes.begin(), schedule.itemsizes.end());
  const Tile tile{1, size, data.data(), strides.data(), strides.data()};
  Evaluator(schedule, is_in_place).evaluate(tile, tile[0]);
  return true;
}

void stream_into(const Call& call, const Tensor& result) {
  const bool is_in_place = std::ranges::any_of(
      call.streams, [&](int stream) { return call.array(stream)->bytes() == result.bytes(); });
  const Schedule schedule(call);
  if (try_one_tile(schedule, result, is_in_place)) return;
  LoopNest nest(result.shape());
  nest.add(result);
  call.add_streams(nest);
  nest.optimize();
  const Tiling tiling = tile_for_cache(nest, schedule.tile_capacity());
  parallel_for(count_tiles(nest, tiling), tiling.rows * tiling.columns * schedule.work,
               [&](int64_t begin, int64_t end) {
                 Evaluator evaluator(schedule, is_in_place);
                 for_each_tile(nest, tiling, begin, end,
                               [&](const Tile& tile) { evaluator.evaluate(tile, tile[0]); });
               });
}

/// The result of a prepared call, or nothing after a bad index.
std::optional<Tensor> run_fused(const Call& call, const Tensor* target) {
  try {
    const std::optional<Reduction>& reduction = call.chain.reduction;
    if (std::optional<Tensor> reduced = reduction ? reduce_fused(call, *reduction) : std::nullopt) {
      return reduced;
    }
    const bool is_direct = target && !reduction && can_stream_into(call, *target);
    Tensor result = is_direct ? *target : allocate(call.layout(), call.chain.steps.back().dtype);
    stream_into(call, result);
    return reduction ? reduce_whole(*reduction, result) : result;
  } catch (const BadIndex&) {
    take_float_flags();
    return {};
  }
}

}  // namespace

Tensor run(const Chain& chain, std::span<const Tensor* const> inputs, const Tensor* target,
           StepFlags& flags) {
  take_float_flags();
  Call call(chain, inputs, flags);
  std::optional<Tensor> result = call.prepare() ? run_fused(call, target) : std::nullopt;
  if (!result) {
    result = call.finish_unfused(chain.reduction ? nullptr : target);
    if (chain.reduction) result = reduce_whole(*chain.reduction, *result);
  }
  flags.back() = take_float_flags();
  if (!target) return std::move(*result);
  if (!(result->storage() == target->storage())) set_item(*target, make_key(ellipsis), *result);
  return *target;
}

}  // namespace stridewise::fuse
