// The little that the hand-written types need on top of CPython's API.
#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <utility>

#include "core/message.hpp"
#include "native/interpreter.hpp"

namespace stridewise::python {

/// Thrown when Python's error indicator is already set.
struct ErrorAlreadySet : std::exception {};

/// `Py_XDECREF` for destructors. Freeing an object may run any code, and so wait for the GIL.
inline void drop_reference(PyObject* object) noexcept {
  surviving_exit([object] {
    Py_XDECREF(object);
    return true;
  });
}

/// An owned reference.
class Reference {
 public:
  Reference() = default;
  Reference(Reference&& other) noexcept : object_(other.release()) {}
  Reference& operator=(Reference other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Reference() { drop_reference(object_); }

  /// Takes over the result of an API call; throws if that failed.
  static Reference steal(PyObject* object) {
    if (!object) throw ErrorAlreadySet{};
    return Reference(object);
  }
  static Reference borrow(PyObject* object) { return Reference(Py_NewRef(object)); }

  PyObject* get() const { return object_; }
  PyObject* release() { return std::exchange(object_, nullptr); }

 private:
  explicit Reference(PyObject* object) : object_(object) {}

  PyObject* object_ = nullptr;
};

template <class... Objects>
Reference call(PyObject* function, Objects*... arguments) {
  if (!function) fail<TypeError>({"import stridewise before using its engine"});
  PyObject* const list[] = {arguments...};
  return Reference::steal(surviving_exit(
      [&] { return PyObject_Vectorcall(function, list, sizeof...(Objects), nullptr); }));
}

/// Inside a handler: sets the Python exception for the C++ one. False if it is none of ours.
bool set_python_error() noexcept;

/// Runs the body of a slot, and turns what it throws into a Python exception and `failed`.
template <class Body, class Result = PyObject*>
Result guarded(const Body& body, Result failed = nullptr) noexcept {
  try {
    return body();
  } catch (...) {
    if (!set_python_error()) PyErr_SetString(PyExc_SystemError, "unknown C++ exception");
    return failed;
  }
}

/// What the Python package gives the extension when it is imported.
struct Registry {
  PyTypeObject* array_base;
  PyTypeObject* ndarray;
  PyTypeObject* scalar_types[dtype_count];
  PyTypeObject* numpy_scalar;  ///< `numpy.generic`, a base of those.
  PyTypeObject* numpy_ufunc;
  PyObject* ufuncs_of_numpy;  ///< A dict from NumPy's ufuncs to ours.
  PyObject* counterpart;      ///< Gives our function for one of NumPy's.
  PyTypeObject* flags;
  PyTypeObject* flatiter;
  PyObject* dtypes[dtype_count];
  PyObject* as_dtype;
  PyObject* dtype_spellings;  ///< A dict from common names and types to dtypes.
  PyObject* convert_foreign;
  PyObject* convert_operand;
  PyObject* hand_over_operator;
  PyObject* hand_over_ufunc;
  PyObject* normalize_key;
  PyObject* report_float_errors;
  PyObject* warn_of_lost_imaginary_parts;
  PyObject* axis_error;
  PyObject* linalg_error;
  PyObject* no_data_error;
  /// The primitives whose rules the array's slots and the ufuncs call.
  struct {
    PyObject* to_array;
    PyObject* get_item;
    PyObject* set_item;
    PyObject* ufunc;  ///< Their type, since all have one rule.
  } primitives;
  PyObject* lengths;  ///< The module that computes with symbolic lengths.
  PyTypeObject* symbolic_number;
};

extern Registry registry;

/// The `numpy.dtype`, borrowed. Each is fetched on first use, since bfloat16 is slow to import.
inline PyObject* dtype_object(DType dtype) {
  PyObject*& known = registry.dtypes[static_cast<int>(dtype)];
  if (known) return known;
  return known = call(registry.as_dtype, Reference::steal(PyUnicode_FromString(name(dtype))).get())
                     .release();
}

}  // namespace stridewise::python
