// Random draws, which stay Python's but need no frame: they warn of nothing, and check their
// arguments before they change anything.
#pragma once

#include "regions/operations.hpp"

namespace stridewise::python::regions {

/// Whether an instruction draws from one of NumPy's generators, or calls `random.random`, with
/// numbers for arguments.
bool is_plain_draw(const Instruction& instruction, Arguments operands);

/// Does such an instruction by the generator's source of bits, if it draws one uniform number; else
/// unbound. NumPy spends a microsecond or two on the arguments of such a call.
Value draw_number(const Instruction& instruction, Arguments operands);

}  // namespace stridewise::python::regions
