#include "fuse/call.hpp"

#include <algorithm>

#include "core/tensor.hpp"
#include "fuse/evaluator.hpp"
#include "loop/overlap.hpp"
#include "loop/parallel.hpp"
#include "stridewise/creation.hpp"
#include "stridewise/elementwise.hpp"
#include "stridewise/indexing.hpp"
#include "stridewise/runtime.hpp"

namespace stridewise::fuse {

Call::Call(const Chain& chain, std::span<const Tensor* const> inputs, StepFlags& flags)
    : chain(chain), flags_(flags) {
  chain.check_inputs(inputs);
  flags = StepFlags(static_cast<int>(chain.steps.size()) + 1, 0);
  for (const Step& step : chain.steps) {
    report(arrays_.size(), step.flags_at_rest);
    arrays_.push_back(step.kind == Step::input      ? inputs[step.source]
                      : step.kind == Step::constant ? &chain.constants[step.source]
                                                    : nullptr);
  }
}

void Call::report(int step, int flags) const {
  const int reporter = flags ? chain.steps[step].reporter : -1;
  if (reporter >= 0) __atomic_fetch_or(&flags_[reporter], flags, __ATOMIC_RELAXED);
}

bool Call::add_broadcast_layout(const Step& step) {
  Shape shape;
  SmallVector<const Layout*, kernels::max_inputs> operands;
  for (const int operand : step.operands) {
    operands.push_back(&layouts_[operand]);
    if (!try_broadcast(shape, operands.back()->shape)) return false;
  }
  const bool is_gather = step.kind == Step::gather;
  const AxisOrder order =
      is_gather ? plain_axis_order(shape.size())
                : common_memory_order<int64_t>({operands.begin(), operands.end()}, shape.size());
  layouts_.push_back(dense_layout(shape, itemsize(step.dtype), &order));
  return !is_gather || arrays_[step.source]->ndim() == step.operands.size();
}

bool Call::add_layout(const Step& step) {
  if (step.kind == Step::apply || step.kind == Step::gather) return add_broadcast_layout(step);
  if (step.is_given()) {
    layouts_.push_back(arrays_[static_cast<int>(layouts_.size())]->layout());
    return true;
  }
  const Layout& first = layouts_[step.operands[0]];
  const Layout& base = layouts_[step.operands.back()];
  if (step.kind == Step::promote) {
    layouts_.push_back(base);
    return true;
  }
  const int base_size = itemsize(chain.steps[step.operands.back()].dtype);
  const AxisOrder order = copy_order(base, base_size, Order::keep);
  layouts_.push_back(dense_layout(base.shape, itemsize(step.dtype), &order));
  if (step.kind == Step::assign_where) {
    return first.shape == base.shape && layouts_[step.operands[1]].ndim() == 0;
  }
  return first.ndim() <= base.ndim() && may_fill(first.shape, base.shape);
}

bool Call::prepare() {
  layouts_.reserve(chain.steps.size());  // So that references to them stay valid.
  for (const Step& step : chain.steps) {
    if (!add_layout(step)) return false;
  }
  const int64_t size = element_count(layout().shape);
  if (size < 2) return false;
  for (int number = 0; number < arrays_.size(); ++number) {
    if (arrays_[number]) continue;
    if (element_count(layouts_[number].shape) < size) {
      compute_whole(number);
      continue;
    }
    for (const int operand : read_operands(chain.steps[number])) {
      const bool is_stream = arrays_[operand] && arrays_[operand]->size() > 1;
      if (is_stream && std::find(streams.begin(), streams.end(), operand) == streams.end()) {
        streams.push_back(operand);
      }
    }
  }
  return true;
}

Tensor Call::compute(const Step& step) const {
  const auto operand = [&](int i) -> const Tensor& { return *arrays_[step.operands[i]]; };
  if (step.kind == Step::apply) {
    SmallVector<Operand, kernels::max_inputs> operands;
    for (const int number : step.operands) operands.emplace_back(*arrays_[number]);
    return apply(step.operation, std::span<const Operand>(operands.begin(), operands.end()));
  }
  if (step.kind == Step::gather) {
    Key key;
    for (const int number : step.operands) key.emplace_back(*arrays_[number]);
    return get_item(*arrays_[step.source], key);
  }
  Tensor result = astype(*arrays_[step.operands.back()], step.dtype, Order::keep);
  if (step.kind == Step::assign) set_item(result, make_key(ellipsis), operand(0));
  if (step.kind == Step::assign_where) set_item(result, make_key(operand(0)), operand(1));
  return result;
}

void Call::compute_whole(int step) {
  computed_.reserve(chain.steps.size());  // So that pointers to them stay valid.
  arrays_[step] = &computed_.emplace_back(compute(chain.steps[step]));
  report(step, take_float_flags());
}

Tensor Call::finish_unfused() {
  for (int step = 0; step < arrays_.size(); ++step) {
    if (!arrays_[step]) compute_whole(step);
  }
  return *arrays_.back();
}

namespace {

/// Whether tiles can go straight into `target`: nothing can fail halfway, or be read too late.
bool can_stream_into(const Call& call, const Tensor& target) {
  if (!(target.shape() == call.layout().shape) || target.dtype() != call.chain.steps.back().dtype ||
      !target.is_writable() || may_overlap_itself(target)) {
    return false;
  }
  for (int number = 0; number < std::ssize(call.chain.steps); ++number) {
    const Tensor* array = call.array(number);
    if (array ? must_copy_before_writing(*array, target)
              : call.chain.steps[number].kind == Step::gather) {
      return false;
    }
  }
  return true;
}

void stream_into(const Call& call, const Tensor& result) {
  LoopNest nest(result.shape());
  nest.add(result);
  for (const int stream : call.streams) nest.add(*call.array(stream));
  nest.optimize();
  const Costs costs(call);
  const Tiling tiling = tile_for_cache(nest, costs.tile_capacity());
  parallel_for(count_tiles(nest, tiling), tiling.rows * tiling.columns * costs.work,
               [&](int64_t begin, int64_t end) {
                 Evaluator evaluator(call, costs);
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
    result = call.finish_unfused();
    if (chain.reduction) result = reduce_whole(*chain.reduction, *result);
  }
  flags.back() = take_float_flags();
  if (!target) return std::move(*result);
  if (!(result->storage() == target->storage())) set_item(*target, make_key(ellipsis), *result);
  return *target;
}

}  // namespace stridewise::fuse
