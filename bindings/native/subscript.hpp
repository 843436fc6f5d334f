// `a[key]` and `a[key] = value`.
#pragma once

#include "native/python.hpp"
#include "stridewise/key.hpp"

namespace stridewise::python {

/// Reads plain items itself, and hands any other key to the package's normalization.
Key to_key(PyObject* key);

/// The key as `to_key` reads it at once. Null where that raises NoDataError.
Reference try_to_plain_key(PyObject* key);

/// The general path, with or without data, which the slots' shortcuts must equal.
Reference get_item(PyObject* array, PyObject* key, Indexing indexing);
void set_item(PyObject* array, PyObject* key, PyObject* value, Indexing indexing);

}  // namespace stridewise::python
