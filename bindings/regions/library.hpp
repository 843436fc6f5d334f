// The programs of one `jit`, by the code that each was translated from.
#pragma once

#include <memory>
#include <unordered_map>

#include "regions/boxing.hpp"

namespace stridewise::python::regions {

struct Library {
  struct Entry {
    Reference code;
    Reference translation;
    std::unique_ptr<machine::Program> program;  ///< Null if the function is left to Python.
  };

  /// A Python function's program, which is made at the first call; or null.
  machine::Program* find(PyObject* function);

  PyObject ob_base;
  PyObject* translate;  ///< From a function to its translation; None, or False for "not yet".
  std::unordered_map<PyObject*, Entry> entries;
};

inline PyObject* translation_of(const machine::Program& program) {
  return static_cast<PyObject*>(program.translation);
}

extern PyTypeObject* library_type;

Reference make_library_type();

}  // namespace stridewise::python::regions
