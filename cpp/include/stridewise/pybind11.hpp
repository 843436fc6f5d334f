// Opt-in: lets a pybind11 extension take and return `Tensor` as the Python package's arrays,
// without a copy. Include it in every source file that binds a function with one.
#pragma once

#include <pybind11/pybind11.h>

#include <cstring>
#include <exception>
#include <string>
#include <utility>

#include "stridewise/python_api.hpp"

// Hidden like pybind11's own namespace, so that each extension module has its own state.
#pragma GCC visibility push(hidden)

namespace stridewise {

/// Imports the Python package, and makes this module raise the engine's exceptions as the package
/// does. Call it first in `PYBIND11_MODULE`. Raises ImportError if the package's version is not
/// that of these headers.
inline const PythonApi& import_package() {
  // The GIL guards this. A static's own lock could deadlock, since an import may release the GIL.
  static const PythonApi* api = nullptr;
  if (api) return *api;
  pybind11::module_::import("stridewise");
  const auto* found = static_cast<const PythonApi*>(PyCapsule_Import(PythonApi::capsule_name, 0));
  if (!found) throw pybind11::error_already_set();
  if (std::strcmp(found->version, STRIDEWISE_VERSION) != 0) {
    throw pybind11::import_error(
        std::string("this module was built for Stridewise " STRIDEWISE_VERSION ", not for ") +
        found->version + ": build it again");
  }
  api = found;
  pybind11::register_local_exception_translator([](std::exception_ptr error) {
    try {
      std::rethrow_exception(std::move(error));
    } catch (...) {
      if (!api->set_python_error()) throw;
    }
  });
  return *api;
}

}  // namespace stridewise

#pragma GCC visibility pop

/// Takes what `sw.asarray` does, or with `noconvert()` only Stridewise's own arrays.
template <>
struct pybind11::detail::type_caster<stridewise::Tensor> {
  PYBIND11_TYPE_CASTER(stridewise::Tensor, const_name("stridewise.ndarray"));

  bool load(handle source, bool convert) {
    if (stridewise::import_package().from_python(source.ptr(), convert, &value)) return true;
    // After a TypeError, another overload may fit. Other errors say what is wrong with the value.
    if (!PyErr_ExceptionMatches(PyExc_TypeError)) throw error_already_set();
    PyErr_Clear();
    return false;
  }

  static handle cast(const stridewise::Tensor& tensor, return_value_policy, handle) {
    void* array = stridewise::import_package().to_python(&tensor);
    if (!array) throw error_already_set();
    return static_cast<PyObject*>(array);
  }
};
