#include "native/errors.hpp"

#include <cerrno>
#include <exception>
#include <new>

#include "stridewise/npy.hpp"

namespace stridewise::python {
namespace {

void set_axis_error(const AxisError& error) {
  PyObject* instance = surviving_exit(
      [&] { return PyObject_CallFunction(registry.axis_error, "Li", error.axis(), error.ndim()); });
  if (instance) PyErr_SetObject(registry.axis_error, instance);
  Py_XDECREF(instance);
}

}  // namespace

Registry registry{};

bool set_python_error() noexcept {
  // What is no C++ exception is the interpreter ending this thread.
  if (!std::current_exception()) sleep_until_exit();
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

}  // namespace stridewise::python
