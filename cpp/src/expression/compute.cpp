// Computes nodes, sweep by sweep.
#include "core/float_flags.hpp"
#include "core/tensor.hpp"
#include "expression/eager.hpp"
#include "expression/memo.hpp"
#include "expression/sweep_chain.hpp"

namespace stridewise::detail {
namespace {

/// In the sweep's order, since a node that gets its elements may free the nodes before it.
using Stored = SmallVector<std::pair<Node*, Tensor>, 2>;

/// Makes an output of each member that is wanted outside the sweep.
Stored add_outputs(const Sweep& sweep, fuse::Chain& chain) {
  Stored stored;
  for (const Entry& entry : sweep.entries) {
    Node& node = *entry.node;
    if (!entry.is_member || node.references == entry.uses) continue;
    const Tensor target = allocate(node.array.layout(), node.array.dtype());
    chain.outputs.push_back({entry.step, target});
    stored.emplace_back(&node, target);
  }
  return stored;
}

/// A chain only notes that an index was bad. The eager gather then words the error.
void check_indices(const Sweep& sweep, const fuse::Chain& chain) {
  for (const Entry& entry : sweep.entries) {
    if (!entry.is_member || !chain.steps[entry.step].has_bad_index) continue;
    compute_eagerly(*entry.node);
    fail<IndexError>({"an index changed while it was read"});
  }
}

void run_sweep(Sweep& sweep) {
  fuse::Chain chain = SweepChain(sweep).chain;
  Node* const closing = sweep.closing;
  Entry* const reduced = closing ? &sweep.entry_of(closing->operand(0)) : nullptr;
  const Layout* const layout = closing ? &reduced->node->array.layout() : nullptr;
  const bool reduces =
      closing && fuse::can_reduce(chain, reduced->step, *layout, closing->reduction);
  if (reduces) ++reduced->uses;
  Stored stored = add_outputs(sweep, chain);

  int flags = take_float_flags();
  if (reduces) {
    stored.emplace_back(closing, fuse::run_and_reduce(chain, all_float_flags, reduced->step,
                                                      *layout, closing->reduction));
  } else {
    fuse::run(chain, all_float_flags);
  }
  for (const fuse::Step& step : chain.steps) flags |= step.flags;
  if (flags) raise_float_flags(flags);
  check_indices(sweep, chain);
  for (auto& [node, elements] : stored) node->set_elements(std::move(elements));
}

}  // namespace

void compute_together(std::span<const Expression> wanted) {
  for (const Expression& each : wanted) {
    if (const Node& node = Node::of(each); node.memo && node.is_pending()) node.memo->forget();
  }
  for (const Expression& each : wanted) {
    Node& root = Node::of(each);
    while (root.is_pending()) {
      Sweep sweep(root, wanted);
      if (sweep.shape.empty()) {
        compute_eagerly(root);
      } else if (!sweep.prerequisites.empty()) {
        compute_together({sweep.prerequisites.begin(), sweep.prerequisites.end()});
      } else {
        run_sweep(sweep);
      }
    }
  }
}

}  // namespace stridewise::detail
