#include "native/interpreter.hpp"

#include <atomic>
#include <chrono>
#include <optional>
#include <thread>

#include "loop/parallel.hpp"
#include "loop/paused_workers.hpp"
#include "native/python.hpp"
#include "system/process.hpp"

namespace stridewise::python {
namespace {

/// `PyGILState_Check` will not do: once there has been a subinterpreter, it always says yes.
bool holds_gil() {
#if PY_VERSION_HEX >= 0x030D0000
  const PyThreadState* running = PyThreadState_GetUnchecked();
#else
  const PyThreadState* running = _PyThreadState_UncheckedGet();
#endif
  // Before 3.12, it is the state of whichever thread has the GIL.
  return running && running == PyGILState_GetThisThreadState();
}

thread_local Supervisor* supervisor = nullptr;

// A C++ caller in the same process may come with or without the GIL.
void* release_gil() {
  if (!Py_IsInitialized() || !holds_gil()) return nullptr;
  if (supervisor) supervisor->before_release();
  return PyEval_SaveThread();
}

void reacquire_gil(void* state) {
  surviving_exit([state] {
    PyEval_RestoreThread(static_cast<PyThreadState*>(state));
    return true;
  });
}

/// The one thread that runs signal handlers, or 0 while it is unknown.
std::atomic<unsigned long> signal_thread = 0;

void note_signal_thread() { signal_thread = PyThread_get_thread_ident(); }

void check_signals(void* state) {
  if (supervisor && supervisor->holds_signals()) return;
  // The other threads need not queue for the GIL.
  const unsigned long thread = signal_thread;
  if (thread != 0 && thread != PyThread_get_thread_ident()) return;
  reacquire_gil(state);
  // Under gevent, a handler that sleeps or writes to a socket lends our stack to another greenlet.
  std::optional<PausedWorkers> paused;
  if (PyDict_GetItemString(PyImport_GetModuleDict(), "greenlet")) paused.emplace();
  const int failed = surviving_exit(PyErr_CheckSignals);
  PyEval_SaveThread();
  if (failed) throw ErrorAlreadySet{};
}

}  // namespace

void install_host_hooks() {
  // Pending calls run where handlers do. `threading` does not know that thread once gevent has
  // patched it, and in a forked child it is the one that forked.
  const auto on_signal_thread = [](void*) {
    note_signal_thread();
    return 0;
  };
  Py_AddPendingCall(on_signal_thread, nullptr);
  system::call_around_forks(nullptr, nullptr, note_signal_thread);
  static constexpr HostHooks hooks{release_gil, reacquire_gil, check_signals};
  set_host_hooks(&hooks);
}

Supervisor::Supervisor() noexcept : outer_(std::exchange(supervisor, this)) {}

Supervisor::~Supervisor() { supervisor = outer_; }

void sleep_until_exit() noexcept {
  for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
}

}  // namespace stridewise::python
