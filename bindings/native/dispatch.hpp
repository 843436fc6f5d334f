// A call picks its mode from its operands: the kernel if all have data, and else the package's
// rule.
#pragma once

#include "native/python.hpp"

namespace stridewise::python {

/// Raises NoDataError.
[[noreturn]] void fail_without_data();

/// Calls the `rule` that the package has given a primitive, with a new tuple of arguments.
Reference call_rule(PyObject* primitive, PyObject* arguments, const char* attribute = "rule");

}  // namespace stridewise::python
