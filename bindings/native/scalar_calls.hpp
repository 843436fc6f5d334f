// The shortcut for loops over elements: an operation on scalars is one call of its inner loop.
#pragma once

#include "native/python.hpp"
#include "stridewise/operation.hpp"

namespace stridewise::python {

/// The result for scalars, ours or NumPy's, and Python's numbers. Null if an input is anything
/// else, or needs more than the plainest rules of promotion.
Reference try_on_scalars(Operation operation, PyObject* input);
Reference try_on_scalars(Operation operation, PyObject* left, PyObject* right);

}  // namespace stridewise::python
