// The commonest lists that become arrays: those of nothing but Python's floats and ints.
#pragma once

#include <optional>

#include "native/python.hpp"
#include "stridewise/tensor.hpp"

namespace stridewise::python {

/// Whether it is exactly a list or a tuple.
inline bool is_plain_sequence(PyObject* object) {
  return PyTuple_CheckExact(object) || PyList_CheckExact(object);
}

/// The elements of such a list or tuple, nested evenly, if they become `dtype` without a warning.
/// By default that is the dtype of the first. It runs no Python code, so it reads in one pass and
/// keeps no item.
std::optional<Tensor> try_read_numbers(PyObject* sequence, std::optional<DType> dtype);

}  // namespace stridewise::python
