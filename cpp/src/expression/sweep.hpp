// Chooses the pending nodes that one pass over memory can compute together.
#pragma once

#include "expression/node.hpp"

namespace stridewise::detail {

/// A pending node, and its part in a sweep.
struct Entry {
  Node* node;
  /// If it reduces rows in a way that a chain can, or follows from such nodes alone: their length.
  int64_t row_length = 0;
  bool is_member = false;
  int uses = 0;   ///< By members. A member with more references than these must be stored.
  int step = -1;  ///< In the chain.
};

/// One pass. Its members have its shape, or one element for each of its rows.
class Sweep {
 public:
  /// The sweep for the pending `root`, which takes along what it can of `others`.
  Sweep(Node& root, std::span<const Expression> others);

  Entry& entry_of(const Node& node) { return entries[node.place]; }

  SmallVector<Entry, 16> entries;            ///< Operands come before their users.
  Shape shape;                               ///< Empty if the root is better computed eagerly.
  Node* closing = nullptr;                   ///< The root, if it is a reduction that ends the pass.
  SmallVector<Expression, 4> prerequisites;  ///< What has to be computed before it.

 private:
  void list(Node& node);
  int64_t find_row_length(const Node& node);
  Shape shape_for(const Node& node);
  void find_members();
};

/// Whether a node reads the operand at `position` from memory, and not tile by tile.
inline bool reads_whole(const Node& node, int position) {
  return node.kind == Node::gather &&
         (position == 0 || node.operands.size() <= node.operands[0].ndim());
}

}  // namespace stridewise::detail
