// Warnings about floating-point errors and casts.
#pragma once

#include "native/python.hpp"
#include "stridewise/runtime.hpp"

namespace stridewise::python {

/// Warns or raises, as `seterr` says.
void report_float_errors(int flags, const char* operation);

/// Returns `work()`, and reports the floating-point flags that it raised under the name
/// `operation`.
template <class Work>
auto reporting_float_errors(const char* operation, const Work& work) {
  take_float_flags();
  auto result = work();
  if (const int flags = take_float_flags()) report_float_errors(flags, operation);
  return result;
}

/// Gives NumPy's ComplexWarning for a cast that drops imaginary parts.
void warn_of_cast(DType from, DType to);

}  // namespace stridewise::python
