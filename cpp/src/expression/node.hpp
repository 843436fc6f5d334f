// What an `Expression` is a handle on: an array, or the operation that will give it.
#pragma once

#include "fuse/chain.hpp"
#include "ops/elementwise_rules.hpp"
#include "stridewise/expression.hpp"

namespace stridewise::detail {

class Memo;

struct Node {
  enum Kind : std::uint8_t {
    computed,
    number,
    apply,
    cast,
    gather,  ///< Of its first operand, by the others: one for each axis, or one for whole rows.
    reduce,
  };

  /// A new node. Until it is computed, `array` has a layout and a dtype but no memory.
  static Expression make(Kind kind, Layout layout, DType dtype);
  static Node& of(const Expression& expression) noexcept { return *expression.node_; }

  Node(Kind kind, Tensor array) : kind(kind), array(std::move(array)) {}

  bool is_pending() const { return kind > number; }
  Node& operand(int position) const { return of(operands[position]); }
  /// For `resolve_loop`, if it applies an operation.
  SmallVector<InputType, kernels::max_inputs> input_types() const;
  /// Makes it a computed one, which lets go of its operands.
  void set_elements(Tensor elements);
  /// Keeps only the layout and the dtype of a computed one.
  void drop_memory() noexcept { const_cast<Storage&>(array.storage()) = {}; }
  /// Becomes an array that differs only in its memory. Copying the rest would cost more.
  void take_memory(const Tensor& other) noexcept {
    const_cast<Storage&>(array.storage()) = other.storage();
    const_cast<Layout&>(array.layout()).offset = other.layout().offset;
  }

  Kind kind;
  Operation operation = {};
  bool is_fusable = true;  ///< Whether a chain gives it the bits and the errors of an eager call.
  int references = 1;
  int depth = 0;         ///< The longest run of pending nodes that ends with it.
  int place = 0;         ///< In the list of the pass that met it last.
  Memo* memo = nullptr;  ///< The one that holds it, if any does.
  const kernels::Loop* loop = nullptr;
  Scalar scalar = false;
  Tensor array;
  fuse::Reduction reduction = {};
  SmallVector<Expression, kernels::max_inputs + 1> operands;
};

}  // namespace stridewise::detail
