// The inputs of an elementwise operation, and the loop that takes them.
#pragma once

#include <span>

#include "kernels/elementwise/table.hpp"
#include "machine/values/objects.hpp"

namespace stridewise::machine {

struct Operands {
  /// Finds the loop, and converts the numbers for it. False if the inputs are not all arrays and
  /// numbers, or a conversion or the loop needs a check. Throws as `resolve_loop` does.
  bool resolve(Operation operation, std::span<const Value* const> inputs);

  Operation operation;
  const kernels::Loop* loop;
  bool is_quiet;
  Array* arrays[kernels::max_inputs];                  ///< Null for a number.
  alignas(16) char elements[kernels::max_inputs][16];  ///< The numbers, in the loop's dtypes.

  std::span<Array* const> each() const { return {arrays, loop->inputs}; }
  DType result_dtype() const { return loop->dtypes[loop->inputs]; }
};

}  // namespace stridewise::machine
