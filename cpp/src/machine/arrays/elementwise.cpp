// Elementwise operations: small ones at once, and the others as steps of a group.
#include <algorithm>

#include "core/tensor.hpp"
#include "loop/overlap.hpp"
#include "machine/arrays/operations.hpp"
#include "machine/values/elements.hpp"
#include "machine/values/operands.hpp"

namespace stridewise::machine {
namespace {

/// A costlier loop must not run on the elements that a mask leaves out.
constexpr int max_selected_cost = 4;

/// Repeats an element, in whole blocks of 64 bytes.
void fill_blocks(char* to, const char* element, int64_t count, int size) {
  visit_itemsize(size, [&]<class T>() {
    T value;
    std::memcpy(&value, element, sizeof(T));
    T block[64 / sizeof(T)];
    for (T& each : block) each = value;
    for (int64_t at = 0; at < count * size; at += sizeof(block))
      std::memcpy(to + at, block, sizeof(block));
  });
}

constexpr int64_t no_step = INT64_MIN;

/// The distance between an array's elements in C order, if it is always the same; else `no_step`.
[[gnu::always_inline]] inline int64_t step_of_run(const Tensor& a) {
  if (a.ndim() == 1) return a.strides()[0];
  return a.size() <= max_direct_elements && a.is_contiguous() ? a.itemsize() : no_step;
}

const char* name_of(const Elementwise& call) {
  return call.name ? call.name : name(call.operation);
}

/// For small arrays of one shape that are each one run, and need no cast.
Value try_directly(Pending& pending, const Elementwise& call, const Operands& operands) {
  const kernels::Loop& loop = *operands.loop;
  const DType dtype = operands.result_dtype();
  if (call.where) return {};
  const Tensor* model = call.out ? &call.out->tensor : nullptr;
  int64_t steps[kernels::max_inputs] = {};
  for (int i = 0; i < loop.inputs; ++i) {
    const Array* array = operands.arrays[i];
    if (!array) continue;
    const int64_t step = step_of_run(array->tensor);
    if (array->group || step == no_step || array->tensor.dtype() != loop.dtypes[i]) return {};
    if (model && !(model->shape() == array->tensor.shape())) return {};
    if (call.out && array != call.out && must_copy_before_writing(array->tensor, call.out->tensor))
      return {};
    model = &array->tensor;
    steps[i] = step;
  }
  if (!model) return {};
  const int64_t count = model->size();
  if (count > max_direct_elements || (count == 0 && model->ndim() > 1) ||
      (count > 0 && pending.takes_everything))
    return {};
  const int64_t out_step = call.out ? step_of_run(call.out->tensor) : itemsize(dtype);
  if (out_step == no_step || (call.out && (call.out->group || call.out->tensor.dtype() != dtype)))
    return {};
  if (call.out) pending.before_writing(call.out->tensor);

  alignas(64) char buffers[kernels::max_operands][max_direct_elements * 16];
  char* runs[kernels::max_operands];
  Value result = call.out ? share(*call.out) : Value();
  for (int i = 0; i < loop.inputs; ++i) {
    const int size = itemsize(loop.dtypes[i]);
    runs[i] = buffers[i];
    if (!operands.arrays[i]) {
      fill_blocks(runs[i], operands.elements[i], count, size);
    } else if (pending.read(*operands.arrays[i]); steps[i] != size) {
      copy_run(runs[i], size, operands.arrays[i]->data, steps[i], count, size);
    } else {
      runs[i] = operands.arrays[i]->data;
      if (!result && can_overwrite(call, i, dtype)) result = *call.inputs[i];
    }
  }
  if (!result && model->ndim() == 1) result = make_vector(count, dtype, call.family);
  if (!result)
    result =
        make<Array>(allocate(dense_layout(model->shape(), itemsize(dtype)), dtype), call.family);
  char* const out = result.as<Array>().data;
  const bool is_dense = out_step == itemsize(dtype);
  runs[loop.inputs] = is_dense ? out : buffers[loop.inputs];
  if (count == 0) return result;
  take_float_flags();
  loop(runs, count, loop.inputs == 2 && !operands.arrays[1]);
  if (const int flags = take_float_flags(); flags && !operands.is_quiet)
    pending.note_flags(flags, name_of(call));
  if (!is_dense)
    copy_run(out, out_step, runs[loop.inputs], itemsize(dtype), count, itemsize(dtype));
  return result;
}

/// The group in which all arrays are selections of one mask, or all have one element a row. Such
/// arrays can meet each other and numbers without being computed.
Group* shared_group(const Elementwise& call, const Operands& operands) {
  const Array* first = call.out;
  for (const Array* array : operands.each()) first = first ? first : array;
  if (!first || !first->group || call.where) return nullptr;
  const std::vector<fuse::Step>& steps = first->group->chain.steps;
  const fuse::Step& model = steps[first->step];
  if (model.mask >= 0 ? operands.loop->cost > max_selected_cost : !model.is_per_row) return nullptr;
  bool has_array = false;
  for (const Array* array : operands.each()) {
    if (!array) continue;
    if (array->group != first->group || steps[array->step].mask != model.mask ||
        steps[array->step].is_per_row != model.is_per_row ||
        !(array->tensor.shape() == first->tensor.shape())) {
      return nullptr;
    }
    has_array = true;
  }
  return has_array ? first->group : nullptr;
}

/// An earlier step that is the same comparison, so that `a[a > 0] = f(a[a > 0])` has one mask.
int earlier_comparison(const fuse::Chain& chain, Operation operation,
                       std::span<const int> operands) {
  const auto is_same = [&](int one, int other) {
    const fuse::Step& a = chain.steps[one];
    const fuse::Step& b = chain.steps[other];
    return one == other ||
           (a.kind == fuse::Step::constant && b.kind == a.kind && a.dtype == b.dtype &&
            std::memcmp(a.element, b.element, sizeof(a.element)) == 0);
  };
  for (int number = 0; number < std::ssize(chain.steps); ++number) {
    const fuse::Step& step = chain.steps[number];
    if (step.kind == fuse::Step::apply && step.operation == operation && step.is_quiet &&
        std::ranges::equal(step.read(), operands, is_same)) {
      return number;
    }
  }
  return -1;
}

int add_step(Pending& pending, Group& group, const Elementwise& call, const Operands& operands) {
  const kernels::Loop& loop = *operands.loop;
  int steps[kernels::max_inputs];
  for (int i = 0; i < loop.inputs; ++i) {
    steps[i] = operands.arrays[i] ? group.step_of(*operands.arrays[i], loop.dtypes[i])
                                  : group.chain.add_constant(loop.dtypes[i], operands.elements[i]);
  }
  const std::span<const int> read(steps, loop.inputs);
  int step = operands.is_quiet ? earlier_comparison(group.chain, call.operation, read) : -1;
  if (step < 0) step = group.chain.add_operation(call.operation, loop, read);
  if (call.out && call.out->tensor.dtype() != operands.result_dtype()) {
    step = group.chain.add_cast(step, call.out->tensor.dtype());
  }
  return pending.named(group, step, name_of(call));
}

/// Whether a mask is mostly there to keep its last operand from raising a flag, which 1 never does.
bool has_forbidden_operands(Operation operation) {
  using enum Operation;
  constexpr Operation partial[] = {divide, reciprocal, sqrt, log, log2, log10};
  return std::ranges::count(partial, operation) > 0;
}

/// The same as `out[where] = f(a[where], b[where])`.
int add_masked_step(Pending& pending, Group& group, const Elementwise& call,
                    const Operands& operands) {
  fuse::Chain& chain = group.chain;
  const kernels::Loop& loop = *operands.loop;
  const int mask = group.step_of(*call.where);
  SmallVector<int, kernels::max_inputs> steps;
  for (int i = 0; i < loop.inputs; ++i) {
    if (!operands.arrays[i]) {
      steps.push_back(chain.add_constant(loop.dtypes[i], operands.elements[i]));
      continue;
    }
    int step = group.step_of(*operands.arrays[i]);
    // A flag from an element that is left out would have its tile done again, step by step.
    alignas(16) char one[16];
    if (i + 1 == loop.inputs && has_forbidden_operands(call.operation) &&
        try_convert(Value(Tag::integer, 1), loop.dtypes[i], one)) {
      step = chain.add_masked_update(chain.add_constant(loop.dtypes[i], one), mask, step);
    }
    steps.push_back(chain.add_selection(step, mask));
  }
  const int chosen = chain.add_operation(call.operation, loop, {steps.begin(), steps.end()});
  return pending.named(group, chain.add_masked_update(group.step_of(*call.out), mask, chosen),
                       name_of(call));
}

/// It needs no cast, and the elements that it leaves out cost little.
bool can_mask(Pending& pending, const Elementwise& call, const Operands& operands) {
  const kernels::Loop& loop = *operands.loop;
  for (int i = 0; i < loop.inputs; ++i) {
    if (operands.arrays[i] && operands.arrays[i]->tensor.dtype() != loop.dtypes[i]) return false;
  }
  for (Array* array : {call.out, call.where}) {
    if (is_selection(*array)) pending.read(*array);
  }
  const Tensor& mask = call.where->tensor;
  return call.out->tensor.dtype() == operands.result_dtype() && mask.dtype() == DType::bool_ &&
         mask.ndim() <= call.out->tensor.ndim() &&
         may_fill(mask.shape(), call.out->tensor.shape()) && loop.cost <= max_selected_cost &&
         !pending.modes().may_raise && !is_sparse(pending, *call.where);
}

/// The shape that the arrays broadcast to, if it is also that of `out`.
std::optional<Shape> find_shape(Pending& pending, const Elementwise& call,
                                const Operands& operands) {
  Shape shape;
  for (Array* array : operands.each()) {
    if (!array) continue;
    if (is_selection(*array)) pending.read(*array);
    if (!(shape == array->tensor.shape()) && !try_broadcast(shape, array->tensor.shape()))
      return {};
  }
  if (call.out) {
    if (is_selection(*call.out)) pending.read(*call.out);
    const Shape& own = call.out->tensor.shape();
    if (!try_broadcast(shape, own) || !(shape == own)) return {};
  }
  check_shape(shape, 16);
  const int64_t count = element_count(shape);
  return count > 0 && count <= max_pending_elements ? std::optional(std::move(shape))
                                                    : std::nullopt;
}

}  // namespace

Value apply(Pending& pending, const Elementwise& call) {
  Operands operands;
  if (!operands.resolve(call.operation, call.inputs)) return {};
  Array* const out = call.out;
  if (out && !(can_write(out->tensor) &&
               (out->tensor.dtype() == operands.result_dtype() ||
                can_cast(operands.result_dtype(), out->tensor.dtype(), Casting::same_kind)))) {
    return {};
  }
  if (out) pending.end_expression();
  if (call.where && !can_mask(pending, call, operands)) return {};
  if (Value result = try_directly(pending, call, operands)) return result;
  // If such an update fails, NumPy leaves its target as it was. Its cast warns by itself.
  const auto overlaps = [&](const Array* input) {
    return input && !input->group && !out->group &&
           must_copy_before_writing(input->tensor, out->tensor);
  };
  if (out && (pending.modes().may_raise || out->tensor.dtype() != operands.result_dtype()) &&
      std::ranges::any_of(operands.each(), overlaps))
    return {};

  Group* group = shared_group(call, operands);
  Shape shape;
  if (group) {
    for (const Array* array : operands.each()) shape = array ? array->tensor.shape() : shape;
  } else {
    std::optional<Shape> found = find_shape(pending, call, operands);
    if (!found) return try_directly(pending, call, operands);
    shape = std::move(*found);
    if (out) pending.prepare_to_read(*out, shape);
    if (out && !out->group) pending.prepare_to_write(out->tensor);
    for (Array* array : operands.each()) {
      if (array) pending.prepare_to_read(*array, shape);
    }
    if (call.where) pending.prepare_to_read(*call.where, shape);
    group = &pending.group_for(shape);
  }
  // Before the group holds the operands, which are then no temporaries any more.
  Layout layout = out ? Layout() : result_layout(call, operands, shape);
  const int step = (call.where ? add_masked_step : add_step)(pending, *group, call, operands);
  if (!out) return pending.add_result(*group, step, std::move(layout), call.family);
  Value result = share(*out);
  if (out->group) {
    out->step = step;
  } else {
    pending.add_store(*group, step, *out, out->tensor);
  }
  return result;
}

}  // namespace stridewise::machine
