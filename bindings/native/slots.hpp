// The array type's slots, which come from one file per protocol.
#pragma once

#include "native/python.hpp"

namespace stridewise::python {

using Slots = SmallVector<PyType_Slot, 64>;

template <class T>
PyType_Slot slot(int id, T* target) {
  return {id, reinterpret_cast<void*>(target)};
}

void add_subscript_slots(Slots& slots);
void add_operator_slots(Slots& slots);
void add_number_slots(Slots& slots);
void add_iteration_slots(Slots& slots);
void add_buffer_slots(Slots& slots);

}  // namespace stridewise::python
