// How the host finds the program of a callable, and gives a call's arguments to its parameters.
#include "native/convert.hpp"
#include "regions/host.hpp"

namespace stridewise::python::regions {
namespace {

/// The place of a parameter that may be given by keyword, or -1.
int place_of_keyword(PyCodeObject* code, PyObject* names, PyObject* keyword) {
  for (int i = code->co_posonlyargcount; i < code->co_argcount + code->co_kwonlyargcount; ++i) {
    if (PyUnicode_Compare(PyTuple_GET_ITEM(names, i), keyword) == 0) return i;
  }
  return -1;
}

}  // namespace

bool PythonHost::start(machine::Machine& machine, PyObject* callable, PyObject* const* arguments,
                       Py_ssize_t count, PyObject* keywords) {
  SmallVector<const machine::Name*> names;
  for (Py_ssize_t i = 0; keywords && i < PyTuple_GET_SIZE(keywords); ++i) {
    if (!PyUnicode_CheckExact(PyTuple_GET_ITEM(keywords, i)) ||
        !PyUnicode_IsIdentifier(PyTuple_GET_ITEM(keywords, i)))
      return false;
    names.push_back(&to_name(PyTuple_GET_ITEM(keywords, i)));
  }
  SmallVector<Value, 8> values;
  for (Py_ssize_t i = 0; i < count + names.size(); ++i) {
    // A trace must see every operation.
    if (has_own_class(arguments[i]) && !as_array(arguments[i])->has_data) return false;
    values.push_back(take(arguments[i]));
  }
  SmallVector<const Value*, 8> pointers;
  for (const Value& value : values) pointers.push_back(&value);
  return machine.start(*this, take(callable), {pointers.begin(), pointers.end()},
                       {names.begin(), names.end()});
}

Value PythonHost::resolve(machine::Object& callable) {
  PyObject* const object = object_of(callable);
  if (PyFunction_Check(object)) {
    callable.program = reinterpret_cast<Library*>(library())->find(object);
    callable.globals = PyFunction_GET_GLOBALS(object);
    const bool has_plain_scopes =
        PyDict_CheckExact(PyFunction_GET_GLOBALS(object)) &&
        PyDict_CheckExact(reinterpret_cast<PyFunctionObject*>(object)->func_builtins);
    return callable.program && has_plain_scopes ? machine::share(callable) : Value();
  }
  if (PyObject* wrapped = jitted_function(object)) return take(wrapped);
  if (PyCFunction_Check(object) || PyType_HasFeature(Py_TYPE(object), Py_TPFLAGS_METHOD_DESCRIPTOR))
    return {};
  static PyObject* const call_name = PyUnicode_InternFromString("__call__");
  PyObject* const method = _PyType_Lookup(Py_TYPE(object), call_name);
  if (!method || !(PyFunction_Check(method) || jitted_function(method))) return {};
  return take(Reference::steal(PyMethod_New(method, object)).get());
}

bool PythonHost::bind(const machine::Object& callable, Arguments arguments,
                      std::span<const machine::Name* const> keywords, Value* parameters) {
  PyObject* const function = object_of(callable);
  auto* const code = reinterpret_cast<PyCodeObject*>(PyFunction_GET_CODE(function));
  const Reference names =
      Reference::steal(PyObject_GetAttrString(PyFunction_GET_CODE(function), "co_varnames"));
  const int named = code->co_argcount + code->co_kwonlyargcount;
  const int positions = static_cast<int>(arguments.size() - keywords.size());
  const bool takes_more = code->co_flags & CO_VARARGS;
  if (takes_more) parameters[named] = machine::make<machine::Tuple>();
  if (positions > code->co_argcount && !takes_more) return false;
  for (int i = 0; i < positions; ++i) {
    if (i < code->co_argcount) {
      parameters[i] = *arguments[i];
    } else {
      parameters[named].as<machine::Tuple>().items.push_back(*arguments[i]);
    }
  }
  const Reference others =
      code->co_flags & CO_VARKEYWORDS ? Reference::steal(PyDict_New()) : Reference();
  if (others.get()) parameters[named + takes_more] = take(others.get());
  for (std::size_t k = 0; k < keywords.size(); ++k) {
    const Value& argument = *arguments[positions + k];
    const int place = place_of_keyword(code, names.get(), text_of_name(*keywords[k]));
    if (place >= 0 ? bool(parameters[place]) : !others.get() || machine::holds_pending(argument))
      return false;
    if (place >= 0) {
      parameters[place] = argument;
    } else if (PyDict_SetItem(others.get(), text_of_name(*keywords[k]), box(argument).get()) < 0) {
      throw ErrorAlreadySet{};
    }
  }
  PyObject* const defaults = PyFunction_GET_DEFAULTS(function);
  PyObject* const keyword_defaults = PyFunction_GET_KW_DEFAULTS(function);
  for (int i = 0; i < named; ++i) {
    if (parameters[i]) continue;
    PyObject* fallback = nullptr;
    if (i >= code->co_argcount) {
      fallback = keyword_defaults
                     ? PyDict_GetItem(keyword_defaults, PyTuple_GET_ITEM(names.get(), i))
                     : nullptr;
    } else if (const Py_ssize_t place =
                   defaults ? i - code->co_argcount + PyTuple_GET_SIZE(defaults) : -1;
               place >= 0) {
      fallback = PyTuple_GET_ITEM(defaults, place);
    }
    if (!fallback) return false;
    parameters[i] = take(fallback);
  }
  return true;
}

}  // namespace stridewise::python::regions
