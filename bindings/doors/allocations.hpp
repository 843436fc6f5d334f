// What the engine tells the doors of NumPy's arrays. They find each other through a capsule.
#pragma once

#include <Python.h>

#include <cstdint>

namespace stridewise::python::doors {

struct Allocations {
  static constexpr const char* name = "stridewise._doors.allocations";

  std::int64_t bytes = 0;  ///< Of all the large arrays that NumPy has made so far.
  /// An array's bytes if it is large, and else 0.
  std::int64_t (*large_bytes_of)(PyObject* array) = nullptr;
};

}  // namespace stridewise::python::doors
