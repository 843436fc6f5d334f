// The submodule `regions`: what `jit` needs of the machine.
#pragma once

#include "native/python.hpp"

namespace stridewise::python::regions {

void fill_module(PyObject* module);

}  // namespace stridewise::python::regions
