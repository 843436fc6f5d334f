#include "expression/sweep_chain.hpp"

#include <algorithm>

#include "kernels/elementwise/cast.hpp"
#include "ops/elementwise.hpp"

namespace stridewise::detail {

SweepChain::SweepChain(Sweep& sweep) : sweep_(sweep) {
  chain.shape = sweep.shape;
  chain.steps.reserve(3 * static_cast<std::size_t>(sweep.entries.size()));
  chain.inputs.reserve(kernels::max_operands);
  for (Entry& entry : sweep.entries) {
    if (entry.is_member) entry.step = add_step(*entry.node);
  }
}

/// The step that gives an operand's elements as `dtype`.
int SweepChain::step_of(const Node& node, int position, DType dtype) {
  Node& operand = node.operand(position);
  const Tensor& array = operand.array;
  alignas(16) char element[16];
  if (operand.kind == Node::number) {
    const auto types = node.input_types();
    store_input(kernels::operation_info(node.operation), *node.loop, {types.begin(), types.end()},
                position, element);
    return chain.add_constant(dtype, element);
  }
  if (array.size() == 1) {
    kernels::cast_loop(array.dtype(), dtype)(element, array.bytes(), 1);
    return chain.add_constant(dtype, element);
  }
  if (!operand.is_pending() && std::ranges::find(inputs, &operand) == inputs.end())
    inputs.push_back(&operand);
  const int step = operand.is_pending() ? sweep_.entry_of(operand).step : chain.add_input(array);
  return array.dtype() == dtype ? step : chain.add_cast(step, dtype);
}

int SweepChain::step_of(const Node& node, int position) {
  return step_of(node, position, node.operands[position].dtype());
}

int SweepChain::add_step(const Node& node) {
  SmallVector<int, kernels::max_inputs> read;
  switch (node.kind) {
    case Node::cast: return chain.add_cast(step_of(node, 0), node.array.dtype());
    case Node::reduce:
      return chain.add_row_reduction(node.reduction.operation.value_or(Operation::divide),
                                     step_of(node, 0));
    case Node::gather:
      if (reads_whole(node, 1)) {
        return chain.add_row_gather(node.operand(0).array, node.operand(1).array);
      }
      for (int i = 1; i < node.operands.size(); ++i) read.push_back(step_of(node, i));
      return chain.add_gather(node.operand(0).array, {read.begin(), read.end()});
    default:
      for (int i = 0; i < node.loop->inputs; ++i) {
        read.push_back(step_of(node, i, node.loop->dtypes[i]));
      }
      return chain.add_operation(node.operation, *node.loop, {read.begin(), read.end()});
  }
}

}  // namespace stridewise::detail
