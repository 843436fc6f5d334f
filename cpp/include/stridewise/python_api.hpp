// What the Python package offers to other extension modules. pybind11.hpp is the easy way to use
// it.
#pragma once

#include "stridewise/tensor.hpp"
#include "stridewise/version.hpp"

namespace stridewise {

/// What the capsule `PythonApi::capsule_name` holds. Objects are `PyObject*`; calls need the GIL.
struct PythonApi {
  /// For `PyCapsule_Import`.
  static constexpr const char* capsule_name = "stridewise._engine.python_api";

  /// The package's `STRIDEWISE_VERSION`. The other members are usable only if it equals the
  /// caller's.
  const char* version;
  /// Stores a handle on the array `object` in `result`. With `convert`, it takes all that
  /// `sw.asarray` does. False, with a Python exception set, if it fails.
  bool (*from_python)(void* object, bool convert, Tensor* result) noexcept;
  /// A new `ndarray` on the elements of `tensor`, or null with a Python exception set.
  void* (*to_python)(const Tensor* tensor) noexcept;
  /// Inside a C++ handler: sets the Python exception that stands for the engine's. False if the
  /// exception is not the engine's.
  bool (*set_python_error)() noexcept;
};

}  // namespace stridewise
