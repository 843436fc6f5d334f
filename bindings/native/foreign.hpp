// Tells plain arguments from those of other libraries, which may want to take over a call.
//
// A handler is a function of the package that decides about the others. It returns a tuple that
// holds the call's result, or None if the call is ours after all.
#pragma once

#include "native/array.hpp"
#include "native/numbers.hpp"

namespace stridewise::python {

/// How much of a call is searched.
struct Search {
  int depth;        ///< The levels of lists and tuples that are opened.
  bool for_ufuncs;  ///< If so, a subclass of our array counts only if it has ufuncs of its own.
};

/// For an array of a user's subclass.
bool overrides_ufuncs(PyObject* array);

/// The part of `is_plain` that is not worth inlining.
bool is_otherwise_plain(PyObject* object, Search search);

/// Whether it is known to leave every call to us: ours, Python's own, or exactly NumPy's.
inline bool is_plain(PyObject* object, Search search) {
  return has_own_class(object) || is_plain_number(object) || is_otherwise_plain(object, search);
}

/// Calls `handler(callee, arguments, options)`. The result of the call if it is taken, else null.
Reference offer_call(PyObject* handler, PyObject* callee, PyObject* const* values, Py_ssize_t count,
                     PyObject* keywords);

/// The same, unless all arguments are plain.
inline Reference offer_if_foreign(PyObject* handler, PyObject* callee, PyObject* const* values,
                                  Py_ssize_t count, PyObject* keywords, Search search) {
  const Py_ssize_t total = count + (keywords ? PyTuple_GET_SIZE(keywords) : 0);
  for (Py_ssize_t i = 0; i < total; ++i) {
    // `out=` may be a tuple.
    if (!is_plain(values[i],
                  {search.depth + (search.for_ufuncs && i >= count), search.for_ufuncs})) {
      return offer_call(handler, callee, values, count, keywords);
    }
  }
  return {};
}

/// For a call that has just failed, perhaps only for a dtype or a keyword that the engine lacks.
/// If the callee has a `_retry(error, arguments, options)`, that answers as a handler does. Gives
/// the result, or null with an error set.
PyObject* retry_call(PyObject* callee, PyObject* const* values, Py_ssize_t count,
                     PyObject* keywords);

/// The result in a handler's answer, or null.
Reference result_in(const Reference& answer);

}  // namespace stridewise::python
