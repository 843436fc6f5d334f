// Notes operations for later. Their checks, dtypes and layouts are those of the eager calls.
#include "stridewise/expression.hpp"

#include <algorithm>

#include "expression/eager.hpp"
#include "ops/reduce/reduction_rules.hpp"

namespace stridewise {

using detail::Node;

Expression::Expression(const Tensor& array) : node_(new Node(Node::computed, array)) {}

Expression::Expression(const Expression& other) noexcept : node_(other.node_) {
  ++node_->references;
}

// NOLINTNEXTLINE(bugprone-unhandled-self-assignment): it copies first.
Expression& Expression::operator=(const Expression& other) & noexcept {
  Expression previous(other);
  std::swap(node_, previous.node_);
  return *this;
}

Expression::~Expression() {
  if (--node_->references == 0) delete node_;
}

DType Expression::dtype() const noexcept { return node_->array.dtype(); }

const Shape& Expression::shape() const noexcept { return node_->array.shape(); }

int64_t Expression::shape(int64_t axis) const { return node_->array.shape(axis); }

int64_t Expression::size() const noexcept { return node_->array.size(); }

const Tensor& Expression::get() const {
  detail::compute_together({this, 1});
  return node_->array;
}

namespace detail {
namespace {

/// Bounds the recursion over nodes, and the buffers of one pass, where a loop builds an expression.
constexpr int max_depth = 64;

using Operands = decltype(Node::operands);

Expression as_expression(const Argument& given) {
  if (given.expression) return *given.expression;
  if (given.operand.tensor()) return Expression(*given.operand.tensor());
  const Expression number = Node::make(Node::number, {}, given.operand.dtype());
  Node::of(number).scalar = given.operand.scalar();
  return number;
}

SmallVector<InputType, kernels::max_inputs> types_of(const Operands& operands) {
  SmallVector<InputType, kernels::max_inputs> types;
  for (const Expression& operand : operands) {
    const Node& node = Node::of(operand);
    types.push_back({node.array.dtype(), node.kind == Node::number ? &node.scalar : nullptr});
  }
  return types;
}

Expression make_pending(Node::Kind kind, Layout layout, DType dtype, Operands operands) {
  const auto is_deep = [](const Expression& each) { return Node::of(each).depth >= max_depth; };
  if (std::ranges::any_of(operands, is_deep)) compute_together({operands.begin(), operands.end()});
  const Expression result = Node::make(kind, std::move(layout), dtype);
  Node& node = Node::of(result);
  for (const Expression& each : operands)
    node.depth = std::max(node.depth, Node::of(each).depth + 1);
  node.operands = std::move(operands);
  return result;
}

/// Whether an eager call looks at its second input before it runs the loop, or picks the loop by
/// it.
bool needs_eager_call(const Node& node) {
  if (node.operands.size() != 2) return false;
  const Node& second = node.operand(1);
  if (kernels::operation_info(node.operation).has(kernels::traits::refuses_negative_exponent) &&
      kind(node.loop->dtypes[1]) == Kind::signed_integer) {
    return second.kind != Node::number || second.scalar.real() < 0;
  }
  // An array that repeats one element may pass for a constant.
  return node.loop->run_with_constant && second.array.size() > 1 &&
         std::ranges::count(second.array.strides(), 0) > 0;
}

/// The shape of a gather that a chain can do, by the operands after the first.
std::optional<Shape> gathered_shape(const Operands& operands) {
  const Expression& table = operands[0];
  const int count = operands.size() - 1;
  const bool takes_rows = count == 1 && table.ndim() > 1;
  if (count == 0 || count > kernels::max_inputs || table.size() == 0) return {};
  if (!takes_rows && count != table.ndim()) return {};
  Shape shape;
  for (int i = 1; i <= count; ++i) {
    const DType dtype = operands[i].dtype();
    if (!is_integer(dtype) || dtype == DType::uint64) return {};
    if (!try_broadcast(shape, operands[i].shape())) return {};
  }
  shape.append(table.shape().begin() + count, table.shape().end());
  return shape.size() <= max_ndim ? std::optional(std::move(shape)) : std::nullopt;
}

Expression make_reduction(const Expression& a, const ReductionShape<int64_t>& shape, DType dtype,
                          fuse::Reduction reduction) {
  const Expression result = make_pending(Node::reduce, shape.layout(dtype), dtype, {a});
  Node::of(result).reduction = std::move(reduction);
  return result;
}

}  // namespace

Expression Node::make(Kind kind, Layout layout, DType dtype) {
  return Expression(new Node(kind, Tensor(Tensor::Unchecked{}, {}, std::move(layout), dtype)));
}

SmallVector<InputType, kernels::max_inputs> Node::input_types() const { return types_of(operands); }

void Node::set_elements(Tensor elements) {
  kind = computed;
  depth = 0;
  array = std::move(elements);
  operands.clear();
}

Expression defer(Operation operation, std::initializer_list<Argument> inputs) {
  Operands operands;
  SmallVector<const Layout*, kernels::max_inputs> layouts;
  for (const Argument& input : inputs) {
    layouts.push_back(&Node::of(operands.emplace_back(as_expression(input))).array.layout());
  }
  const auto types = types_of(operands);
  const kernels::Loop& loop = resolve_loop(operation, {types.begin(), types.end()});
  const DType dtype = loop.dtypes[loop.inputs];
  Layout layout = elementwise_layout<int64_t>({layouts.begin(), layouts.end()}, dtype);
  const Expression result =
      make_pending(Node::apply, std::move(layout), dtype, std::move(operands));
  Node& node = Node::of(result);
  node.operation = operation;
  node.loop = &loop;
  node.is_fusable = !needs_eager_call(node);
  return result;
}

Expression defer_gather(const Expression& table, std::initializer_list<Argument> indices) {
  Operands operands{table};
  for (const Argument& index : indices) operands.emplace_back(as_expression(index));
  if (const std::optional<Shape> shape = gathered_shape(operands)) {
    return make_pending(Node::gather, dense_layout(*shape, itemsize(table.dtype())), table.dtype(),
                        std::move(operands));
  }
  compute_together({operands.begin(), operands.end()});
  return Expression(gather_eagerly({operands.begin(), operands.end()}));
}

Expression defer_reduction(Operation operation, const Expression& a, const ReducedAxes& axes,
                           const ReduceOptions& options) {
  if (options.dtype || options.initial || options.where || a.size() == 0) {
    return Expression(reduce(operation, a.get(), axes, options));
  }
  const auto shape = reduction_shape(Node::of(a).array.layout(), axes.listed(), options.keepdims);
  return make_reduction(a, shape, reduction_loop(operation, a.dtype(), {}).dtypes[0],
                        {operation, axes.listed(), options.keepdims});
}

}  // namespace detail

Expression astype(const Expression& a, DType dtype) {
  const Layout& layout = Node::of(a).array.layout();
  const AxisOrder order = copy_order(layout, itemsize(a.dtype()), Order::keep);
  return detail::make_pending(Node::cast, dense_layout(layout.shape, itemsize(dtype), &order),
                              dtype, {a});
}

Expression mean(const Expression& a, const ReducedAxes& axes, const MeanOptions& options) {
  if (options.dtype || a.size() == 0) return Expression(mean(a.get(), axes, options));
  const auto shape = reduction_shape(Node::of(a).array.layout(), axes.listed(), options.keepdims);
  return detail::make_reduction(a, shape, mean_dtype(a.dtype(), {}),
                                {std::nullopt, axes.listed(), options.keepdims});
}

}  // namespace stridewise
