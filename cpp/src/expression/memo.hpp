// Planning a pass takes longer than running it on a few thousand elements. So a fused function
// keeps the nodes of its last call, in the order in which they were made, and their prepared chain.
// While a call asks for the same nodes it gets those again, and if it does so to its end, the chain
// runs at once. At the first difference, the rest is forgotten.
#pragma once

#include <memory>

#include "core/float_mode.hpp"
#include "expression/node.hpp"
#include "fuse/prepared.hpp"

namespace stridewise::detail {

class Memo {
 public:
  Memo() = default;
  Memo(const Memo&) = delete;
  Memo& operator=(const Memo&) = delete;
  ~Memo() { forget(); }

  /// Starts a call.
  void rewind() noexcept { next_ = 0; }

  /// The next node of the last call, if `is_same(node)`; else null.
  template <class Test>
  const Expression* recall(const Test& is_same) {
    if (next_ < nodes_.size() && is_same(Node::of(nodes_[next_]))) return &nodes_[next_++];
    forget_from(next_);
    return nullptr;
  }

  /// The node that comes `count` after the next one, or null.
  const Expression* ahead(int count) const noexcept {
    return next_ + count < nodes_.size() ? &nodes_[next_ + count] : nullptr;
  }
  /// Counts so many nodes as recalled.
  void skip(int count) noexcept { next_ += count; }

  /// Adds a node that could not be recalled.
  void note(const Expression& made);

  /// Lets go of all nodes. Computing one needs that first, since it counts references.
  void forget() noexcept { forget_from(0); }

  /// Whether one chain gives the call's result, and no other node is in use.
  bool can_finish(const Expression& result);
  /// The elements of that result. Unless it throws, it lets go of the inputs and sets `is_done`.
  Tensor finish(bool& is_done);

 private:
  void forget_from(int first) noexcept;
  bool is_held_only_by_result() const;
  bool prepare();

  SmallVector<Expression, 16> nodes_;
  int next_ = 0;
  SmallVector<Node*, 8> inputs_;  ///< Of the chain, in its order.
  int constant_flags_ = 0;        ///< What converting its numbers raised.
  FloatMode constant_mode_;       ///< In which they were converted.
  std::unique_ptr<fuse::PreparedChain> chain_;
};

/// The node for an array in a call that has a memo, or that has none.
Expression input_node(Memo* memo, const Tensor& array);

}  // namespace stridewise::detail
