// One expression of elementwise operations, for arrays so small that planning its pass takes about
// as long as the pass. It keeps the plans for the layouts that it has lately met.
#pragma once

#include "machine/arrays/pending.hpp"

namespace stridewise::machine {

class Replay {
 public:
  /// An operator, or a call of a ufunc. An expression is a list of these, operands first.
  struct Node {
    /// Stands for an operand that is the result of an earlier node.
    static constexpr int computed = -1;

    const Instruction* instruction;
    SmallVector<int, 4> leaves = {};  ///< For each operand, its number among the values.
  };

  explicit Replay(std::vector<Node> nodes);
  ~Replay();

  // No work may be pending. Each may decline, and has then changed nothing.

  /// The expression's value, as a new array. It is final if the outermost function returns it.
  Value compute(Pending& pending, const Value* leaves, bool is_final);
  /// Writes the value to all of an array, and notes its floating-point flags.
  bool store(Pending& pending, const Value* leaves, Array& target);

  /// Whether its plans have been of use for a good while.
  bool is_settled() const { return credit_ == max_credit; }

 private:
  class Plan;
  /// A use earns 1, and a new plan costs about as much as so many uses save.
  static constexpr int cost_of_plan = 8;
  static constexpr int max_credit = 8 * cost_of_plan;

  Plan* find_plan(const Pending& pending, const Value* leaves, const Array* target,
                  bool is_final = false);

  std::vector<Node> nodes_;
  std::vector<std::unique_ptr<Plan>> plans_;
  int credit_ = max_credit / 2;
};

}  // namespace stridewise::machine
