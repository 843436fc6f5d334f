#include "fuse/call.hpp"

#include <algorithm>

#include "core/tensor.hpp"
#include "stridewise/creation.hpp"
#include "stridewise/elementwise.hpp"
#include "stridewise/indexing.hpp"
#include "stridewise/reductions.hpp"
#include "stridewise/runtime.hpp"

namespace stridewise::fuse {
namespace {

/// Where a mask chooses fewer than one element in this many, visiting just those is faster.
constexpr int64_t sparse_mask_spacing = 10;
/// A costlier loop must not run on the elements that a mask leaves out.
constexpr int max_selected_cost = 4;

bool is_same_view(const Tensor& a, const Tensor& b) {
  return a.bytes() == b.bytes() && a.dtype() == b.dtype() && a.shape() == b.shape() &&
         a.strides() == b.strides();
}

}  // namespace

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

void Call::add_dense_layout(const Shape& shape, DType dtype, const AxisOrder* order) {
  own_layouts_.reserve(static_cast<int>(chain.steps.size()));  // So that pointers stay valid.
  layouts_.push_back(&own_layouts_.emplace_back(dense_layout(shape, itemsize(dtype), order)));
}

bool Call::add_broadcast_layout(const Step& step) {
  SmallVector<const Layout*, kernels::max_inputs> operands;
  bool are_alike = true;
  for (const int operand : step.operands) {
    const Layout* own = layouts_[operand];
    if (own->ndim() == 0) continue;
    operands.push_back(own);
    are_alike =
        are_alike && own->shape == operands[0]->shape && own->strides == operands[0]->strides;
  }
  if (are_alike && !operands.empty() && is_contiguous(*operands[0], itemsize(step.dtype))) {
    layouts_.push_back(operands[0]);
    return true;
  }
  Shape shape;
  for (const Layout* operand : operands) {
    if (!try_broadcast(shape, operand->shape)) return false;
  }
  const AxisOrder order =
      step.kind == Step::gather
          ? plain_axis_order(shape.size())
          : common_memory_order<int64_t>({operands.begin(), operands.end()}, shape.size());
  add_dense_layout(shape, step.dtype, &order);
  return true;
}

bool Call::add_rows_layout(const Step& step) {
  const Shape& table = arrays_[step.source]->shape();
  Shape shape = layouts_[step.operands[0]]->shape;
  if (table.size() < 2 || table[0] == 0 || shape.empty()) return false;
  shape.append(table.begin() + 1, table.end());
  add_dense_layout(shape, step.dtype);
  // Tiles need the indices whole, which they are if they are fewer than the elements.
  return arrays_[step.source]->size() > table[0] && &step != &chain.steps.back();
}

bool Call::add_copy_layout(const Step& step) {
  const Layout& first = *layouts_[step.operands[0]];
  const Layout& base = *layouts_[step.operands.back()];
  const int base_size = itemsize(chain.steps[step.operands.back()].dtype);
  if (step.kind == Step::promote || is_contiguous(base, itemsize(step.dtype))) {
    layouts_.push_back(&base);
  } else {
    const AxisOrder order = copy_order(base, base_size, Order::keep);
    add_dense_layout(base.shape, step.dtype, &order);
  }
  if (step.kind == Step::select || step.kind == Step::assign_where) {
    const int value = step.operands[1];
    return first.shape == base.shape &&
           (step.kind == Step::select || layouts_[value]->ndim() == 0 ||
            chain.steps[value].mask == step.operands[0]);
  }
  return first.ndim() <= base.ndim() && may_fill(first.shape, base.shape);
}

bool Call::add_layout(const Step& step) {
  switch (step.kind) {
    case Step::input:
    case Step::constant: layouts_.push_back(&arrays_[layouts_.size()]->layout()); return true;
    case Step::apply: return add_broadcast_layout(step);
    case Step::gather:
      return arrays_[step.source]->ndim() == step.operands.size() && add_broadcast_layout(step);
    case Step::gather_rows: return add_rows_layout(step);
    default: return add_copy_layout(step);
  }
}

/// Selected elements stay in their places, so they can meet only each other and scalars.
bool Call::keeps_selections_apart(const Step& step) const {
  if (step.mask < 0) return true;
  if (step.is_gather() || step.kind == Step::assign || &step == &chain.steps.back() ||
      (step.kind == Step::apply && step.loop->cost > max_selected_cost)) {
    return false;
  }
  return std::ranges::all_of(step.operands, [&](int operand) {
    const int mask = chain.steps[operand].mask;
    return step.kind == Step::select ? mask < 0
                                     : mask == step.mask || layouts_[operand]->ndim() == 0;
  });
}

bool Call::has_sparse_mask() const {
  return std::ranges::any_of(chain.steps, [&](const Step& step) {
    const bool is_selected =
        step.kind == Step::assign_where && chain.steps[step.operands[1]].mask >= 0;
    const Tensor* mask = is_selected ? arrays_[step.operands[0]] : nullptr;
    return mask && count_nonzero(*mask).item<int64_t>() < mask->size() / sparse_mask_spacing;
  });
}

bool Call::is_full_size(int step) const {
  return layouts_[step] == layouts_.back() ||
         element_count(layouts_[step]->shape) >= element_count(shape());
}

Tensor Call::first_rows(int step) const {
  const Tensor& table = *arrays_[chain.steps[step].source];
  Layout rows{layouts_[step]->shape, {}, table.layout().offset};
  rows.strides.resize(rows.ndim() - (table.ndim() - 1), 0);
  rows.strides.append(table.strides().begin() + 1, table.strides().end());
  return with_layout(table, std::move(rows));
}

bool Call::prepare() {
  for (const Step& step : chain.steps) {
    if (!add_layout(step) || !keeps_selections_apart(step)) return false;
  }
  if (element_count(shape()) < 2 || has_sparse_mask()) return false;
  for (int number = 0; number < arrays_.size(); ++number) {
    if (arrays_[number]) continue;
    if (!is_full_size(number)) {
      compute_whole(number);
    } else if (gathers_rows(number)) {
      keep(number, first_rows(number));
      streams.push_back(number);
    } else {
      for (const int operand : read_operands(chain.steps[number])) {
        const bool is_stream = arrays_[operand] && arrays_[operand]->size() > 1;
        if (is_stream && std::ranges::find(streams, operand) == streams.end()) {
          streams.push_back(operand);
        }
      }
    }
  }
  return true;
}

void Call::add_streams(LoopNest& nest) const {
  for (const int stream : streams) nest.add(*arrays_[stream]);
  for (const int stream : streams) {
    if (!gathers_rows(stream)) continue;
    const Tensor& indices = *arrays_[chain.steps[stream].operands[0]];
    Layout spread = indices.layout();
    while (spread.ndim() < layouts_[stream]->ndim()) spread.add_axis(1, 0);
    nest.add(indices.bytes(), spread);
  }
}

Tensor Call::compute(const Step& step) const {
  const auto operand = [&](int i) -> const Tensor& { return *arrays_[step.operands[i]]; };
  if (step.kind == Step::apply) {
    SmallVector<Operand, kernels::max_inputs> operands;
    for (const int number : step.operands) operands.emplace_back(*arrays_[number]);
    return apply(step.operation, std::span<const Operand>(operands.begin(), operands.end()));
  }
  if (step.kind == Step::select) return get_item(operand(1), make_key(operand(0)));
  if (step.is_gather()) {
    Key key;
    for (const int number : step.operands) key.emplace_back(*arrays_[number]);
    return get_item(*arrays_[step.source], key);
  }
  Tensor result = astype(*arrays_[step.operands.back()], step.dtype, Order::keep);
  if (step.kind == Step::assign) set_item(result, make_key(ellipsis), operand(0));
  if (step.kind == Step::assign_where) set_item(result, make_key(operand(0)), operand(1));
  return result;
}

void Call::keep(int step, Tensor array) {
  // Pointers to them must stay valid, also if each step is first a stream and then computed.
  computed_.reserve(2 * chain.steps.size());
  arrays_[step] = &computed_.emplace_back(std::move(array));
}

void Call::compute_whole(int step) {
  keep(step, compute(chain.steps[step]));
  report(step, take_float_flags());
}

Tensor Call::finish_unfused(const Tensor* target) {
  for (const int stream : streams) {
    if (gathers_rows(stream)) arrays_[stream] = nullptr;
  }
  const int last = arrays_.size() - 1;
  for (int step = 0; step < last; ++step) {
    if (!arrays_[step]) compute_whole(step);
  }
  const auto& operands = chain.steps[last].operands;
  if (target && chain.steps[last].kind == Step::assign_where &&
      is_same_view(*target, *arrays_[operands[2]])) {
    set_item(*target, make_key(*arrays_[operands[0]]), *arrays_[operands[1]]);
    return *target;
  }
  compute_whole(last);
  return *arrays_.back();
}

}  // namespace stridewise::fuse
