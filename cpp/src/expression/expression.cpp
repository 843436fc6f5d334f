// Notes operations for later. Their checks, dtypes and layouts are those of the eager calls.
#include "stridewise/expression.hpp"

#include <algorithm>
#include <bit>

#include "core/lending.hpp"
#include "expression/eager.hpp"
#include "expression/memo.hpp"
#include "ops/reduce/reduction_rules.hpp"

namespace stridewise {

using detail::Node;

Expression::Expression(const Tensor& array)
    : node_(new Node(Node::computed, detail::Lending::is_fleeting(array.storage())
                                         ? copy(array, Order::keep)
                                         : array)) {
  detail::Lending::note_read(node_->array.storage());
}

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
  if (node_->references > 1) detail::Lending::note_read(node_->array.storage());
  return node_->array;
}

namespace detail {
namespace {

/// Bounds the recursion over nodes, and the buffers of one pass, where a loop builds an expression.
constexpr int max_depth = 64;

using Operands = decltype(Node::operands);

/// The memo that holds all expressions among `inputs`. If there is none, any that holds some ends.
Memo* common_memo(std::initializer_list<Argument> inputs) {
  std::optional<Memo*> common;
  bool differ = false;
  for (const Argument& input : inputs) {
    if (!input.expression) continue;
    Memo* const memo = Node::of(*input.expression).memo;
    differ = differ || common.value_or(memo) != memo;
    common = memo;
  }
  if (!differ) return common.value_or(nullptr);
  for (const Argument& input : inputs) {
    Memo* const memo = input.expression ? Node::of(*input.expression).memo : nullptr;
    if (memo) memo->forget();
  }
  return nullptr;
}

/// False may be wrong: a complex number or a long integer is more than its `real()`.
bool is_same_number(const Scalar& a, const Scalar& b) {
  return a.dtype() == b.dtype() &&
         std::bit_cast<int64_t>(a.real()) == std::bit_cast<int64_t>(b.real()) &&
         (a.dtype() == DType::float64 ||
          (!is_complex(a.dtype()) && __builtin_fabs(a.real()) < 0x1p53));
}

bool is_number(const Node& node, const Scalar& scalar) {
  return node.kind == Node::number && is_same_number(node.scalar, scalar);
}

Expression number_node(Memo* memo, const Scalar& scalar) {
  const auto is_same = [&](const Node& node) { return is_number(node, scalar); };
  if (const Expression* known = memo ? memo->recall(is_same) : nullptr) return *known;
  const Expression number = Node::make(Node::number, {}, scalar.dtype());
  Node::of(number).scalar = scalar;
  if (memo) memo->note(number);
  return number;
}

Operands operands_from(Memo* memo, std::initializer_list<Argument> inputs) {
  Operands operands;
  for (const auto& [expression, operand] : inputs) {
    if (expression) {
      operands.emplace_back(*expression);
    } else {
      operands.emplace_back(operand.tensor() ? input_node(memo, *operand.tensor())
                                             : number_node(memo, operand.scalar()));
    }
  }
  return operands;
}

/// The node that the last call made here, if it is of this kind, reads these and passes `is_same`.
template <class Test>
const Expression* recall(Node::Kind kind, std::span<const Expression> operands,
                         const Test& is_same) {
  Memo* const memo = Node::of(operands[0]).memo;
  const auto address = [](const Expression& each) { return &Node::of(each); };
  return !memo ? nullptr : memo->recall([&](const Node& node) {
    return node.kind == kind && is_same(node) &&
           std::ranges::equal(node.operands, operands, {}, address, address);
  });
}

/// What `operands_from` and `recall` would find for expressions and numbers, without their list.
const Expression* recall_at_once(Operation operation, std::initializer_list<Argument> inputs) {
  const auto* first = std::ranges::find_if(inputs, &Argument::expression);
  Memo* const memo = first == inputs.end() ? nullptr : Node::of(*first->expression).memo;
  if (!memo) return nullptr;
  const int numbers = std::ranges::count(inputs, nullptr, &Argument::expression);
  const Expression* const known = memo->ahead(numbers);
  if (!known) return nullptr;
  const Node& node = Node::of(*known);
  if (node.kind != Node::apply || node.operation != operation) return nullptr;
  int position = 0;
  const Expression* number = known - numbers;
  for (const auto& [expression, operand] : inputs) {
    const Node& read = node.operand(position++);
    if (&read != &Node::of(expression ? *expression : *number++)) return nullptr;
    if (!expression && (operand.tensor() || !is_number(read, operand.scalar()))) return nullptr;
  }
  memo->skip(numbers + 1);
  return known;
}

const Expression* recall_reduction(const Expression& a, const fuse::Reduction& how) {
  return recall(Node::reduce, {&a, 1}, [&](const Node& node) {
    const fuse::Reduction& known = node.reduction;
    return known.operation == how.operation && known.axes == how.axes &&
           known.keepdims == how.keepdims;
  });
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
  if (Memo* memo = node.operand(0).memo) memo->note(result);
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

/// For an array that is not empty.
Expression make_reduction(const Expression& a, fuse::Reduction how) {
  if (const Expression* known = recall_reduction(a, how)) return *known;
  const auto shape = reduction_shape(Node::of(a).array.layout(), how.axes, how.keepdims);
  const DType dtype = how.operation ? reduction_loop(*how.operation, a.dtype(), {}).dtypes[0]
                                    : mean_dtype(a.dtype(), {});
  const Expression result = make_pending(Node::reduce, shape.layout(dtype), dtype, {a});
  Node::of(result).reduction = std::move(how);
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

Expression input_node(Memo* memo, const Tensor& array) {
  if (!memo) return Expression(array);
  if (Lending::is_fleeting(array.storage())) return input_node(memo, copy(array, Order::keep));
  const Expression* known = memo->recall([&](const Node& node) {
    const Tensor& last = node.array;
    return node.kind == Node::computed && last.dtype() == array.dtype() &&
           last.shape() == array.shape() && last.strides() == array.strides() &&
           last.is_writable() == array.is_writable();
  });
  if (known) {
    Node::of(*known).take_memory(array);
    Lending::note_read(array.storage());
    return *known;
  }
  const Expression input(array);
  memo->note(input);
  return input;
}

Expression defer(Operation operation, std::initializer_list<Argument> inputs) {
  if (const Expression* known = recall_at_once(operation, inputs)) return *known;
  Operands operands = operands_from(common_memo(inputs), inputs);
  const auto is_same = [&](const Node& node) { return node.operation == operation; };
  if (const Expression* known = recall(Node::apply, {operands.begin(), operands.end()}, is_same))
    return *known;
  SmallVector<const Layout*, kernels::max_inputs> layouts;
  for (const Expression& each : operands) layouts.push_back(&Node::of(each).array.layout());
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
  for (const Expression& index : operands_from(nullptr, indices)) operands.emplace_back(index);
  // A prepared chain cannot gather.
  for (const Expression& each : operands) {
    if (Memo* memo = Node::of(each).memo) memo->forget();
  }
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
  return make_reduction(a, {operation, axes.listed(), options.keepdims});
}

Expression by_argument::astype(const Expression& a, DType dtype) {
  const auto is_same = [&](const Node& node) { return node.array.dtype() == dtype; };
  if (const Expression* known = recall(Node::cast, {&a, 1}, is_same)) return *known;
  const Layout& layout = Node::of(a).array.layout();
  const AxisOrder order = copy_order(layout, itemsize(a.dtype()), Order::keep);
  return make_pending(Node::cast, dense_layout(layout.shape, itemsize(dtype), &order), dtype, {a});
}

Expression by_argument::mean(const Expression& a, const ReducedAxes& axes,
                             const MeanOptions& options) {
  if (options.dtype || a.size() == 0) return Expression(stridewise::mean(a.get(), axes, options));
  return make_reduction(a, {std::nullopt, axes.listed(), options.keepdims});
}

}  // namespace detail
}  // namespace stridewise
