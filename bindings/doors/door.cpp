#include "doors/door.hpp"

#include <frameobject.h>
#include <structmember.h>

#include <algorithm>
#include <utility>

#include "doors/watcher.hpp"

namespace stridewise::python::doors {
namespace {

/// After so many calls, a door either opens or leaves the code.
constexpr int64_t max_watched_calls = 2000;
/// After a refusal, a door waits for this many times as much evidence.
constexpr int64_t patience = 16;
/// Each open call takes a machine, and a frame more than the plain one.
constexpr int max_nested_calls = 12;

/// A frame that has left its statements, and is on its way to `enter`.
struct Departure {
  PyFrameObject* frame;
  int64_t site;
  PyObject* rest;  ///< If it was in a `for` loop, that loop's iterator.
};

PyTypeObject* array_type = nullptr;

thread_local bool sees_allocations = false;
thread_local int nested_calls = 0;
/// One for each level, since a signal handler may pass doors between the two.
thread_local Departure departures[max_nested_calls];
thread_local int departure_count = 0;

bool is_callers_frame(const PyFrameObject* wanted) {
  PyFrameObject* frame = PyEval_GetFrame();
  while (frame) {
    frame = PyFrame_GetBack(frame);
    Py_XDECREF(frame);  // It is running, and so stays.
    if (frame == wanted) return true;
  }
  return false;
}

bool can_leave() {
  return !PyThreadState_Get()->c_tracefunc && nested_calls < max_nested_calls &&
         departure_count < max_nested_calls;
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

template <class Function>
PyCFunction as_method(Function* function) {
  return reinterpret_cast<PyCFunction>(reinterpret_cast<void (*)()>(function));
}

}  // namespace

Allocations allocations;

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

void forget_broken_departures() {
  while (departure_count > 0 && !is_callers_frame(departures[departure_count - 1].frame)) {
    PyObject* const rest = departures[--departure_count].rest;
    Py_XDECREF(rest);
  }
}

bool has_seen_enough_bytes(Door& door) {
  const int64_t total = __atomic_load_n(&allocations.bytes, __ATOMIC_RELAXED);
  door.bytes += total - std::exchange(door.bytes_at_last_pass, total);
  return door.is_open || door.bytes > door.needed_bytes;
}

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

void leave_with(PyObject* rest) { departures[departure_count - 1].rest = rest; }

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

}  // namespace stridewise::python::doors
