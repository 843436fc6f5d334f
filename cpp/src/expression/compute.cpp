// Turns sweeps into chains, and runs them.
#include "core/float_flags.hpp"
#include "core/tensor.hpp"
#include "expression/eager.hpp"
#include "expression/sweep.hpp"
#include "kernels/elementwise/cast.hpp"
#include "ops/elementwise.hpp"

namespace stridewise::detail {
namespace {

constexpr int all_flags = divide_by_zero | overflow | underflow | invalid;

/// The chain of a sweep that has no prerequisites left.
class SweepChain {
 public:
  explicit SweepChain(Sweep& sweep) : sweep_(sweep) {
    chain_.shape = sweep.shape;
    chain_.steps.reserve(3 * static_cast<std::size_t>(sweep.entries.size()));
    chain_.inputs.reserve(kernels::max_operands);
    for (Entry& entry : sweep.entries) {
      if (entry.is_member) entry.step = add_step(*entry.node);
    }
  }

  /// Gives its elements to each member that is wanted outside the sweep, and to the closing node.
  void run() {
    Node* const closing = sweep_.closing;
    Entry* const reduced = closing ? &sweep_.entry_of(closing->operand(0)) : nullptr;
    const bool reduces =
        reduced &&
        fuse::can_reduce(chain_, reduced->step, reduced->node->array.layout(), closing->reduction);
    if (reduces) ++reduced->uses;
    add_outputs();

    int flags = take_float_flags();
    std::optional<Tensor> result;
    if (reduces) {
      result = fuse::run_and_reduce(chain_, all_flags, reduced->step, reduced->node->array.layout(),
                                    closing->reduction);
    } else {
      fuse::run(chain_, all_flags);
    }
    for (const fuse::Step& step : chain_.steps) flags |= step.flags;
    if (flags) raise_float_flags(flags);
    check_indices();
    for (auto& [node, elements] : stored_) node->set_elements(std::move(elements));
    if (result) closing->set_elements(std::move(*result));
  }

 private:
  /// The step that gives an operand's elements as `dtype`.
  int step_of(const Node& node, int position, DType dtype) {
    const Node& operand = node.operand(position);
    const Tensor& array = operand.array;
    alignas(16) char element[16];
    if (operand.kind == Node::number) {
      const auto types = node.input_types();
      store_input(kernels::operation_info(node.operation), *node.loop, {types.begin(), types.end()},
                  position, element);
      return chain_.add_constant(dtype, element);
    }
    if (array.size() == 1) {
      kernels::cast_loop(array.dtype(), dtype)(element, array.bytes(), 1);
      return chain_.add_constant(dtype, element);
    }
    const int step = operand.is_pending() ? sweep_.entry_of(operand).step : chain_.add_input(array);
    return array.dtype() == dtype ? step : chain_.add_cast(step, dtype);
  }

  int step_of(const Node& node, int position) {
    return step_of(node, position, node.operands[position].dtype());
  }

  int add_step(const Node& node) {
    SmallVector<int, kernels::max_inputs> read;
    switch (node.kind) {
      case Node::cast: return chain_.add_cast(step_of(node, 0), node.array.dtype());
      case Node::reduce:
        return chain_.add_row_reduction(node.reduction.operation.value_or(Operation::divide),
                                        step_of(node, 0));
      case Node::gather:
        if (reads_whole(node, 1)) {
          return chain_.add_row_gather(node.operand(0).array, node.operand(1).array);
        }
        for (int i = 1; i < node.operands.size(); ++i) read.push_back(step_of(node, i));
        return chain_.add_gather(node.operand(0).array, {read.begin(), read.end()});
      default:
        for (int i = 0; i < node.loop->inputs; ++i) {
          read.push_back(step_of(node, i, node.loop->dtypes[i]));
        }
        return chain_.add_operation(node.operation, *node.loop, {read.begin(), read.end()});
    }
  }

  void add_outputs() {
    for (const Entry& entry : sweep_.entries) {
      Node& node = *entry.node;
      if (!entry.is_member || node.references == entry.uses) continue;
      const Tensor target = allocate(node.array.layout(), node.array.dtype());
      chain_.outputs.push_back({entry.step, target});
      stored_.emplace_back(&node, target);
    }
  }

  /// A chain only notes that an index was bad. The eager gather then words the error.
  void check_indices() {
    for (const Entry& entry : sweep_.entries) {
      if (!entry.is_member || !chain_.steps[entry.step].has_bad_index) continue;
      compute_eagerly(*entry.node);
      fail<IndexError>({"an index changed while it was read"});
    }
  }

  Sweep& sweep_;
  fuse::Chain chain_;
  /// In the sweep's order, since a node that gets its elements may free the nodes before it.
  SmallVector<std::pair<Node*, Tensor>, 2> stored_;
};

}  // namespace

void compute_together(std::span<const Expression> wanted) {
  for (const Expression& each : wanted) {
    Node& root = Node::of(each);
    while (root.is_pending()) {
      Sweep sweep(root, wanted);
      if (sweep.shape.empty()) {
        compute_eagerly(root);
      } else if (!sweep.prerequisites.empty()) {
        compute_together({sweep.prerequisites.begin(), sweep.prerequisites.end()});
      } else {
        SweepChain(sweep).run();
      }
    }
  }
}

}  // namespace stridewise::detail
