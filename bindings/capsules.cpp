// What crosses to other extension modules in capsules: DLPack tensors, and the table of PythonApi.
#include "define.hpp"
#include "io/dlpack_abi.hpp"
#include "stridewise/creation.hpp"
#include "stridewise/dlpack.hpp"
#include "stridewise/python_api.hpp"

namespace stridewise::python {
namespace {

/// A consumer renames the capsule, and from then on owns the tensor.
struct CapsuleKind {
  const char* name;
  const char* used_name;
  Storage::Release release;
};

constexpr CapsuleKind versioned{"dltensor_versioned", "used_dltensor_versioned",
                                dlpack::release<dlpack::Versioned>};
constexpr CapsuleKind legacy{"dltensor", "used_dltensor", dlpack::release<dlpack::Legacy>};

void release_if_unused(PyObject* capsule) {
  const py::error_scope keep_pending_exception;
  for (const CapsuleKind& kind : {versioned, legacy}) {
    if (PyCapsule_IsValid(capsule, kind.name)) {
      kind.release(PyCapsule_GetPointer(capsule, kind.name));
    }
  }
}

py::object to_capsule(py::handle array, bool is_versioned, bool is_copy) {
  Tensor a = tensor_of(checked_array(array));
  if (is_scalar(array.ptr())) a.set_writable(false);
  const CapsuleKind& kind = is_versioned ? versioned : legacy;
  void* managed = is_versioned ? static_cast<void*>(to_dlpack(a, is_copy)) : to_legacy_dlpack(a);
  PyObject* capsule = PyCapsule_New(managed, kind.name, release_if_unused);
  if (!capsule) kind.release(managed);
  return to_object(Reference::steal(capsule));
}

/// The tensor in an unused capsule of this kind, or null.
void* consume(PyObject* capsule, const CapsuleKind& kind) {
  if (!PyCapsule_IsValid(capsule, kind.name)) return nullptr;
  void* managed = PyCapsule_GetPointer(capsule, kind.name);
  PyCapsule_SetName(capsule, kind.used_name);
  return managed;
}

py::object from_capsule(py::handle capsule) {
  Tensor a;
  if (void* managed = consume(capsule.ptr(), versioned)) {
    a = from_dlpack(static_cast<DLManagedTensorVersioned*>(managed));
  } else if (void* old = consume(capsule.ptr(), legacy)) {
    a = from_dlpack(static_cast<DLManagedTensor*>(old));
  } else {
    fail<ValueError>({"__dlpack__ did not return an unused DLPack capsule"});
  }
  return to_object(wrap(std::move(a), nullptr, capsule.ptr()));
}

bool from_python(void* pointer, bool convert, Tensor* result) noexcept {
  const auto load = [&] {
    auto* object = static_cast<PyObject*>(pointer);
    const Reference array = to_array(convert ? object : checked_array(object));
    *result = is_scalar(array.get()) ? copy(tensor_of(array.get())) : tensor_of(array.get());
    return true;
  };
  return guarded(load, false);
}

void* to_python(const Tensor* tensor) noexcept {
  return guarded([&] { return wrap(Tensor(*tensor)).release(); });
}

}  // namespace

void bind_capsules(py::module_ module) {
  module.def("to_dlpack", to_capsule);
  module.def("from_dlpack", from_capsule);
  static constexpr PythonApi api{STRIDEWISE_VERSION, from_python, to_python, set_python_error};
  module.attr("python_api") = py::capsule(&api, PythonApi::capsule_name);
}

}  // namespace stridewise::python
