#include "shortcuts/shortcut.hpp"

#include <structmember.h>

#include <cstddef>
#include <cstring>
#include <string_view>

#include "core/dimension.hpp"
#include "native/foreign.hpp"
#include "native/slots.hpp"
#include "stridewise/error.hpp"

namespace stridewise::python {
namespace {

constexpr int max_parameters = 12;

/// One parameter of the Python function.
struct Parameter {
  PyObject* name;
  PyObject* default_value;
  int place;  ///< Among the attempt's parameters, or -1.
};

/// It is never freed, and so needs no destructor and no garbage collection.
struct Shortcut {
  PyObject ob_base;
  vectorcallfunc vectorcall;
  const Attempt* attempt;  ///< Or null.
  PyObject* function;
  PyObject* handler;  ///< As in foreign.hpp, or null.
  int depth;          ///< To which arguments are searched for it.
  PyObject* attributes;
  PyObject* weak_references;
  int positional_only;
  int positional;
  int count;
  int named;  ///< How many of the parameters the attempt reads.
  Parameter parameters[max_parameters];
  BoundArguments defaults;
};

Shortcut& as_shortcut(PyObject* self) { return *reinterpret_cast<Shortcut*>(self); }

bool bind_argument(const Parameter& parameter, PyObject* value, BoundArguments& bound) {
  if (parameter.place < 0) return value == parameter.default_value;
  bound.named[parameter.place] = value;
  return true;
}

/// False for a call that is malformed, or that sets a parameter which the attempt does not read.
bool bind_arguments(const Shortcut& self, Rest given, PyObject* keywords, BoundArguments& bound) {
  const int positional = static_cast<int>(smaller(std::ssize(given), self.positional));
  bound.rest = given.subspan(positional);
  if (!bound.rest.empty() && !self.attempt->takes_rest) return false;
  for (int i = 0; i < positional; ++i) {
    if (!bind_argument(self.parameters[i], given[i], bound)) return false;
  }
  PyObject* const* const keyword_values = given.data() + given.size();
  for (Py_ssize_t k = 0; keywords && k < PyTuple_GET_SIZE(keywords); ++k) {
    // The names in source code are interned, so their addresses tell them apart.
    int i = positional > self.positional_only ? positional : self.positional_only;
    while (i < self.count && self.parameters[i].name != PyTuple_GET_ITEM(keywords, k)) ++i;
    if (i == self.count || !bind_argument(self.parameters[i], keyword_values[k], bound))
      return false;
  }
  for (int i = 0; i < self.named; ++i) {
    if (!bound.named[i]) return false;
  }
  return true;
}

Reference run_attempt(const Attempt& attempt, const BoundArguments& arguments) {
  try {
    return attempt.run(arguments);
  } catch (const Error&) {
    return {};
  } catch (const ErrorAlreadySet&) {
    // A list may turn out to hold something without data, or without a dtype of the engine.
    if (!PyErr_ExceptionMatches(PyExc_TypeError)) throw;
    PyErr_Clear();
    return {};
  }
}

PyObject* call_function(PyObject* object, PyObject* const* values, size_t flagged_count,
                        PyObject* keywords) {
  PyObject* const answer = guarded([&] {
    const Shortcut& self = as_shortcut(object);
    if (self.handler) {
      Reference result =
          offer_if_foreign(self.handler, object, values, PyVectorcall_NARGS(flagged_count),
                           keywords, {self.depth, false});
      if (result.get()) return result.release();
    }
    return PyObject_Vectorcall(self.function, values, flagged_count, keywords);
  });
  return answer ? answer : retry_call(object, values, PyVectorcall_NARGS(flagged_count), keywords);
}

[[gnu::noinline]] PyObject* call_shortcut(PyObject* object, PyObject* const* values,
                                          size_t flagged_count, PyObject* keywords) {
  return guarded([&] {
    const Shortcut& self = as_shortcut(object);
    BoundArguments bound = self.defaults;
    if (bind_arguments(self, Rest(values, PyVectorcall_NARGS(flagged_count)), keywords, bound)) {
      if (PyObject* result = run_attempt(*self.attempt, bound).release()) return result;
    }
    return call_function(object, values, flagged_count, keywords);
  });
}

PyObject* call_conversion(PyObject* object, PyObject* const* values, size_t flagged_count,
                          PyObject* keywords) {
  if (PyVectorcall_NARGS(flagged_count) == 1 && !keywords && is_exact_array(values[0]) &&
      as_shortcut(object).attempt->keeps(tensor_of(values[0]))) {
    return Py_NewRef(values[0]);
  }
  return call_shortcut(object, values, flagged_count, keywords);
}

const Attempt& find_attempt(const char* function) {
  for (const auto attempts :
       {creation_attempts(), element_attempts(), view_attempts(), computing_attempts(),
        fused_attempts(), product_attempts(), protocol_attempts(), random_attempts()}) {
    for (const Attempt& attempt : attempts) {
      if (std::strcmp(attempt.function, function) == 0) return attempt;
    }
  }
  fail<ValueError>({"there is no shortcut for ", function});
}

void place_parameters(Shortcut& self) {
  for (std::string_view names = self.attempt->parameters; !names.empty(); ++self.named) {
    const std::string_view name = names.substr(0, names.find(' '));
    names.remove_prefix(name.size() + (name.size() < names.size()));
    Parameter* parameter = self.parameters;
    const Parameter* const end = self.parameters + self.count;
    while (parameter != end && name != PyUnicode_AsUTF8(parameter->name)) ++parameter;
    if (parameter == end || self.named == BoundArguments::capacity) {
      fail<ValueError>({self.attempt->function, " lacks one of: ", self.attempt->parameters});
    }
    parameter->place = self.named;
    self.defaults.named[self.named] = parameter->default_value;
  }
}

PyObject* create_shortcut(PyTypeObject* type, PyObject* arguments, PyObject*) {
  return guarded([&] {
    PyObject *function = nullptr, *names = nullptr, *defaults = nullptr;
    const char* qualified_name = nullptr;
    int positional_only = 0, positional = 0;
    if (!PyArg_ParseTuple(arguments, "OsO!O!ii", &function, &qualified_name, &PyTuple_Type, &names,
                          &PyDict_Type, &defaults, &positional_only, &positional)) {
      throw ErrorAlreadySet{};
    }
    const Py_ssize_t count = PyTuple_GET_SIZE(names);
    if (positional_only < 0 || positional < positional_only || count < positional ||
        count > max_parameters) {
      fail<ValueError>({"a shortcut takes at most ", max_parameters, " parameters, in order"});
    }
    Reference object = Reference::steal(type->tp_alloc(type, 0));
    Shortcut& self = as_shortcut(object.get());
    self.attempt = &find_attempt(qualified_name);
    self.vectorcall = self.attempt->keeps ? call_conversion : call_shortcut;
    self.function = Py_NewRef(function);
    self.positional_only = positional_only;
    self.positional = positional;
    for (; self.count < count; ++self.count) {
      PyObject* const name = PyTuple_GET_ITEM(names, self.count);
      if (!PyUnicode_AsUTF8(name)) throw ErrorAlreadySet{};
      self.parameters[self.count] = {Py_NewRef(name), Py_XNewRef(PyDict_GetItem(defaults, name)),
                                     -1};
    }
    place_parameters(self);
    return Py_NewRef(object.release());  // One reference is never given back.
  });
}

/// Around a function, or in the place of a shortcut, whose attempt then still comes first.
PyObject* create_wrapper(PyTypeObject* type, PyObject* arguments, PyObject*) {
  PyObject *function = nullptr, *handler = nullptr;
  int depth = 0;
  if (!PyArg_ParseTuple(arguments, "OOi", &function, &handler, &depth)) return nullptr;
  PyObject* const object = type->tp_alloc(type, 0);
  if (!object) return nullptr;
  Shortcut& self = as_shortcut(object);
  if (Py_TYPE(function)->tp_new == create_shortcut) {
    const PyObject header = self.ob_base;
    self = as_shortcut(function);
    self.ob_base = header;
    self.attributes = self.weak_references = nullptr;
  } else {
    self.vectorcall = call_function;
    self.function = Py_NewRef(function);
  }
  self.handler = handler == Py_None ? nullptr : Py_NewRef(handler);
  self.depth = depth;
  return Py_NewRef(object);
}

PyObject* bind_to_instance(PyObject* self, PyObject* instance, PyObject*) {
  const bool binds = instance && PyType_HasFeature(Py_TYPE(self), Py_TPFLAGS_METHOD_DESCRIPTOR);
  return binds ? PyMethod_New(self, instance) : Py_NewRef(self);
}

PyObject* represent_shortcut(PyObject* self) { return PyObject_Repr(as_shortcut(self).function); }

/// A name tells `pickle` and `copy` to treat it as they treat a function.
PyObject* reduce_to_name(PyObject* self, PyObject*) {
  return PyObject_GetAttrString(self, "__qualname__");
}

PyMethodDef shortcut_methods[] = {{"__reduce__", reduce_to_name, METH_NOARGS, nullptr}, {}};

PyGetSetDef shortcut_properties[] = {
    {"__dict__", PyObject_GenericGetDict, nullptr, nullptr, nullptr}, {}};

PyMemberDef shortcut_members[] = {
    {"__vectorcalloffset__", T_PYSSIZET, offsetof(Shortcut, vectorcall), READONLY, nullptr},
    {"__dictoffset__", T_PYSSIZET, offsetof(Shortcut, attributes), READONLY, nullptr},
    {"__weaklistoffset__", T_PYSSIZET, offsetof(Shortcut, weak_references), READONLY, nullptr},
    {}};

Reference make_callable_type(const char* name, newfunc create, bool binds) {
  PyType_Slot slots[] = {slot(Py_tp_new, create),
                         slot(Py_tp_call, PyVectorcall_Call),
                         slot(Py_tp_descr_get, bind_to_instance),
                         slot(Py_tp_repr, represent_shortcut),
                         slot(Py_tp_methods, shortcut_methods),
                         slot(Py_tp_getset, shortcut_properties),
                         slot(Py_tp_members, shortcut_members),
                         {}};
  // The interpreter specializes a method call only if the method's type cannot change.
  unsigned flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_VECTORCALL | Py_TPFLAGS_IMMUTABLETYPE;
  if (binds) flags |= Py_TPFLAGS_METHOD_DESCRIPTOR;
  PyType_Spec spec{name, sizeof(Shortcut), 0, flags, slots};
  return Reference::steal(PyType_FromSpec(&spec));
}

}  // namespace

Reference try_shortcut(PyObject* function, Rest given, PyObject* keywords) {
  if (Py_TYPE(function)->tp_new != create_shortcut) return {};
  const Shortcut& self = as_shortcut(function);
  BoundArguments bound = self.defaults;
  return bind_arguments(self, given, keywords, bound) ? run_attempt(*self.attempt, bound)
                                                      : Reference();
}

void add_shortcut_types(PyObject* module) {
  for (const Reference& type :
       {make_callable_type("stridewise._engine.Shortcut", create_shortcut, true),
        make_callable_type("stridewise._engine.Function", create_wrapper, true),
        make_callable_type("stridewise._engine.StaticFunction", create_wrapper, false)}) {
    if (PyModule_AddType(module, reinterpret_cast<PyTypeObject*>(type.get())) < 0) {
      throw ErrorAlreadySet{};
    }
  }
}

}  // namespace stridewise::python
