#include "native/errors.hpp"

#include <cerrno>
#include <new>

#include "loop/parallel.hpp"
#include "stridewise/npy.hpp"

namespace stridewise::python {
namespace {

void set_axis_error(const AxisError& error) {
  PyObject* instance = PyObject_CallFunction(registry.axis_error, "Li", error.axis(), error.ndim());
  if (instance) PyErr_SetObject(registry.axis_error, instance);
  Py_XDECREF(instance);
}

// A C++ caller in the same process may come with or without the GIL.
void* release_gil() {
  return Py_IsInitialized() && PyGILState_Check() ? PyEval_SaveThread() : nullptr;
}

void reacquire_gil(void* state) {
  if (state) PyEval_RestoreThread(static_cast<PyThreadState*>(state));
}

unsigned long main_thread_id = 0;

void check_signals(void* state) {
  // Only the main thread handles signals; the others need not queue for the GIL.
  if (PyThread_get_thread_ident() != main_thread_id) return;
  reacquire_gil(state);
  const int failed = PyErr_CheckSignals();
  PyEval_SaveThread();
  if (failed) throw ErrorAlreadySet{};
}

}  // namespace

Registry registry{};

bool set_python_error() noexcept {
  try {
    throw;
  } catch (const ErrorAlreadySet&) {  // NOLINT(bugprone-empty-catch)
  } catch (const IndexError& error) {
    PyErr_SetString(PyExc_IndexError, error.what());
  } catch (const AxisError& error) {
    set_axis_error(error);
  } catch (const LinAlgError& error) {
    PyErr_SetString(registry.linalg_error, error.what());
  } catch (const ValueError& error) {
    PyErr_SetString(PyExc_ValueError, error.what());
  } catch (const TypeError& error) {
    PyErr_SetString(PyExc_TypeError, error.what());
  } catch (const OverflowError& error) {
    PyErr_SetString(PyExc_OverflowError, error.what());
  } catch (const MemoryError& error) {
    PyErr_SetString(PyExc_MemoryError, error.what());
  } catch (const OSError& error) {
    errno = error.code();
    PyErr_SetFromErrnoWithFilename(PyExc_OSError, error.path());
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
  } catch (const std::length_error&) {
    PyErr_NoMemory();
  } catch (...) {
    return false;
  }
  return true;
}

void report_float_errors(int flags, const char* operation) {
  call(registry.report_float_errors, Reference::steal(PyLong_FromLong(flags)).get(),
       Reference::steal(PyUnicode_FromString(operation)).get());
}

void warn_of_cast(DType from, DType to) {
  if (is_complex(from) && !is_complex(to) && to != DType::bool_) {
    Reference::steal(PyObject_CallNoArgs(registry.warn_of_lost_imaginary_parts));
  }
}

void install_host_hooks() {
  const Reference threading = Reference::steal(PyImport_ImportModule("threading"));
  const Reference main =
      Reference::steal(PyObject_CallMethod(threading.get(), "main_thread", nullptr));
  main_thread_id =
      PyLong_AsUnsignedLong(Reference::steal(PyObject_GetAttrString(main.get(), "ident")).get());
  static constexpr HostHooks hooks{release_gil, reacquire_gil, check_signals};
  set_host_hooks(&hooks);
}

}  // namespace stridewise::python
