// Sends calls on arrays without data, or on symbolic lengths, to the package's rules.
//
// Every call is first tried as if it had data, so eager calls never search their arguments. Each
// conversion refuses what has no data with a NoDataError, before anything has been written, and
// that error is the signal to dispatch.
#pragma once

#include "core/function_ref.hpp"
#include "native/python.hpp"

namespace stridewise::python {

/// Raises NoDataError.
[[noreturn]] void fail_without_data();

/// Inside a handler of ErrorAlreadySet: if the error may be due to an argument without data, gives
/// the result of the rule `name` for the tuple that `arguments` returns. Else it throws again.
Reference call_without_data(const char* name, FunctionRef<PyObject*()> arguments);

}  // namespace stridewise::python
