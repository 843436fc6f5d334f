// A door: what it has seen of one function's work, and how it decides to open.
#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include <cstdint>

#include "doors/allocations.hpp"

namespace stridewise::python::doors {

using std::int64_t;

/// Why a door asks its Python side whether to open. `_jit/launcher/opening.py` has the same
/// numbers.
enum Cause : std::uint8_t { large_arrays, time_spent, few_turns, long_nest, no_cause };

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

extern Allocations allocations;

inline Door& as_door(PyObject* object) { return *reinterpret_cast<Door*>(object); }

/// 1 if NumPy has been imported, 0 if not, and -1 after an error.
int meet_numpy(PyObject* door);

/// A signal handler's exception may end a frame on its way to `enter`. Each frame passes a door
/// before it asks `was_left`, so that it never takes such a departure for its own.
void forget_broken_departures();

/// Counts the large arrays made since the door was last passed, and says whether to `ask`.
bool has_seen_enough_bytes(Door& door);

/// 1 if the running frame is to go on in the machine, 0 if not, and -1 after an error.
int ask(PyObject* self, int64_t site, Cause cause);

/// After `ask` gave 1 in a loop: hands over the reference to that loop's iterator.
void leave_with(PyObject* rest);

/// The base of the doors' Python class, or null after an error.
PyObject* make_door_type();

}  // namespace stridewise::python::doors
