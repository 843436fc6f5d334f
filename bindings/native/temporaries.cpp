// A reference count of 1 alone proves nothing: the owner may be an object array, a tuple behind
// `*args` or another extension, which will use the array again. So the native calls between the
// interpreter's loop and the slot must be exactly those that plain `a + b` or `f(a)` makes. They
// differ between builds of Python, and are learned by running such statements on a probe.
#include "native/temporaries.hpp"

#include <structmember.h>
#include <unwind.h>

#include <cstddef>

#include "native/slots.hpp"

namespace stridewise::python {
namespace {

/// The return addresses from a slot's own to the one in the interpreter's loop.
struct CallPath {
  static constexpr int max_length = 4;
  bool operator==(const CallPath&) const = default;

  std::uintptr_t addresses[max_length];
  int length;
  bool is_complete;
};

CallPath find_call_path(const void* return_address) {
  const _Unwind_Trace_Fn add_frame = [](_Unwind_Context* frame, void* state) {
    CallPath& path = *static_cast<CallPath*>(state);
    const std::uintptr_t address = _Unwind_GetIP(frame);
    if (path.length == 0 && address != path.addresses[0]) return _URC_NO_REASON;
    path.addresses[path.length++] = address;
    path.is_complete =
        _Unwind_GetRegionStart(frame) == reinterpret_cast<std::uintptr_t>(_PyEval_EvalFrameDefault);
    const bool is_last = path.is_complete || path.length == CallPath::max_length;
    return is_last ? _URC_END_OF_STACK : _URC_NO_REASON;
  };
  CallPath path{{reinterpret_cast<std::uintptr_t>(return_address)}, 0, false};
  _Unwind_Backtrace(add_frame, &path);
  return path;
}

SmallVector<CallPath, 32> interpreter_paths;

bool is_interpreter_path(const CallPath& path) {
  for (const CallPath& known : interpreter_paths) {
    if (known == path) return true;
  }
  return false;
}

template <class... Arguments>
PyObject* probe_slot(Arguments...) {
  return guarded([path = find_call_path(__builtin_return_address(0))] {
    if (path.is_complete && !is_interpreter_path(path)) interpreter_paths.push_back(path);
    return Py_NewRef(Py_None);
  });
}

struct Probe {
  PyObject ob_base;
  vectorcallfunc vectorcall;
};

Reference make_probe() {
  static PyMemberDef probe_members[] = {
      {"__vectorcalloffset__", T_PYSSIZET, offsetof(Probe, vectorcall), READONLY, nullptr}, {}};
  Slots slots{slot(Py_tp_members, probe_members), slot(Py_tp_call, PyVectorcall_Call),
              slot(Py_nb_power, probe_slot<PyObject*, PyObject*, PyObject*>)};
  for (const int id :
       {Py_nb_add, Py_nb_subtract, Py_nb_multiply, Py_nb_true_divide, Py_nb_floor_divide,
        Py_nb_remainder, Py_nb_lshift, Py_nb_rshift, Py_nb_and, Py_nb_or, Py_nb_xor}) {
    slots.push_back(slot(id, probe_slot<PyObject*, PyObject*>));
  }
  slots.push_back({});
  PyType_Spec spec{"stridewise._engine.Probe", sizeof(Probe), 0,
                   Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_VECTORCALL, slots.data()};
  const Reference type = Reference::steal(PyType_FromSpec(&spec));
  Reference probe =
      Reference::steal(PyType_GenericAlloc(reinterpret_cast<PyTypeObject*>(type.get()), 0));
  reinterpret_cast<Probe*>(probe.get())->vectorcall = probe_slot;
  return probe;
}

/// The loop lets the interpreter specialize its calls. Unary operators are left out: a proxy can
/// forward one by a jump, which leaves no trace on the stack.
constexpr const char* probe_statements = R"(
for a, b in (probe, probe), (probe, 1), (1, probe):
    a + b, a - b, a * b, a / b, a // b, a % b, a ** b, a << b, a >> b, a & b, a | b, a ^ b
for _ in range(4):
    probe(1), module.probe(1)
)";

void learn_interpreter_paths() {
  try {
    const Reference module = Reference::steal(PyModule_New("probing"));
    if (PyModule_AddObjectRef(module.get(), "probe", make_probe().get()) < 0) {
      throw ErrorAlreadySet{};
    }
    const Reference scope = Reference::steal(PyDict_Copy(PyModule_GetDict(module.get())));
    if (PyDict_SetItemString(scope.get(), "module", module.get()) < 0) throw ErrorAlreadySet{};
    Reference::steal(PyRun_String(probe_statements, Py_file_input, scope.get(), scope.get()));
  } catch (const ErrorAlreadySet&) {
    // An audit hook may forbid running code. Ctrl-C, though, must reach the user.
    if (!PyErr_ExceptionMatches(PyExc_Exception)) throw;
    PyErr_Clear();
  }
}

}  // namespace

bool is_called_by_interpreter(const void* return_address) {
  // Learned on first use, to keep the import quick.
  static bool has_learned = false;
  if (!std::exchange(has_learned, true)) learn_interpreter_paths();
  return is_interpreter_path(find_call_path(return_address));
}

}  // namespace stridewise::python
