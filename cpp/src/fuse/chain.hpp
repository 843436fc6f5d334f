// A chain: elementwise operations, gathers and masked writes that lead to one result, and perhaps
// its reduction. It is built once for some dtypes, and runs on arrays of any shapes and strides.
#pragma once

#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "kernels/elementwise.hpp"
#include "stridewise/tensor.hpp"

namespace stridewise::fuse {

/// One value of a chain. Its operands are the numbers of earlier steps.
struct Step {
  enum Kind : std::uint8_t {
    input,
    constant,
    apply,        ///< `operation` of the operands, which have the dtypes of `loop`.
    promote,      ///< The cast of an operand that an operation makes by itself.
    cast,         ///< `astype`, keeping the order of axes.
    gather,       ///< `table[operands...]`, with one index per axis.
    gather_rows,  ///< `table[operand]`, for a table of several axes.
    select,       ///< `operand 1[operand 0]`, for a mask. Tiles leave the elements in their places.
    assign,       ///< Operand 1 after `[...] = operand 0`.
    assign_where,  ///< Operand 2 after `[operand 0] = operand 1`, which is 0-d or was selected so.
  };

  Kind kind;
  DType dtype;
  SmallVector<int, kernels::max_inputs> operands = {};
  Operation operation = {};
  const kernels::Loop* loop = nullptr;
  int source = 0;         ///< Which input or constant it is; for a gather, the table's step.
  int mask = -1;          ///< The step of the mask that selected its elements, if one did.
  int reporter = -1;      ///< The step that reports its floating-point flags; -1 drops them.
  int flags_at_rest = 0;  ///< The flags that rounding its scalars raised.

  bool is_given() const { return kind == input || kind == constant; }
  bool is_gather() const { return kind == gather || kind == gather_rows; }
  /// What its warnings call it.
  const char* name() const { return kind == apply ? stridewise::name(operation) : "cast"; }
};

/// `reduce` with `operation`, or without one `mean`.
struct Reduction {
  std::optional<Operation> operation;
  std::optional<Axes> axes;
  std::optional<DType> dtype;
  bool keepdims;
};

/// Each `add_` function returns the number of the new step. The last step is the result.
class Chain {
 public:
  /// A step's number, or a scalar without a dtype.
  using Argument = std::variant<int, Scalar>;

  int add_input(DType dtype);
  int add_operation(Operation operation, std::span<const Argument> arguments);
  int add_cast(int value, DType dtype);
  int add_gather(int table, std::span<const int> indices);
  int add_row_gather(int table, int index);
  int add_selection(int value, int mask);
  int add_assignment(int base, int value);
  int add_masked_assignment(int base, int mask, int value);

  /// Throws unless these are as many arrays as it has inputs, of their dtypes.
  void check_inputs(std::span<const Tensor* const> inputs) const;

  std::vector<Step> steps;
  std::vector<Tensor> constants;
  std::optional<Reduction> reduction;

 private:
  int add(Step step);
  int add_lookup(Step::Kind kind, int table, std::span<const int> indices);
  int promoted(int value, DType dtype);
  DType dtype_of_step(int number) const;

  int input_count_ = 0;
};

/// The floating-point flags of each step, and last those of the reduction.
using StepFlags = SmallVector<int, 32>;

/// The chain's result, with the bits and the layout that its steps give one by one. With a
/// `target`, that is assigned the result and returned; it may overlap the inputs.
Tensor run(const Chain& chain, std::span<const Tensor* const> inputs, const Tensor* target,
           StepFlags& flags);

}  // namespace stridewise::fuse
