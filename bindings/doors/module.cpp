// Doors: the cheap tests that stand in a program's own code, and say when the rest of a call should
// move to the machine. This is a module of its own, since a program that never imports NumPy must
// not wait for the engine. It has no Python frames, so a debugger steps over it.
#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <frameobject.h>
#include <structmember.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <utility>

#include "core/clock.hpp"
#include "doors/allocations.hpp"
#include "supported_interpreter.hpp"

namespace stridewise::python::doors {
namespace {

using std::int64_t;

/// Why a door asks its Python side whether to open. `_jit/launcher/opening.py` has the same
/// numbers.
enum Cause : std::uint8_t { large_arrays, time_spent, few_turns, long_nest, no_cause };

/// After so many calls, a door either opens or leaves the code.
constexpr int64_t max_watched_calls = 2000;
/// Inner loops are not watched, so a nest with few outer turns is judged before it starts.
constexpr int64_t max_few_turns = 16;
constexpr int64_t min_long_nest_lines = 20;
/// The clock is read about this often, however short a loop's turns are.
constexpr int64_t clock_interval_ns = 50'000;
/// After a refusal, a door waits for this many times as much evidence.
constexpr int64_t patience = 16;
/// Each open call takes a machine, and a frame more than the plain one.
constexpr int max_nested_calls = 12;

struct Door {
  PyObject ob_base;
  bool is_closed;
  bool is_open;
  int64_t calls;
  int64_t bytes;  ///< Of the large arrays that it was given, or that were made meanwhile.
  int64_t bytes_at_last_pass;
  int64_t needed_bytes;
  int64_t spent_ns;  ///< In its loops.
  int64_t needed_ns;
};

/// A frame that has left its statements, and is on its way to `enter`.
struct Departure {
  PyFrameObject* frame;
  int64_t site;
  PyObject* rest;  ///< If it was in a `for` loop, that loop's iterator.
};

Allocations allocations;
PyTypeObject* array_type = nullptr;
PyTypeObject* watcher_type = nullptr;
PyObject* endless_turns = nullptr;

thread_local bool sees_allocations = false;
thread_local int nested_calls = 0;
/// One for each level, since a signal handler may pass doors between the two.
thread_local Departure departures[max_nested_calls];
thread_local int departure_count = 0;

Door& as_door(PyObject* object) { return *reinterpret_cast<Door*>(object); }

/// 1 if NumPy has been imported, 0 if not, and -1 after an error.
int meet_numpy(PyObject* door) {
  if (sees_allocations) return 1;
  static PyObject* const name = PyUnicode_InternFromString("numpy");
  if (!PyDict_GetItem(PyImport_GetModuleDict(), name) || PyThreadState_Get()->c_tracefunc) return 0;
  PyObject* const type = PyObject_CallMethod(door, "meet_numpy", nullptr);
  if (!type) return -1;
  if (!PyType_Check(type)) {
    Py_DECREF(type);
    return 0;
  }
  Py_XSETREF(array_type, reinterpret_cast<PyTypeObject*>(type));
  return sees_allocations = true;
}

bool is_callers_frame(const PyFrameObject* wanted) {
  PyFrameObject* frame = PyEval_GetFrame();
  while (frame) {
    frame = PyFrame_GetBack(frame);
    Py_XDECREF(frame);  // It is running, and so stays.
    if (frame == wanted) return true;
  }
  return false;
}

/// A signal handler's exception may end a frame on its way to `enter`. Each frame passes a door
/// before it asks `was_left`, so that it never takes such a departure for its own.
void forget_broken_departures() {
  while (departure_count > 0 && !is_callers_frame(departures[departure_count - 1].frame)) {
    PyObject* const rest = departures[--departure_count].rest;
    Py_XDECREF(rest);
  }
}

bool can_leave() {
  return !PyThreadState_Get()->c_tracefunc && nested_calls < max_nested_calls &&
         departure_count < max_nested_calls;
}

/// 1 if the running frame is to go on in the machine, 0 if not, and -1 after an error.
int ask(PyObject* self, int64_t site, Cause cause) {
  Door& door = as_door(self);
  if (!can_leave()) return 0;
  PyObject* const answer =
      PyObject_CallMethod(self, "decide", "Li", static_cast<long long>(site), int{cause});
  if (!answer) return -1;
  const bool opens = answer == Py_True;
  Py_DECREF(answer);
  if (opens) departures[departure_count++] = {PyEval_GetFrame(), site, nullptr};
  if (!opens && cause == large_arrays) door.needed_bytes = patience * door.bytes;
  if (!opens && cause == time_spent) door.needed_ns = patience * door.spent_ns;
  return opens;
}

bool has_seen_enough_bytes(Door& door) {
  const int64_t total = __atomic_load_n(&allocations.bytes, __ATOMIC_RELAXED);
  door.bytes += total - std::exchange(door.bytes_at_last_pass, total);
  return door.is_open || door.bytes > door.needed_bytes;
}

PyObject* truth(int answer) { return answer < 0 ? nullptr : PyBool_FromLong(answer); }

/// `opens(site)`, before a statement.
PyObject* opens(PyObject* self, PyObject* site) {
  forget_broken_departures();
  Door& door = as_door(self);
  const int has_numpy = door.is_closed ? 0 : meet_numpy(self);
  if (has_numpy <= 0 || !has_seen_enough_bytes(door)) return truth(std::min(has_numpy, 0));
  return truth(ask(self, PyLong_AsLongLong(site), large_arrays));
}

/// `opens_for_loops(site)`, before a statement whose loops cannot be watched.
PyObject* opens_for_loops(PyObject* self, PyObject* site) {
  forget_broken_departures();
  const int has_numpy = as_door(self).is_closed ? 0 : meet_numpy(self);
  return truth(has_numpy <= 0 ? has_numpy : ask(self, PyLong_AsLongLong(site), time_spent));
}

/// `begins(site, *arguments)`, before the first statement.
PyObject* begins(PyObject* self, PyObject* const* arguments, Py_ssize_t count) {
  forget_broken_departures();
  Door& door = as_door(self);
  if (door.is_closed || count == 0) Py_RETURN_FALSE;
  if (meet_numpy(self) < 0) return nullptr;
  if (++door.calls >= max_watched_calls && !door.is_open)
    return truth(ask(self, PyLong_AsLongLong(arguments[0]), time_spent));
  for (Py_ssize_t i = 1; i < count && !door.is_open; ++i) {
    if (Py_TYPE(arguments[i]) == array_type) door.bytes += allocations.large_bytes_of(arguments[i]);
  }
  // What others have made since its last call is none of its business.
  if (count > 1) door.bytes_at_last_pass = allocations.bytes;
  return opens(self, arguments[0]);
}

/// Gives a loop its items, and ends it early when the door opens.
struct Watcher {
  PyObject ob_base;
  PyObject* door;  ///< Null once it has stopped watching.
  PyObject* items;
  int64_t site;
  int64_t stride;  ///< The turns between two looks at the clock.
  int64_t turns_left;
  int64_t last_ns;
  Cause first_cause;  ///< To ask with before the first turn.
};

int look(Watcher& watcher) {
  Door& door = as_door(watcher.door);
  const int64_t now = now_ns();
  const int64_t passed = now - std::exchange(watcher.last_ns, now);
  if (passed < clock_interval_ns && watcher.turns_left == 0) watcher.stride *= 2;
  watcher.turns_left = watcher.stride;
  door.spent_ns += passed;
  if (door.is_closed) {
    Py_CLEAR(watcher.door);
    return 0;
  }
  if (const int has_numpy = meet_numpy(watcher.door); has_numpy <= 0) return has_numpy;
  if (has_seen_enough_bytes(door)) return ask(watcher.door, watcher.site, large_arrays);
  if (door.spent_ns > door.needed_ns) return ask(watcher.door, watcher.site, time_spent);
  const Cause cause = std::exchange(watcher.first_cause, no_cause);
  return cause == no_cause ? 0 : ask(watcher.door, watcher.site, cause);
}

PyObject* next_item(PyObject* self) {
  auto& watcher = *reinterpret_cast<Watcher*>(self);
  if (--watcher.turns_left <= 0 && watcher.door) [[unlikely]] {
    const int opens = look(watcher);
    if (opens > 0) departures[departure_count - 1].rest = std::exchange(watcher.items, nullptr);
    if (opens != 0) return nullptr;
  }
  return watcher.items ? Py_TYPE(watcher.items)->tp_iternext(watcher.items) : nullptr;
}

void delete_watcher(PyObject* self) {
  PyTypeObject* type = Py_TYPE(self);
  Py_XDECREF(reinterpret_cast<Watcher*>(self)->door);
  Py_XDECREF(reinterpret_cast<Watcher*>(self)->items);
  type->tp_free(self);
  Py_DECREF(type);
}

/// `watch(site, nest_lines, iterable)`, or without the last for a `while` loop. The lines are
/// those of a loop that has inner ones, and else 0.
PyObject* watch(PyObject* self, PyObject* const* arguments, Py_ssize_t count) {
  if (count < 2) return PyErr_Format(PyExc_TypeError, "expected a site and a number");
  forget_broken_departures();
  PyObject* const iterable = count > 2 ? arguments[2] : endless_turns;
  const int has_numpy = as_door(self).is_closed ? 0 : meet_numpy(self);
  if (has_numpy <= 0) return has_numpy < 0 ? nullptr : Py_NewRef(iterable);
  const bool has_length =
      PyRange_Check(iterable) || PyList_CheckExact(iterable) || PyTuple_CheckExact(iterable);
  const int64_t nest_lines = PyLong_AsLongLong(arguments[1]);
  const Py_ssize_t length = has_length && nest_lines > 0 ? PyObject_Size(iterable) : -1;
  PyErr_Clear();  // A range may be too long to have a length.
  PyObject* const items = PyObject_GetIter(iterable);
  auto* const watcher = items ? PyObject_New(Watcher, watcher_type) : nullptr;
  if (!watcher) {
    Py_XDECREF(items);
    return nullptr;
  }
  *watcher = {watcher->ob_base,
              Py_NewRef(self),
              items,
              PyLong_AsLongLong(arguments[0]),
              1,
              0,
              now_ns(),
              length <= 0 || length > max_few_turns ? no_cause
              : nest_lines < min_long_nest_lines    ? few_turns
                                                    : long_nest};
  return &watcher->ob_base;
}

PyObject* was_left(PyObject*, PyObject*) {
  return truth(departure_count > 0 && departures[departure_count - 1].frame == PyEval_GetFrame());
}

/// `enter(reader)`: the result of the rest of the call. `reader` is a closure over its cells.
PyObject* enter(PyObject* self, PyObject* reader) {
  if (departure_count == 0) return PyErr_Format(PyExc_RuntimeError, "no door has opened");
  const Departure departure = departures[--departure_count];
  PyObject* const rest = PyList_New(0);
  const bool is_listed = rest && (!departure.rest || PyList_Append(rest, departure.rest) == 0);
  Py_XDECREF(departure.rest);
  if (!is_listed) {
    Py_XDECREF(rest);
    return nullptr;
  }
  PyObject* const call = PyObject_CallMethod(self, "prepare", "LON",
                                             static_cast<long long>(departure.site), reader, rest);
  if (!call) return nullptr;
  ++nested_calls;
  PyObject* const result = PyObject_CallNoArgs(call);
  --nested_calls;
  Py_DECREF(call);
  return result;
}

/// Takes the running frame out of the handled exception's traceback. Its stand-in comes next there.
PyObject* hide_frame(PyObject*, PyObject*) {
  PyObject* type = nullptr;
  PyObject* error = nullptr;
  PyObject* entry = nullptr;
  PyErr_GetExcInfo(&type, &error, &entry);
  if (entry && PyTraceBack_Check(entry) && reinterpret_cast<PyTracebackObject*>(entry)->tb_next) {
    Py_SETREF(entry, Py_NewRef(reinterpret_cast<PyTracebackObject*>(entry)->tb_next));
    PyException_SetTraceback(error, entry);
  }
  PyErr_SetExcInfo(type, error, entry);
  Py_RETURN_NONE;
}

/// The innermost decorator of a function with this door.
PyObject* adopt(PyObject* self, PyObject* function) {
  PyObject* const functions = PyObject_GetAttrString(self, "functions");
  PyObject* const original = functions ? PyObject_GetAttrString(self, "code") : nullptr;
  PyObject* const weak = original ? PyWeakref_NewRef(function, nullptr) : nullptr;
  Door& door = as_door(self);
  if (door.calls == 0) door.bytes_at_last_pass = allocations.bytes;
  const bool has_failed = !weak || (door.is_closed || PyList_Size(functions) >= max_watched_calls
                                        ? PyObject_SetAttrString(function, "__code__", original)
                                        : PyList_Append(functions, weak)) < 0;
  for (PyObject* each : {functions, original, weak}) Py_XDECREF(each);
  return has_failed ? nullptr : Py_NewRef(function);
}

int initialize(PyObject* self, PyObject*, PyObject*) {
  as_door(self).bytes_at_last_pass = allocations.bytes;
  return 0;
}

/// The door of the code that a function has now, or None. No audit hook is told.
PyObject* door_of(PyObject* module, PyObject* function) {
  if (!PyFunction_Check(function)) Py_RETURN_NONE;
  PyObject* const type = PyDict_GetItemString(PyModule_GetDict(module), "Door");
  PyObject* const constants =
      reinterpret_cast<PyCodeObject*>(PyFunction_GET_CODE(function))->co_consts;
  // The doors of inner functions come later.
  for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(constants); ++i) {
    PyObject* const constant = PyTuple_GET_ITEM(constants, i);
    if (PyObject_TypeCheck(constant, reinterpret_cast<PyTypeObject*>(type)))
      return Py_NewRef(constant);
  }
  Py_RETURN_NONE;
}

/// Calls `report(function)` whenever a function's `__code__` is about to be read.
PyObject* watch_readers(PyObject*, PyObject* report) {
  const Py_AuditHookFunction hook = [](const char* event, PyObject* arguments, void* callback) {
    if (std::strcmp(event, "object.__getattr__") != 0 || PyTuple_GET_SIZE(arguments) != 2 ||
        !PyFunction_Check(PyTuple_GET_ITEM(arguments, 0))) {
      return 0;
    }
    PyObject* const result =
        PyObject_CallOneArg(static_cast<PyObject*>(callback), PyTuple_GET_ITEM(arguments, 0));
    Py_XDECREF(result);
    return result ? 0 : -1;
  };
  if (PySys_AddAuditHook(hook, Py_NewRef(report)) < 0) return nullptr;
  Py_RETURN_NONE;
}

/// Before Python 3.13, `f_locals` is a copy, which this writes back.
PyObject* write_locals(PyObject*, PyObject* frame) {
  if (!PyFrame_Check(frame)) return PyErr_Format(PyExc_TypeError, "expected a frame");
  PyFrame_LocalsToFast(reinterpret_cast<PyFrameObject*>(frame), 0);
  Py_RETURN_NONE;
}

template <class Function>
PyCFunction as_method(Function* function) {
  return reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(function));
}

PyObject* make_door_type() {
  static PyMethodDef methods[] = {{"begins", as_method(begins), METH_FASTCALL, nullptr},
                                  {"opens", opens, METH_O, nullptr},
                                  {"opens_for_loops", opens_for_loops, METH_O, nullptr},
                                  {"watch", as_method(watch), METH_FASTCALL, nullptr},
                                  {"was_left", was_left, METH_NOARGS, nullptr},
                                  {"enter", enter, METH_O, nullptr},
                                  {"hide_frame", hide_frame, METH_NOARGS, nullptr},
                                  {"adopt", adopt, METH_O, nullptr},
                                  {}};
  static PyMemberDef members[] = {
      {"is_closed", T_BOOL, offsetof(Door, is_closed), 0, nullptr},
      {"is_open", T_BOOL, offsetof(Door, is_open), 0, nullptr},
      {"calls", T_LONGLONG, offsetof(Door, calls), READONLY, nullptr},
      {"needed_bytes", T_LONGLONG, offsetof(Door, needed_bytes), 0, nullptr},
      {"needed_ns", T_LONGLONG, offsetof(Door, needed_ns), 0, nullptr},
      {}};
  PyType_Slot slots[] = {{Py_tp_methods, methods},
                         {Py_tp_members, members},
                         {Py_tp_init, reinterpret_cast<void*>(initialize)},
                         {}};
  PyType_Spec spec{"stridewise._doors.Door", sizeof(Door), 0,
                   Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE, slots};
  return PyType_FromSpec(&spec);
}

PyObject* make_watcher_type() {
  PyType_Slot slots[] = {{Py_tp_iter, reinterpret_cast<void*>(PyObject_SelfIter)},
                         {Py_tp_iternext, reinterpret_cast<void*>(next_item)},
                         {Py_tp_dealloc, reinterpret_cast<void*>(delete_watcher)},
                         {}};
  PyType_Spec spec{"stridewise._doors.Watcher", sizeof(Watcher), 0,
                   Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
  return PyType_FromSpec(&spec);
}

bool add(PyObject* module, const char* name, PyObject* value) {
  const bool is_added = PyModule_AddObjectRef(module, name, value) == 0;
  Py_XDECREF(value);
  return is_added;
}

PyObject* make_module() {
  if (!check_interpreter()) return nullptr;
  static PyMethodDef functions[] = {{"door_of", door_of, METH_O, nullptr},
                                    {"watch_readers", watch_readers, METH_O, nullptr},
                                    {"write_locals", write_locals, METH_O, nullptr},
                                    {}};
  static PyModuleDef definition{PyModuleDef_HEAD_INIT,
                                "stridewise._doors",
                                nullptr,
                                -1,
                                functions,
                                nullptr,
                                nullptr,
                                nullptr,
                                nullptr};
  PyObject* const itertools = PyImport_ImportModule("itertools");
  endless_turns = itertools ? PyObject_CallMethod(itertools, "repeat", "(())") : nullptr;
  Py_XDECREF(itertools);
  watcher_type = endless_turns ? reinterpret_cast<PyTypeObject*>(make_watcher_type()) : nullptr;
  PyObject* const module = watcher_type ? PyModule_Create(&definition) : nullptr;
  if (module && add(module, "Door", make_door_type()) &&
      add(module, "allocations", PyCapsule_New(&allocations, Allocations::name, nullptr))) {
    return module;
  }
  Py_XDECREF(module);
  return nullptr;
}

}  // namespace
}  // namespace stridewise::python::doors

// NOLINTNEXTLINE(bugprone-reserved-identifier): Python gives it its name
PyMODINIT_FUNC PyInit__doors() { return stridewise::python::doors::make_module(); }
