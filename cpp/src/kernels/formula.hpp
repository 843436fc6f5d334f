// Plain arithmetic of several steps in one pass. The running value stays in vector registers, and
// each term rounds as the loop of its operation does.
#pragma once

#include <cstdint>

#include "kernels/target.hpp"

namespace stridewise::kernels {

/// What happens next to the running value.
struct Term {
  enum Action : std::uint8_t {
    none,
    load,
    store,
    add,
    subtract,
    subtract_from,
    multiply,
    divide,
    divide_into,
    square,
    sqrt,
    negative,
    prefetch_front,  ///< Asks for the first half of a block, `formula_bytes_ahead` further on.
    prefetch_back,   ///< For the second half.
  };

  Action action;
  int operand;  ///< Which run it reads or writes.
};

/// A formula takes a whole number of blocks of this size.
inline constexpr int formula_block_bytes = 512;
inline constexpr int formula_bytes_ahead = 2048;

/// Takes `bytes` of dense `runs`, of any alignment, through the terms from `first` to `end`.
using FormulaLoop = void (*)(const Term* first, const Term* end, char* const* runs,
                             std::int64_t bytes);

struct FormulaKernels {
  FormulaLoop float32;
  FormulaLoop float64;
};

STRIDEWISE_KERNEL_TABLE(FormulaKernels, formula_kernels)

}  // namespace stridewise::kernels
