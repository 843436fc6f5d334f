// Between Python's objects and the machine's values.
#pragma once

#include "machine/program.hpp"
#include "regions/numpy.hpp"

namespace stridewise::python::regions {

/// No array in it may be pending. An array or a tuple keeps its object, and so its identity.
Reference box(const Value& value);

/// With `copies`, arrays are copied, so that nothing the machine does reaches the object.
Value unbox(PyObject* object, bool copies = false);

/// From now on, the machine does a call of `function` as the builtin with this number.
void add_builtin(PyObject* function, int number, Family family, bool is_slow);

/// From now on, the machine asks for a substitute where it has no builtin for a large call of it.
void add_substituted(PyObject* function);

const machine::Name& to_name(PyObject* text);

inline PyObject* text_of_name(const machine::Name& name) {
  return static_cast<PyObject*>(name.text);
}
inline PyObject* object_of(const machine::Object& object) {
  return static_cast<PyObject*>(object.host.handle);
}

/// The object that a value is, if it is an `Object`; else null.
inline PyObject* object_of(const Value& value) {
  const machine::Object* object = value.get<machine::Object>();
  return object ? object_of(*object) : nullptr;
}

}  // namespace stridewise::python::regions
