#include "fuse/chain.hpp"

#include "core/tensor.hpp"
#include "ops/elementwise.hpp"
#include "stridewise/runtime.hpp"

namespace stridewise::fuse {

namespace traits = kernels::traits;

namespace {

const kernels::Loop* where_loop(DType dtype) {
  const InputType types[] = {{DType::bool_}, {dtype}, {dtype}};
  return &resolve_loop(Operation::where, types);
}

}  // namespace

int Chain::add(Step step) {
  for (const int operand : step.operands) {
    if (step.mask < 0 && step.kind != Step::assign_where) step.mask = steps[operand].mask;
  }
  steps.push_back(std::move(step));
  return static_cast<int>(steps.size()) - 1;
}

DType Chain::dtype_of_step(int number) const {
  if (number < 0 || number >= std::ssize(steps)) fail<ValueError>({"there is no step ", number});
  return steps[number].dtype;
}

int Chain::promoted(int value, DType dtype) {
  return dtype_of_step(value) == dtype ? value : add({Step::promote, dtype, {value}});
}

int Chain::add_input(DType dtype) {
  return add({.kind = Step::input, .dtype = dtype, .source = input_count_++});
}

int Chain::add_operation(Operation operation, std::span<const Argument> arguments) {
  SmallVector<InputType, kernels::max_inputs> type_list;
  for (const Argument& argument : arguments) {
    const Scalar* scalar = std::get_if<Scalar>(&argument);
    type_list.push_back(
        {scalar ? scalar->dtype() : dtype_of_step(std::get<int>(argument)), scalar});
  }
  const std::span<const InputType> types(type_list.begin(), type_list.end());
  const kernels::OperationInfo& info = kernels::operation_info(operation);
  const kernels::Loop& loop = resolve_loop(operation, types);
  if (loop.outputs != 1) fail<TypeError>({info.name, " has two results, so it cannot be fused"});

  const auto first_own = std::ssize(steps);
  Step step{Step::apply, loop.dtypes[loop.inputs], {}, operation, &loop};
  take_float_flags();
  for (int i = 0; i < loop.inputs; ++i) {
    const DType dtype = loop.dtypes[i];
    if (!types[i].scalar) {
      step.operands.push_back(promoted(std::get<int>(arguments[i]), dtype));
      continue;
    }
    const int source = static_cast<int>(constants.size());
    store_input(info, loop, types, i, constants.emplace_back(allocate({}, dtype)).bytes());
    step.operands.push_back(add({.kind = Step::constant, .dtype = dtype, .source = source}));
  }
  step.flags_at_rest = take_float_flags();
  const int number = add(std::move(step));
  for (auto own = first_own; own <= number && !info.has(traits::quiet); ++own) {
    steps[own].reporter = number;
  }
  return number;
}

int Chain::add_cast(int value, DType dtype) {
  dtype_of_step(value);
  const int number = add({Step::cast, dtype, {value}});
  return steps[number].reporter = number;
}

int Chain::add_lookup(Step::Kind kind, int table, std::span<const int> indices) {
  Step step{.kind = kind, .dtype = dtype_of_step(table), .source = table};
  if (steps[table].kind != Step::input || indices.empty() || indices.size() > kernels::max_inputs) {
    fail<ValueError>({"a fused gather takes an input, and 1 to ", kernels::max_inputs, " indices"});
  }
  for (const int index : indices) {
    const DType dtype = dtype_of_step(index);
    if (dtype == DType::bool_ || dtype == DType::uint64 || is_inexact(dtype)) {
      fail<TypeError>({"a fused gather cannot take indices of dtype ", dtype});
    }
    step.operands.push_back(index);
  }
  return add(std::move(step));
}

int Chain::add_gather(int table, std::span<const int> indices) {
  return add_lookup(Step::gather, table, indices);
}

int Chain::add_row_gather(int table, int index) {
  return add_lookup(Step::gather_rows, table, {&index, 1});
}

int Chain::add_selection(int value, int mask) {
  const DType dtype = dtype_of_step(value);
  const int truths = promoted(mask, DType::bool_);
  return add({.kind = Step::select,
              .dtype = dtype,
              .operands = {truths, value},
              .loop = where_loop(dtype),
              .mask = truths});
}

int Chain::add_assignment(int base, int value) {
  const DType dtype = dtype_of_step(base);
  return add({Step::assign, dtype, {promoted(value, dtype), base}});
}

int Chain::add_masked_assignment(int base, int mask, int value) {
  const DType dtype = dtype_of_step(base);
  return add({Step::assign_where,
              dtype,
              {promoted(mask, DType::bool_), promoted(value, dtype), base},
              Operation::where,
              where_loop(dtype)});
}

void Chain::check_inputs(std::span<const Tensor* const> inputs) const {
  if (steps.empty() || steps.back().is_given()) fail<ValueError>({"the chain computes nothing"});
  if (std::ssize(inputs) != input_count_) {
    fail<TypeError>({"the chain takes ", input_count_, " arrays, but got ", inputs.size()});
  }
  for (const Step& step : steps) {
    if (step.kind == Step::input && inputs[step.source]->dtype() != step.dtype) {
      fail<TypeError>({"input ", step.source, " of the chain must have dtype ", step.dtype,
                       ", not ", inputs[step.source]->dtype()});
    }
  }
}

}  // namespace stridewise::fuse
