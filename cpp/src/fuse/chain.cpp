#include "fuse/chain.hpp"

#include "core/tensor.hpp"
#include "kernels/reducing/fold.hpp"
#include "ops/elementwise_rules.hpp"

namespace stridewise::fuse {
namespace {

/// A shorter row is mostly the ending of the loop that folds it.
constexpr int64_t min_reduced_row_bytes = 128;

const kernels::Loop& where_loop(DType dtype) {
  const InputType types[] = {{DType::bool_}, {dtype}, {dtype}};
  return resolve_loop(Operation::where, types);
}

}  // namespace

bool is_same_view(const Tensor& a, const Tensor& b) {
  return a.bytes() == b.bytes() && a.dtype() == b.dtype() && a.shape() == b.shape() &&
         a.strides() == b.strides();
}

int Chain::add(Step step, std::span<const int> operands) {
  bool has_rows = false;
  bool has_elements = false;
  for (const int number : operands) {
    const Step& operand = steps[number];
    step.operands[step.operand_count++] = number;
    if (step.mask < 0) step.mask = operand.mask;
    has_rows = has_rows || operand.is_per_row;
    has_elements = has_elements || !(operand.is_per_row || operand.kind == Step::constant);
  }
  step.is_per_row = step.is_per_row || (has_rows && !has_elements);
  steps.push_back(step);
  return static_cast<int>(steps.size()) - 1;
}

int Chain::add_source(const Tensor& array, Shape shifts) {
  inputs.push_back({array, std::move(shifts)});
  return static_cast<int>(inputs.size()) - 1;
}

int Chain::add_input(const Tensor& array) {
  for (int number = 0; number < std::ssize(steps); ++number) {
    if (steps[number].kind != Step::input) continue;
    const Input& known = inputs[steps[number].source];
    if (is_same_view(known.array, array) && known.shifts.empty()) return number;
  }
  return add({.kind = Step::input, .dtype = array.dtype(), .source = add_source(array)});
}

int Chain::add_rolled_input(const Tensor& array, Shape shifts) {
  has_rolls = true;
  const int source = add_source(array, std::move(shifts));
  return add({.kind = Step::input, .dtype = array.dtype(), .source = source});
}

int Chain::add_constant(DType dtype, const char* element) {
  Step step{Step::constant, dtype};
  std::memcpy(step.element, element, itemsize(dtype));
  return add(step);
}

int Chain::add_operation(Operation operation, const kernels::Loop& loop,
                         std::span<const int> operands) {
  return add({.kind = Step::apply,
              .dtype = loop.dtypes[loop.inputs],
              .operation = operation,
              .is_quiet = kernels::operation_info(operation).has(kernels::traits::quiet),
              .loop = &loop},
             operands);
}

int Chain::add_cast(int value, DType dtype) { return add({Step::cast, dtype}, {&value, 1}); }

int Chain::add_gather(const Tensor& table, std::span<const int> indices) {
  return add({.kind = Step::gather, .dtype = table.dtype(), .source = add_source(table)}, indices);
}

int Chain::add_row_gather(const Tensor& table, const Tensor& indices) {
  Layout first_rows{shape, Strides(indices.ndim(), 0), table.layout().offset};
  first_rows.strides.append(table.strides().begin() + 1, table.strides().end());
  Layout spread = indices.layout();
  while (spread.ndim() < shape.size()) spread.add_axis(1, 0);
  const int source = add_source(table);
  add_source(with_layout(table, std::move(first_rows)));
  add_source(with_layout(indices, std::move(spread)));
  return add({.kind = Step::gather_rows, .dtype = table.dtype(), .source = source});
}

int Chain::add_selection(int value, int mask) {
  const DType dtype = steps[value].dtype;
  const int operands[] = {mask, value};
  const int number = add(
      {.kind = Step::select, .dtype = dtype, .mask = mask, .loop = &where_loop(dtype)}, operands);
  steps[number].is_per_row = false;  // It is given whole rows, whatever it selects from.
  return number;
}

int Chain::add_masked_update(int base, int mask, int value) {
  const int operands[] = {mask, value, base};
  const int number = add_operation(Operation::where, where_loop(steps[base].dtype), operands);
  steps[number].mask = -1;
  return number;
}

bool can_reduce_rows(const Shape& shape, DType dtype) {
  const int64_t bytes = shape.back() * itemsize(dtype);
  return (dtype == DType::float32 || dtype == DType::float64) && bytes >= min_reduced_row_bytes &&
         bytes <= kernels::max_along_bytes;
}

int Chain::add_row_reduction(Operation operation, int value) {
  has_row_reductions = true;
  return add({.kind = Step::reduce_rows,
              .dtype = steps[value].dtype,
              .operation = operation,
              .is_per_row = true,
              .is_quiet = operation == Operation::minimum || operation == Operation::maximum},
             {&value, 1});
}

void Chain::clear() {
  steps.clear();
  inputs.clear();
  outputs.clear();
  has_rolls = has_row_reductions = false;
}

}  // namespace stridewise::fuse
