// Lets NumPy take the memory of large arrays from the engine's cache of blocks, as NEP 49 allows.
#pragma once

#include "native/python.hpp"

namespace stridewise::python::regions {

/// For the present context, unless the program has an allocator of its own there. The large arrays
/// are counted in the capsule of `stridewise._doors`.
void lend_allocator(PyObject* allocations);

}  // namespace stridewise::python::regions
