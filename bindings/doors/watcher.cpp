#include "doors/watcher.hpp"

#include <utility>

#include "core/clock.hpp"

namespace stridewise::python::doors {
namespace {

/// Inner loops are not watched, so a nest with few outer turns is judged before it starts.
constexpr int64_t max_few_turns = 16;
constexpr int64_t min_long_nest_lines = 20;
/// The clock is read about this often, however short a loop's turns are.
constexpr int64_t clock_interval_ns = 50'000;

PyTypeObject* watcher_type = nullptr;
PyObject* endless_turns = nullptr;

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
    if (opens > 0) leave_with(std::exchange(watcher.items, nullptr));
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

PyObject* make_watcher_type() {
  PyType_Slot slots[] = {{Py_tp_iter, reinterpret_cast<void*>(PyObject_SelfIter)},
                         {Py_tp_iternext, reinterpret_cast<void*>(next_item)},
                         {Py_tp_dealloc, reinterpret_cast<void*>(delete_watcher)},
                         {}};
  PyType_Spec spec{"stridewise._doors.Watcher", sizeof(Watcher), 0,
                   Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
  return PyType_FromSpec(&spec);
}

}  // namespace

bool prepare_watchers() {
  PyObject* const itertools = PyImport_ImportModule("itertools");
  endless_turns = itertools ? PyObject_CallMethod(itertools, "repeat", "(())") : nullptr;
  Py_XDECREF(itertools);
  watcher_type = endless_turns ? reinterpret_cast<PyTypeObject*>(make_watcher_type()) : nullptr;
  return watcher_type != nullptr;
}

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

}  // namespace stridewise::python::doors
