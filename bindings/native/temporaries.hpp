// Finds the operands that die with the call, as `2 * x` does in `2 * x + y`. Writing the result
// over one spares a third of the memory traffic, and a whole array of peak memory.
#pragma once

#include <span>

#include "native/array.hpp"
#include "ops/elementwise.hpp"

namespace stridewise::python {

/// For a smaller array, the proof costs more than it saves.
inline constexpr int64_t min_reused_bytes = 256 << 10;

/// Whether an operand with one reference has it from the interpreter's stack, if that is the
/// caller.
inline bool is_owned_by_stack([[maybe_unused]] PyObject* operand) {
#if PY_VERSION_HEX >= 0x030E0000
  // The stack may only have borrowed the reference of a variable.
  return PyUnstable_Object_IsUniqueReferencedTemporary(operand);
#elif defined(Py_GIL_DISABLED) || defined(PYPY_VERSION)
  return false;
#else
  return true;
#endif
}

/// Whether the caller of a slot holds the only way to reach this array's memory.
inline bool has_sole_owner(PyObject* object) {
  if (Py_REFCNT(object) != 1 || Py_TYPE(object) != registry.ndarray) return false;
  const Array& array = *as_array(object);
  return is_expendable(array.tensor, min_reused_bytes) && !array.base && !array.weak_references &&
         is_owned_by_stack(object);
}

/// Whether the slot that will return to this address was called by an instruction of the
/// interpreter that drops its operands afterwards. False where that cannot be proved.
bool is_called_by_interpreter(const void* return_address);

/// One bit for each input of a slot that nobody can see again.
inline unsigned find_temporaries(std::span<PyObject* const> inputs, const void* return_address) {
  unsigned found = 0;
  for (unsigned i = 0; i < inputs.size(); ++i) found |= unsigned{has_sole_owner(inputs[i])} << i;
  return found && is_called_by_interpreter(return_address) ? found : 0;
}

}  // namespace stridewise::python
