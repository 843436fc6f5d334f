// Calls of elementwise operations, from ufuncs and from operators.
#pragma once

#include <span>

#include "native/python.hpp"
#include "stridewise/elementwise.hpp"

namespace stridewise::python {

struct UfuncArguments {
  PyObject* outs[2] = {};
  PyObject* where = nullptr;
  ApplyOptions options = {};
  bool keeps_subclass = true;
  bool makes_scalars = true;
  unsigned temporaries = 0;  ///< One bit for each input that the result may overwrite.
};

/// The result, or a tuple of both.
Reference call_ufunc(Operation operation, std::span<PyObject* const> inputs,
                     UfuncArguments arguments = {});

/// The operation of a ufunc object. Throws TypeError for anything else.
Operation operation_of(PyObject* ufunc);

/// The base type of `ufunc`, whose constructor takes an operation's name.
Reference make_ufunc_type();

}  // namespace stridewise::python
