// NumPy's C API. Each file that includes this has its own table of functions, and must import it.
#pragma once

#include <algorithm>
#include <optional>

#include "native/python.hpp"

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#define NPY_TARGET_VERSION NPY_2_0_API_VERSION
#include <numpy/arrayobject.h>
#include <numpy/arrayscalars.h>

namespace stridewise::python {

inline constexpr int type_numbers[dtype_count] = {
    NPY_BOOL,   NPY_INT8,    NPY_UINT8,   NPY_INT16,     NPY_UINT16,
    NPY_INT32,  NPY_UINT32,  NPY_INT64,   NPY_UINT64,    NPY_HALF,
    NPY_NOTYPE, NPY_FLOAT32, NPY_FLOAT64, NPY_COMPLEX64, NPY_COMPLEX128};

/// All of an array's flags that mean nothing special. Another one asks for a warning on writes.
inline constexpr int plain_flags = NPY_ARRAY_C_CONTIGUOUS | NPY_ARRAY_F_CONTIGUOUS |
                                   NPY_ARRAY_OWNDATA | NPY_ARRAY_ALIGNED | NPY_ARRAY_WRITEABLE;

inline std::optional<DType> dtype_of_type_number(int number) {
  const int* found = std::ranges::find(type_numbers, number);
  if (found == std::end(type_numbers)) return {};
  return static_cast<DType>(found - type_numbers);
}

inline std::optional<DType> dtype_of_descriptor(PyArray_Descr* descriptor) {
  const std::optional<DType> dtype = dtype_of_type_number(descriptor->type_num);
  if (!dtype || !PyArray_ISNBO(descriptor->byteorder) || PyDataType_METADATA(descriptor) ||
      PyDataType_HASFIELDS(descriptor)) {
    return {};
  }
  return dtype;
}

}  // namespace stridewise::python
