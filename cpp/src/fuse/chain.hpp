// A chain: elementwise operations, gathers and reductions along rows over one shape, which run in a
// single pass and may have several results.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "kernels/elementwise/table.hpp"
#include "stridewise/tensor.hpp"

namespace stridewise::fuse {

/// One value of a chain. Its operands are the numbers of earlier steps.
struct Step {
  enum Kind : std::uint8_t {
    input,
    constant,
    apply,  ///< `operation` of the operands, which have the dtypes of `loop`.
    cast,
    gather,       ///< `table[operands...]`, with one index per axis.
    gather_rows,  ///< `table[indices]`. Its inputs are the table, its first rows and the indices.
    select,       ///< `operand 1[operand 0]`, for a mask. The elements stay in their places.
    reduce_rows,  ///< `operation` along the last axis; a mean for `divide`.
  };

  Kind kind;
  DType dtype;
  Operation operation = {};
  bool is_per_row = false;             ///< It has one element for each row.
  bool is_quiet = false;               ///< Its floating-point flags mean nothing.
  mutable bool has_bad_index = false;  ///< Set when the chain runs. Its elements then mean nothing.
  int operand_count = 0;
  int operands[kernels::max_inputs] = {};
  int source = 0;  ///< The number of its input, or of its first.
  int mask = -1;   ///< The step of the mask that selected its elements, if one did.
  int flags = 0;   ///< The floating-point flags that it raised when the chain ran.
  const kernels::Loop* loop = nullptr;
  alignas(16) char element[16] = {};  ///< Of a constant.

  std::span<const int> read() const { return {operands, operands + operand_count}; }
};

struct Input {
  Tensor array;
  Shape shifts = {};  ///< If it is rolled: by how much along each axis, from 0 up to its length.
};

/// Where a step's elements go. The target has the step's dtype, and the chain's shape or that of
/// its rows. It meets no other target, and an input only by lying exactly on top of it.
struct Output {
  int step;
  Tensor target;
  bool is_in_place = false;  ///< It lies on top of an input.
};

/// Each `add_` function returns the number of the new step.
class Chain {
 public:
  /// An array that broadcasts to the shape. The same view gives the same step again.
  int add_input(const Tensor& array);
  /// `roll` of an array of the chain's shape. Such a chain cannot reduce.
  int add_rolled_input(const Tensor& array, Shape shifts);
  int add_constant(DType dtype, const char* element);
  int add_operation(Operation operation, const kernels::Loop& loop, std::span<const int> operands);
  int add_cast(int value, DType dtype);
  /// Indices are of any integer dtype but uint64. The table is not empty.
  int add_gather(const Tensor& table, std::span<const int> indices);
  int add_row_gather(const Tensor& table, const Tensor& indices);
  int add_selection(int value, int mask);
  /// `base` after `[mask] = value`, where the value is a constant or was selected by that mask.
  int add_masked_update(int base, int mask, int value);
  /// For a value that `can_reduce_rows` allows.
  int add_row_reduction(Operation operation, int value);

  /// Makes it an empty chain again, and keeps its memory.
  void clear();

  Shape shape;  ///< It has at least one axis and one element.
  std::vector<Step> steps;
  std::vector<Input> inputs;
  std::vector<Output> outputs;
  bool has_rolls = false;
  bool has_row_reductions = false;

 private:
  int add(Step step, std::span<const int> operands = {});
  int add_source(const Tensor& array, Shape shifts = {});
};

/// Whether tiles can hold whole rows of such an array, and fold them well.
bool can_reduce_rows(const Shape& shape, DType dtype);

/// Whether two arrays are the same elements in the same places.
bool is_same_view(const Tensor& a, const Tensor& b);

/// Computes every step and writes the outputs. Each step gets those of its flags that are
/// `watched`.
void run(Chain& chain, int watched);

/// `reduce` with `operation`, or without one `mean`.
struct Reduction {
  std::optional<Operation> operation;
  std::optional<Axes> axes;
  bool keepdims;
};

/// Whether a step whose elements would lie as `layout` says can be reduced without being stored.
bool can_reduce(const Chain& chain, int step, const Layout& layout, const Reduction& reduction);

/// As `run`, and returns that reduction. It has the bits of the two apart, and leaves its own flags
/// set.
Tensor run_and_reduce(Chain& chain, int watched, int step, const Layout& layout,
                      const Reduction& reduction);

}  // namespace stridewise::fuse
