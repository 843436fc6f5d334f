#include "regions/module.hpp"

#include <structmember.h>

#include "machine/builtins/builtin.hpp"
#include "machine/values/arithmetic.hpp"
#include "native/slots.hpp"
#include "regions/allocator.hpp"
#include "regions/frames.hpp"
#include "regions/rehearsal.hpp"
#include "regions/resuming.hpp"
#include "regions/watching.hpp"

namespace stridewise::python::regions {
namespace {

/// A function that runs on the machine. It has no Python frame, so it shows in no traceback.
struct Jitted {
  PyObject ob_base;
  vectorcallfunc entry;
  PyObject* function;
  PyObject* library;
  bool has_computed;  ///< Whether its last call did an array operation, or a long loop, in the
                      ///< engine.
};

PyTypeObject* jitted_type = nullptr;
machine::Settings settings;

/// Each stand-in takes two levels of Python's limit on recursion, so deep calls stay plain.
constexpr int max_nested_calls = 16;
thread_local int nested_calls = 0;
/// Those take room on the C stack, which a raised limit does not guard.
constexpr int max_plain_calls = 4000;
thread_local int plain_calls = 0;

Jitted& as_jitted(PyObject* object) { return *reinterpret_cast<Jitted*>(object); }

/// A debugger, or a tool that measures coverage, must see the function's own lines.
bool is_traced() { return PyThreadState_Get()->c_tracefunc != nullptr; }

PyObject* call_jitted(PyObject* self, PyObject* const* arguments, std::size_t flagged_count,
                      PyObject* keywords) {
  const Reference function = Reference::borrow(as_jitted(self).function);
  if (nested_calls < max_nested_calls && !is_traced()) {
    bool is_taken = true;
    ++nested_calls;
    PyObject* const result = guarded([&]() -> PyObject* {
      PythonHost host(as_jitted(self).library);
      const MachineLease machine;
      machine->configure(settings);
      is_taken = host.start(*machine, function.get(), arguments, PyVectorcall_NARGS(flagged_count),
                            keywords);
      if (!is_taken) return nullptr;
      Reference finished = finish_call(host, *machine);
      as_jitted(self).has_computed = machine->has_computed;
      return finished.release();
    });
    --nested_calls;
    if (is_taken) return result;
  }
  if (plain_calls == max_plain_calls) {
    return PyErr_Format(PyExc_RecursionError,
                        "more than %d calls through jit are open; put it on a function that calls "
                        "the recursive one",
                        max_plain_calls);
  }
  ++plain_calls;
  PyObject* const result = PyObject_Vectorcall(function.get(), arguments, flagged_count, keywords);
  --plain_calls;
  return result;
}

Reference make_jitted(PyTypeObject* type, PyObject* function, PyObject* library) {
  Reference self = Reference::steal(type->tp_alloc(type, 0));
  as_jitted(self.get()).entry = call_jitted;
  as_jitted(self.get()).function = Py_NewRef(function);
  as_jitted(self.get()).library = Py_NewRef(library);
  return self;
}

PyObject* new_jitted(PyTypeObject* type, PyObject* arguments, PyObject*) {
  PyObject* function = nullptr;
  PyObject* library = nullptr;
  if (!PyArg_ParseTuple(arguments, "OO!", &function, library_type, &library)) return nullptr;
  return guarded([&] { return make_jitted(type, function, library).release(); });
}

int traverse_jitted(PyObject* self, visitproc visit, void* arg) {
  Py_VISIT(Py_TYPE(self));
  Py_VISIT(as_jitted(self).function);
  Py_VISIT(as_jitted(self).library);
  return 0;
}

void delete_jitted(PyObject* self) {
  PyTypeObject* type = Py_TYPE(self);
  PyObject_GC_UnTrack(self);
  Py_XDECREF(as_jitted(self).function);
  Py_XDECREF(as_jitted(self).library);
  type->tp_free(self);
  Py_DECREF(type);
}

PyObject* bind_jitted(PyObject* self, PyObject* instance, PyObject*) {
  PyObject* function = self;
  while (PyObject* inner = jitted_function(function)) function = inner;
  return instance && instance != Py_None && PyFunction_Check(function)
             ? PyMethod_New(self, instance)
             : Py_NewRef(self);
}

PyObject* replace_library(PyObject* self, PyObject* library) {
  if (!Py_IS_TYPE(library, library_type))
    return PyErr_Format(PyExc_TypeError, "expected a library");
  Py_SETREF(as_jitted(self).library, Py_NewRef(library));
  Py_RETURN_NONE;
}

Reference make_jitted_type() {
  static PyMemberDef members[] = {
      {"_function", T_OBJECT, offsetof(Jitted, function), READONLY, nullptr},
      {"_library", T_OBJECT, offsetof(Jitted, library), READONLY, nullptr},
      {"_has_computed", T_BOOL, offsetof(Jitted, has_computed), 0, nullptr},
      {"__vectorcalloffset__", T_PYSSIZET, offsetof(Jitted, entry), READONLY, nullptr},
      {}};
  static PyMethodDef methods[] = {{"_replace_library", replace_library, METH_O, nullptr}, {}};
  PyType_Slot slots[] = {slot(Py_tp_new, new_jitted),
                         slot(Py_tp_dealloc, delete_jitted),
                         slot(Py_tp_traverse, traverse_jitted),
                         slot(Py_tp_call, PyVectorcall_Call),
                         slot(Py_tp_descr_get, bind_jitted),
                         {Py_tp_members, members},
                         {Py_tp_methods, methods},
                         {}};
  PyType_Spec spec{
      "stridewise._engine.regions.Jitted", sizeof(Jitted), 0,
      Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_GC | Py_TPFLAGS_HAVE_VECTORCALL,
      slots};
  Reference type = Reference::steal(PyType_FromSpec(&spec));
  jitted_type = reinterpret_cast<PyTypeObject*>(Py_NewRef(type.get()));
  return type;
}

PyObject* list_builtins(PyObject*, PyObject*) {
  return guarded([] {
    Reference names = Reference::steal(PyList_New(0));
    for (const machine::Builtin* builtin : machine::builtins()) {
      const Reference row = Reference::steal(
          Py_BuildValue("sii", builtin->name, builtin->kind & machine::Builtin::python,
                        builtin->kind & machine::Builtin::function));
      if (PyList_Append(names.get(), row.get()) < 0) throw ErrorAlreadySet{};
    }
    return names.release();
  });
}

PyObject* connect_builtin(PyObject*, PyObject* arguments) {
  PyObject* function = nullptr;
  int number = 0;
  int is_ours = 0;
  int is_slow = 0;
  if (!PyArg_ParseTuple(arguments, "Oipp", &function, &number, &is_ours, &is_slow)) return nullptr;
  return guarded([&] {
    return add_builtin(function, number, is_ours ? Family::stridewise : Family::numpy, is_slow),
           Py_NewRef(Py_None);
  });
}

PyObject* connect_quiet_function(PyObject*, PyObject* function) {
  return guarded([&] { return add_quiet_function(function), Py_NewRef(Py_None); });
}

PyObject* connect_float_modes(PyObject*, PyObject* arguments) {
  Callbacks given{};
  if (!PyArg_ParseTuple(arguments, "OO!O!", &given.float_modes, &PyContextVar_Type,
                        &given.error_state, &PyDict_Type, &given.warnings))
    return nullptr;
  callbacks = {callbacks.substitute, Py_NewRef(given.float_modes), Py_NewRef(given.error_state),
               Py_NewRef(given.warnings)};
  Py_RETURN_NONE;
}

PyObject* connect_substitute(PyObject*, PyObject* arguments) {
  PyObject* function = nullptr;
  PyObject* substitute = nullptr;
  if (!PyArg_ParseTuple(arguments, "OO", &function, &substitute)) return nullptr;
  Py_XSETREF(callbacks.substitute, Py_NewRef(substitute));
  return guarded([&] { return add_substituted(function), Py_NewRef(Py_None); });
}

PyObject* resume(PyObject*, PyObject* arguments) {
  PyObject* library = nullptr;
  PyObject* function = nullptr;
  int position = 0;
  PyObject* variables = nullptr;
  PyObject* cells = nullptr;
  PyObject* rest = nullptr;
  if (!PyArg_ParseTuple(arguments, "O!O!iO!O!O!", library_type, &library, &PyFunction_Type,
                        &function, &position, &PyDict_Type, &variables, &PyTuple_Type, &cells,
                        &PyList_Type, &rest)) {
    return nullptr;
  }
  return guarded([&] {
    PythonHost host(library);
    const MachineLease machine;
    machine->configure(settings);
    start_midway(host, *machine, function, position, variables, cells, rest);
    return finish_call(host, *machine, cells).release();
  });
}

PyObject* lend_to_numpy(PyObject*, PyObject* allocations) {
  return guarded([&] { return lend_allocator(allocations), Py_NewRef(Py_None); });
}

PyObject* watch(PyObject*, PyObject* arguments) {
  PyObject* reporter = nullptr;
  PyObject* checker = nullptr;
  if (!PyArg_ParseTuple(arguments, "OO", &reporter, &checker)) return nullptr;
  // Neither is ever freed: another thread may be about to call it, and instructions know it by
  // address.
  watchers.reporter = reporter == Py_None ? nullptr : Py_NewRef(reporter);
  watchers.checker = checker == Py_None ? nullptr : Py_NewRef(checker);
  settings.is_timed = watchers.reporter;
  Py_RETURN_NONE;
}

PyObject* take_times(PyObject*, PyObject*) {
  return guarded(
      [] { return Py_BuildValue("Ni", take_engine_times().release(), watchers.running_machines); });
}

PyObject* take_everything(PyObject*, PyObject* on) {
  settings.takes_everything = on == Py_True;
  settings.keeps_accounts = on != Py_True;
  Py_RETURN_NONE;
}

}  // namespace

PyObject* jitted_function(PyObject* object) {
  return Py_TYPE(object)->tp_call == PyVectorcall_Call && PyObject_TypeCheck(object, jitted_type)
             ? as_jitted(object).function
             : nullptr;
}

Reference follow(PyObject* callable, PyObject* library) {
  PyObject* const function = PyMethod_Check(callable) ? PyMethod_GET_FUNCTION(callable) : callable;
  const bool has_program =
      PyFunction_Check(function) && reinterpret_cast<Library*>(library)->find(function);
  return has_program ? make_jitted(jitted_type, callable, library) : Reference::borrow(callable);
}

void fill_module(PyObject* module) {
  machine::Held::release = [](machine::Handle object) {
    drop_when_safe(static_cast<PyObject*>(object));
  };
  machine::mixes_complex_by_parts = PY_VERSION_HEX >= 0x030E0000;
  static PyMethodDef functions[] = {
      {"list_builtins", list_builtins, METH_NOARGS, nullptr},
      {"connect_builtin", connect_builtin, METH_VARARGS, nullptr},
      {"connect_quiet_function", connect_quiet_function, METH_O, nullptr},
      {"connect_float_modes", connect_float_modes, METH_VARARGS, nullptr},
      {"connect_substitute", connect_substitute, METH_VARARGS, nullptr},
      {"resume", resume, METH_VARARGS, nullptr},
      {"lend_allocator", lend_to_numpy, METH_O, nullptr},
      {"watch", watch, METH_VARARGS, nullptr},
      {"take_times", take_times, METH_NOARGS, nullptr},
      {"take_everything", take_everything, METH_O, nullptr},
      {"rehearse", reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(rehearse)),
       METH_FASTCALL | METH_KEYWORDS, nullptr},
      {}};
  if (PyModule_AddFunctions(module, functions) < 0 ||
      PyModule_AddObjectRef(module, "Library", make_library_type().get()) < 0 ||
      PyModule_AddObjectRef(module, "Frame", make_frame_type().get()) < 0 ||
      PyModule_AddObjectRef(module, "Jitted", make_jitted_type().get()) < 0) {
    throw ErrorAlreadySet{};
  }
}

}  // namespace stridewise::python::regions
