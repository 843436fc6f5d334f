// Plain arithmetic of several steps in one pass. The running value stays in vector registers, and
// each term rounds as the loop of its operation does.
#pragma once

#include <cstdint>

#include "kernels/plane.hpp"
#include "kernels/target.hpp"

namespace stridewise::kernels {

// What can happen to the running value `x`, with an operand `y` and without one.
#define STRIDEWISE_TERMS(BINARY, UNARY)   \
  BINARY(load, y)                         \
  BINARY(add, x + y)                      \
  BINARY(subtract, x - y)                 \
  BINARY(subtract_from, y - x)            \
  BINARY(multiply, x* y)                  \
  BINARY(divide, quotient(x, y))          \
  BINARY(divide_into, quotient(y, x))     \
  BINARY(minimum, least(x, y))            \
  BINARY(minimum_after, least(y, x))      \
  BINARY(maximum, greatest(x, y))         \
  BINARY(maximum_after, greatest(y, x))   \
  BINARY(bitwise_and, on_bits<'&'>(x, y)) \
  BINARY(bitwise_or, on_bits<'|'>(x, y))  \
  BINARY(bitwise_xor, on_bits<'^'>(x, y)) \
  UNARY(square, x* x)                     \
  UNARY(sqrt, root(x))                    \
  UNARY(absolute, size_of(x))             \
  UNARY(negative, -x)

/// One thing that happens to the running value.
struct Term {
#define STRIDEWISE_ENUMERATOR(name, result) name,
  enum Action : std::uint8_t {
    STRIDEWISE_TERMS(STRIDEWISE_ENUMERATOR, STRIDEWISE_ENUMERATOR) store,
    fetch,  ///< Asks for the memory of a run that later blocks will need.
    none
  };
#undef STRIDEWISE_ENUMERATOR
  enum Place : std::uint8_t {
    run,      ///< A plane with dense rows.
    number,   ///< A plane with one number along each row.
    scratch,  ///< One of the loop's own places, which keep a value for a later term.
  };

  Action action;
  Place place;
  int operand;  ///< Which of them it reads or writes.
};

inline constexpr int max_terms = 96;
inline constexpr int max_scratches = 16;

/// Takes `rows` rows of `bytes` through the terms from `first` to `end`. The planes are of any
/// alignment. Those that meet lie exactly on top of each other.
using FormulaLoop = void (*)(const Term* first, const Term* end, const Plane* planes,
                             std::int64_t rows, std::int64_t bytes);

struct FormulaKernels {
  FormulaLoop float32;
  FormulaLoop float64;
  /// These have no quotients or roots, and they alone have operations on bits.
  FormulaLoop int32;
  FormulaLoop int64;
  std::int64_t block_bytes;  ///< What a formula holds in registers.
};

STRIDEWISE_KERNEL_TABLE(FormulaKernels, formula_kernels)

}  // namespace stridewise::kernels
