#include "native/buffer.hpp"

#include <memory>

#include "core/tensor.hpp"
#include "native/array.hpp"
#include "native/slots.hpp"

namespace stridewise::python {
namespace {

static_assert(sizeof(Py_ssize_t) == sizeof(std::int64_t), "Stridewise needs a 64-bit platform");

/// Where `long` has 64 bits, NumPy takes "q" for `longlong`, which is another class than `int64`.
constexpr const char* int64_format = sizeof(long) == 8 ? "l" : "q";
constexpr const char* uint64_format = sizeof(long) == 8 ? "L" : "Q";

/// In the order of DType. bfloat16 has no code.
constexpr const char* formats[dtype_count] = {"?",     "b", "B",          "h",           "H",
                                              "i",     "I", int64_format, uint64_format, "e",
                                              nullptr, "f", "d",          "Zf",          "Zd"};

const char* why_not_exportable(const Tensor& a, bool is_writable, int flags) {
  const auto asks = [flags](int request) { return (flags & request) == request; };
  const bool is_c = a.is_contiguous();
  const bool is_fortran = a.is_contiguous(Order::fortran);
  if (asks(PyBUF_FORMAT) && a.dtype() == DType::bfloat16) return "bfloat16 has no buffer format";
  if (asks(PyBUF_WRITABLE) && !is_writable) return "the array is read-only";
  if ((!asks(PyBUF_STRIDES) || asks(PyBUF_C_CONTIGUOUS)) && !is_c) {
    return "the array is not C-contiguous";
  }
  if (asks(PyBUF_F_CONTIGUOUS) && !is_fortran) return "the array is not Fortran contiguous";
  if (asks(PyBUF_ANY_CONTIGUOUS) && !is_c && !is_fortran) return "the array is not contiguous";
  return nullptr;
}

int export_buffer(PyObject* self, Py_buffer* view, int flags) {
  view->obj = nullptr;
  if (!as_array(self)->has_data) return guarded([]() -> int { fail_without_data(); }, -1);
  const bool is_writable = tensor_of(self).is_writable() && !is_scalar(self);
  if (const char* reason = why_not_exportable(tensor_of(self), is_writable, flags)) {
    PyErr_SetString(PyExc_BufferError, reason);
    return -1;
  }
  return guarded(
      [&] {
        // A handle of its own keeps memory and shape valid, even if the array is resized.
        const auto* a = new Tensor(tensor_of(self));
        const auto numbers = [&](const Shape& list, int request) {
          const bool is_given = (flags & request) == request && a->ndim() > 0;
          return is_given ? reinterpret_cast<Py_ssize_t*>(const_cast<int64_t*>(list.data()))
                          : nullptr;
        };
        const char* format = flags & PyBUF_FORMAT ? formats[static_cast<int>(a->dtype())] : nullptr;
        *view = {.buf = a->bytes(),
                 .obj = Py_NewRef(self),
                 .len = a->size() * a->itemsize(),
                 .itemsize = a->itemsize(),
                 .readonly = !is_writable,
                 .ndim = flags & PyBUF_ND ? a->ndim() : 1,
                 .format = const_cast<char*>(format),
                 .shape = numbers(a->shape(), PyBUF_ND),
                 .strides = numbers(a->strides(), PyBUF_STRIDES),
                 .suboffsets = nullptr,
                 .internal = const_cast<Tensor*>(a)};
        return 0;
      },
      -1);
}

void end_export(PyObject*, Py_buffer* view) { delete static_cast<Tensor*>(view->internal); }

/// The last handle may go on any thread, or after the interpreter.
template <class Release>
void release_with_gil(const Release& release) {
  if (!Py_IsInitialized()) return;
  PyGILState_Release(surviving_exit([&] {
    const PyGILState_STATE state = PyGILState_Ensure();
    release();
    return state;
  }));
}

void release_buffer(void* context) {
  const std::unique_ptr<Py_buffer> view(static_cast<Py_buffer*>(context));
  release_with_gil([&] { PyBuffer_Release(view.get()); });
}

}  // namespace

void release_object(void* object) {
  release_with_gil([=] { Py_DECREF(static_cast<PyObject*>(object)); });
}

Tensor borrow_buffer(PyObject* exporter, DType dtype) {
  auto view = std::make_unique<Py_buffer>();
  if (PyObject_GetBuffer(exporter, view.get(), PyBUF_STRIDES) != 0) throw ErrorAlreadySet{};
  if (const Py_ssize_t size = view->itemsize; size != itemsize(dtype)) {
    PyBuffer_Release(view.get());
    fail<ValueError>({"a buffer of ", size, "-byte items cannot hold ", dtype});
  }
  Shape shape(view->shape, view->shape + view->ndim);
  Strides strides = view->strides ? Strides(view->strides, view->strides + view->ndim)
                                  : dense_layout(shape, itemsize(dtype)).strides;
  Py_buffer* held = view.release();
  return borrow(held->buf, std::move(shape), std::move(strides), dtype, !held->readonly,
                release_buffer, held);
}

void add_buffer_slots(Slots& slots) {
  slots.push_back(slot(Py_bf_getbuffer, export_buffer));
  slots.push_back(slot(Py_bf_releasebuffer, end_export));
}

}  // namespace stridewise::python
