// Plain arithmetic of several steps in one pass. The running value stays in vector registers, and
// each term rounds as the loop of its operation does.
#pragma once

#include <cstdint>

#include "kernels/plane.hpp"
#include "kernels/target.hpp"

namespace stridewise::kernels {

/// What happens next to the running value.
struct Term {
  enum Action : std::uint8_t {
    load,
    add,
    subtract,
    subtract_from,
    multiply,
    divide,
    divide_into,
    // The same, for an operand that is one number along a row.
    load_number,
    add_number,
    subtract_number,
    subtract_from_number,
    multiply_number,
    divide_number,
    divide_into_number,
    square,
    sqrt,
    negative,
    store,
    none,
  };

  Action action;
  int operand;  ///< Which plane it reads or writes.

  static constexpr Action with_number(Action action) { return Action(action + load_number); }
};

/// Takes `rows` rows of `bytes` through the terms from `first` to `end`. The planes' rows are dense
/// or one number, and of any alignment. Planes that meet lie exactly on top of each other.
using FormulaLoop = void (*)(const Term* first, const Term* end, const Plane* planes,
                             std::int64_t rows, std::int64_t bytes);

struct FormulaKernels {
  FormulaLoop float32;
  FormulaLoop float64;
};

STRIDEWISE_KERNEL_TABLE(FormulaKernels, formula_kernels)

}  // namespace stridewise::kernels
