// Takes over a call that Python has begun.
#pragma once

#include "regions/host.hpp"

namespace stridewise::python::regions {

/// Starts a function at an instruction. The dict of its `variables`, by their registers, is
/// emptied. `cells` are those of its own captured variables. If the instruction enters a `for`
/// loop, the iterator is taken out of the list `rest`.
void start_midway(PythonHost& host, machine::Machine& machine, PyObject* function, int position,
                  PyObject* variables, PyObject* cells, PyObject* rest);

}  // namespace stridewise::python::regions
