#include "expression/eager.hpp"

#include "stridewise/elementwise.hpp"

namespace stridewise::detail {
namespace {

Tensor apply_eagerly(const Node& node) {
  SmallVector<Operand, kernels::max_inputs> inputs;
  for (const Expression& each : node.operands) {
    const Node& input = Node::of(each);
    inputs.push_back(input.kind == Node::number ? Operand(input.scalar) : Operand(input.array));
  }
  return apply(node.operation, std::span<const Operand>(inputs.begin(), inputs.end()));
}

Tensor reduce_eagerly(const Tensor& a, const fuse::Reduction& how) {
  const ReducedAxes axes = how.axes ? ReducedAxes(*how.axes) : all_axes;
  return how.operation ? reduce(*how.operation, a, axes, {.keepdims = how.keepdims})
                       : mean(a, axes, {.keepdims = how.keepdims});
}

}  // namespace

Tensor gather_eagerly(std::span<const Expression> operands) {
  Key key;
  for (const Expression& index : operands.subspan(1)) key.emplace_back(index.get());
  return get_item(operands[0].get(), key);
}

void compute_eagerly(Node& node) {
  const std::span<const Expression> operands(node.operands.begin(), node.operands.end());
  compute_together(operands);
  const Tensor& first = node.operand(0).array;
  switch (node.kind) {
    case Node::apply: return node.set_elements(apply_eagerly(node));
    case Node::cast: return node.set_elements(astype(first, node.array.dtype()));
    case Node::gather: return node.set_elements(gather_eagerly(operands));
    default: return node.set_elements(reduce_eagerly(first, node.reduction));
  }
}

}  // namespace stridewise::detail
