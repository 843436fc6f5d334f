#include "expression/sweep.hpp"

namespace stridewise::detail {
namespace {

/// A smaller array stays in a cache, and is stored and reduced sooner than a tree is planned for
/// it.
constexpr int64_t min_unstored_bytes = 64 << 10;

/// Whether a reduction keeps its one axis, along which a tile holds whole, dense rows.
bool folds_rows(const fuse::Reduction& how, const Tensor& a) {
  const int last = a.ndim() - 1;
  const bool takes_truth =
      how.operation == Operation::logical_and || how.operation == Operation::logical_or;
  return how.keepdims && !takes_truth && last > 0 &&
         normalize_axes(how.axes, a.ndim()) == AxisMask{1} << last && a.is_contiguous() &&
         fuse::can_reduce_rows(a.shape(), a.dtype());
}

}  // namespace

Sweep::Sweep(Node& root, std::span<const Expression> others) {
  list(root);
  Node* last = &root;
  if (root.kind == Node::reduce && entry_of(root).row_length == 0) {
    last = &root.operand(0);
    if (!last->is_pending() || entry_of(*last).row_length > 0 ||
        last->array.size() * last->array.itemsize() < min_unstored_bytes) {
      return;
    }
    closing = &root;
  }
  shape = shape_for(*last);
  if (shape.empty()) return;
  entry_of(*last).is_member = true;
  for (const Expression& each : others) {
    Node& other = Node::of(each);
    if (!other.is_pending() || &other == &root || closing) continue;
    list(other);
    if (shape_for(other) == shape) entry_of(other).is_member = true;
  }
  find_members();
}

void Sweep::list(Node& node) {
  if (!node.is_pending() || (node.place < entries.size() && entry_of(node).node == &node)) return;
  for (const Expression& operand : node.operands) list(Node::of(operand));
  node.place = entries.size();
  entries.push_back({&node, find_row_length(node)});
}

int64_t Sweep::find_row_length(const Node& node) {
  if (node.kind == Node::gather || !node.is_fusable || node.array.size() <= 1) return 0;
  if (node.kind == Node::reduce) {
    const Tensor& a = node.operand(0).array;
    return folds_rows(node.reduction, a) ? a.shape().back() : 0;
  }
  int64_t length = 0;
  for (const Expression& each : node.operands) {
    const Node& operand = Node::of(each);
    if (operand.array.size() == 1) continue;
    const int64_t own = operand.is_pending() ? entry_of(operand).row_length : 0;
    if (own == 0 || (length > 0 && own != length) || each.shape() != node.array.shape()) return 0;
    length = own;
  }
  return length;
}

/// The shape of the sweeps that a listed node can be a member of; empty for none.
Shape Sweep::shape_for(const Node& node) {
  const int64_t row_length = entry_of(node).row_length;
  // An operand of one element is a constant to an eager call, which may pick another loop for it.
  if (!node.is_fusable || node.array.size() <= 1) return {};
  if (node.kind == Node::reduce && row_length == 0) return {};
  Shape own = node.array.shape();
  if (row_length > 0) own.back() = row_length;
  return own;
}

void Sweep::find_members() {
  for (int place = entries.size() - 1; place >= 0; --place) {
    if (!entries[place].is_member) continue;
    const Node& node = *entries[place].node;
    for (int i = 0; i < node.operands.size(); ++i) {
      const Node& operand = node.operand(i);
      if (!operand.is_pending()) continue;
      if (reads_whole(node, i) || shape_for(operand) != shape) {
        prerequisites.emplace_back(node.operands[i]);
      } else {
        entry_of(operand).is_member = true;
        ++entry_of(operand).uses;
      }
    }
  }
}

}  // namespace stridewise::detail
