// The machine's instructions, as Python does them.
#pragma once

#include "machine/host.hpp"
#include "regions/boxing.hpp"

namespace stridewise::python::regions {

using machine::Arguments;
using machine::Instruction;
using machine::Opcode;

/// The result is null after the last item of a loop.
Reference perform(const Instruction& instruction, Arguments operands);

/// Whether `perform` runs no code of the program's, reads no element and warns of nothing.
bool runs_quietly(const Instruction& instruction, Arguments operands);

/// The same for reading an attribute.
bool has_plain_attribute(PyObject* object, PyObject* name);

/// From now on, a call of this function with numbers or built-in containers is quiet.
void add_quiet_function(PyObject* function);

}  // namespace stridewise::python::regions
