// From Python objects to the engine's arguments.
#pragma once

#include <optional>

#include "native/array.hpp"
#include "native/numbers.hpp"

namespace stridewise::python {

/// The dtype for one of its common spellings, found without running Python code.
std::optional<DType> known_dtype(PyObject* object);

DType to_dtype(PyObject* object);
Casting to_casting(PyObject* object);
Order to_order(PyObject* object);

/// `astype`, with NumPy's warnings.
Tensor cast_reporting(const Tensor& a, DType dtype, Order order);

/// A number as a 0-d array of `dtype`, with NumPy's warning if it overflows.
Tensor element_reporting(const Scalar& number, DType dtype);

/// A new array from a number or nested sequences of numbers and arrays.
Tensor from_nested(PyObject* object, std::optional<DType> dtype);

/// `object` if it is an array, and else an array that shares its memory or holds its numbers.
/// `dtype` is what numbers are stored as; arrays keep their own.
Reference to_array(PyObject* object, std::optional<DType> dtype = {});

/// The same, but null where that raises NoDataError: if the object or a part of it is symbolic.
Reference try_to_array(PyObject* object, std::optional<DType> dtype = {});

/// Whether a value must fit when it is stored as single elements of `dtype`, though it has a dtype
/// of its own. NumPy asks that of a scalar that goes into signed integers; elsewhere it casts.
inline bool is_checked_scalar(PyObject* value, DType dtype) {
  return kind(dtype) == Kind::signed_integer &&
         (has_own_class(value) ? is_scalar(value)
                               : PyObject_TypeCheck(value, registry.numpy_scalar));
}

/// Throws what storing such a scalar's value as a Python number would, if it does not fit.
void check_fits(const Tensor& scalar, DType dtype);

}  // namespace stridewise::python
