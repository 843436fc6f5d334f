// The types of an attempt's parameters, and which Python values are plain enough for each.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "native/convert.hpp"
#include "stridewise/reductions.hpp"

namespace stridewise::python {

/// The arguments that `*args` collects.
using Rest = std::span<PyObject* const>;

/// Exactly an `ndarray`, ours or NumPy's: it has data, and is neither a scalar nor of a subclass.
struct Plain : Pinned {
  const Tensor& operator*() const { return tensor(); }
  const Tensor* operator->() const { return &tensor(); }
  /// A result that may be a view of it.
  Reference derived(Tensor&& result) const { return wrap_derived(std::move(result), object()); }
};

/// An `ndarray` or a scalar.
struct PlainOrScalar : Plain {};

/// Either of those, a scalar of NumPy's, a Python number, a list or a tuple.
struct PlainSource {
  PyObject* object = nullptr;  ///< In the place of one of NumPy's, it is `stand_in`.
  Reference stand_in = {};
  /// Its elements, as `asarray(object, dtype)` has them.
  Tensor tensor(std::optional<DType> dtype = {}) const;
};

/// A Python number, or a scalar of the dtype that such a number has by itself.
struct PlainNumber {
  Scalar value = false;
};

// Each `read_plain` says whether it has read the value. None runs Python code.

inline bool read_plain(PyObject* object, PyObject*& any) {
  any = object;
  return true;
}
bool read_plain(PyObject* object, Plain& array);
bool read_plain(PyObject* object, PlainOrScalar& array);
bool read_plain(PyObject* object, PlainSource& source);
bool read_plain(PyObject* object, PlainNumber& number);
bool read_plain(PyObject* object, std::vector<Tensor>& arrays);
bool read_plain(PyObject* object, bool& flag);
bool read_plain(PyObject* object, std::int64_t& integer);
bool read_plain(PyObject* object, double& real);
bool read_plain(PyObject* object, DType& dtype);
/// An int, or a tuple or list of ints.
bool read_plain(PyObject* object, Shape& integers);
/// None, an int, or a tuple of ints.
bool read_plain(PyObject* object, ReducedAxes& axes);

template <class T>
bool read_plain(PyObject* object, std::optional<T>& value) {
  return object == Py_None || read_plain(object, value.emplace());
}

/// Ints as separate arguments.
bool read_each(Rest objects, Shape& integers);

/// The same, or one sequence of them: `f(2, 3)` and `f((2, 3))` mean the same.
inline bool read_unpacked(Rest objects, Shape& integers) {
  return objects.size() == 1 ? read_plain(objects[0], integers) : read_each(objects, integers);
}

/// A result that is a scalar if it has no axes.
Reference scalar_or_array(Tensor&& result);

inline Reference none() { return Reference::borrow(Py_None); }

}  // namespace stridewise::python
