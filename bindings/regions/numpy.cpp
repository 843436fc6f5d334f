#include "regions/numpy.hpp"

#include <algorithm>
#include <memory>
#include <string>

#include "core/tensor.hpp"
#include "machine/values/elements.hpp"
#include "native/numpy_api.hpp"
#include "native/numpy_operands.hpp"

namespace stridewise::python::regions {
namespace {

PyArray_Descr* descriptors[dtype_count] = {};

bool is_plain(PyArrayObject* array) {
  return PyArray_NDIM(array) > 0 && PyArray_ISALIGNED(array) &&
         !(PyArray_FLAGS(array) & ~plain_flags);
}

/// One array's allocator, as NEP 49 has them. It lets NumPy own, and resize, a block of the engine.
struct Allocator {
  explicit Allocator(Storage memory) : storage(std::move(memory)) {}

  static void* allocate(void* self, std::size_t bytes, bool zeroed) noexcept {
    try {
      Storage fresh = Storage::allocate(static_cast<std::int64_t>(bytes), zeroed);
      // What NumPy has yet to copy from must outlive this call.
      auto& own = *static_cast<Allocator*>(self);
      own.earlier = std::exchange(own.storage, std::move(fresh));
      return own.storage.data();
    } catch (const Error&) {
      return nullptr;
    }
  }

  static void* reallocate(void* self, void*, std::size_t bytes) noexcept {
    void* data = allocate(self, bytes, false);
    if (!data) return nullptr;
    const Storage old = std::move(static_cast<Allocator*>(self)->earlier);
    std::memcpy(data, old.data(), std::min<std::size_t>(bytes, old.size()));
    return data;
  }

  PyDataMem_Handler handler{
      "stridewise",
      1,
      {this, [](void* self, std::size_t bytes) { return allocate(self, bytes, false); },
       [](void* self, std::size_t count, std::size_t size) {
         return allocate(self, count * size, true);
       },
       reallocate, [](void*, void*, std::size_t) {}}};
  Storage storage;
  Storage earlier;
};

void give_memory(PyArrayObject* array, const Storage& storage) {
  auto allocator = std::make_unique<Allocator>(storage);
  PyObject* capsule = PyCapsule_New(&allocator->handler, "mem_handler", [](PyObject* self) {
    const auto* handler =
        static_cast<PyDataMem_Handler*>(PyCapsule_GetPointer(self, "mem_handler"));
    delete static_cast<Allocator*>(handler->allocator.ctx);
  });
  if (!capsule) throw ErrorAlreadySet{};
  std::ignore = allocator.release();
  reinterpret_cast<PyArrayObject_fields*>(array)->mem_handler = capsule;
  PyArray_ENABLEFLAGS(array, NPY_ARRAY_OWNDATA);
}

}  // namespace

void import_numpy() {
  if (descriptors[0]) return;
  if (PyArray_ImportNumPyAPI() < 0) throw ErrorAlreadySet{};
  for (int i = 0; i < dtype_count; ++i) {
    if (type_numbers[i] != NPY_NOTYPE) descriptors[i] = PyArray_DescrFromType(type_numbers[i]);
  }
}

std::optional<Tensor> machine_elements(PyObject* object) {
  auto* array = reinterpret_cast<PyArrayObject*>(object);
  if (!PyArray_CheckExact(object) || !is_plain(array)) return {};
  try {
    return numpy_elements(object);
  } catch (const ValueError&) {
    return {};  // Its strides reach beyond all memory.
  }
}

bool has_elements(PyObject* object, const Tensor& elements) {
  auto* array = reinterpret_cast<PyArrayObject*>(object);
  const int ndim = elements.ndim();
  return PyArray_DATA(array) == elements.bytes() && PyArray_NDIM(array) == ndim &&
         PyArray_DESCR(array) == descriptors[static_cast<int>(elements.dtype())] &&
         (PyArray_ISWRITEABLE(array) != 0) == elements.is_writable() &&
         std::equal(PyArray_DIMS(array), PyArray_DIMS(array) + ndim, elements.shape().begin()) &&
         std::equal(PyArray_STRIDES(array), PyArray_STRIDES(array) + ndim,
                    elements.strides().begin());
}

Value numpy_scalar(PyObject* object) {
  Value value;
  for (int i = dtype_count - 1; i >= 0 && !value; --i) {
    const auto dtype = static_cast<DType>(i);
    if (!machine::has_scalars(dtype) || Py_TYPE(object) != descriptors[i]->typeobj) continue;
    const char* element = reinterpret_cast<const char*>(&PyArrayScalar_VAL(object, Double));
    machine::load_element(value, machine::scalar_tag(Family::numpy, dtype), element);
  }
  return value;
}

std::optional<DType> numpy_dtype(PyObject* object) {
  if (PyArray_DescrCheck(object))
    return dtype_of_descriptor(reinterpret_cast<PyArray_Descr*>(object));
  for (const auto& [type, dtype] : {std::pair(&PyFloat_Type, DType::float64),
                                    {&PyLong_Type, DType::int64},
                                    {&PyBool_Type, DType::bool_},
                                    {&PyComplex_Type, DType::complex128}}) {
    if (object == reinterpret_cast<PyObject*>(type)) return dtype;
  }
  for (int i = 0; i < dtype_count && PyUnicode_CheckExact(object); ++i) {
    const auto dtype = static_cast<DType>(i);
    if (!descriptors[i]) continue;
    const std::string code = descriptors[i]->kind + std::to_string(itemsize(dtype));
    for (const char* spelling : {name(dtype), code.c_str()}) {
      if (PyUnicode_CompareWithASCIIString(object, spelling) == 0) return dtype;
    }
  }
  return {};
}

Reference to_numpy_dtype(DType dtype) {
  auto* const known = reinterpret_cast<PyObject*>(descriptors[static_cast<int>(dtype)]);
  return Reference::borrow(known ? known : dtype_object(dtype));
}

Reference to_numpy_array(const Tensor& tensor, PyObject* base) {
  auto* const descriptor =
      reinterpret_cast<PyArray_Descr*>(to_numpy_dtype(tensor.dtype()).release());
  const SmallVector<npy_intp> shape(tensor.shape().begin(), tensor.shape().end());
  const SmallVector<npy_intp> strides(tensor.strides().begin(), tensor.strides().end());
  if (!base && tensor.size() == 0)
    return Reference::steal(PyArray_Empty(tensor.ndim(), shape.data(), descriptor, 0));
  Reference result = Reference::steal(PyArray_NewFromDescr(
      &PyArray_Type, descriptor, tensor.ndim(), shape.data(), strides.data(), tensor.bytes(),
      tensor.is_writable() ? NPY_ARRAY_WRITEABLE : 0, nullptr));
  auto* array = reinterpret_cast<PyArrayObject*>(result.get());
  if (!base) {
    give_memory(array, tensor.storage());
  } else if (PyArray_SetBaseObject(array, Py_NewRef(base)) < 0) {
    throw ErrorAlreadySet{};
  }
  return result;
}

Reference to_numpy_scalar(const char* element, DType dtype) {
  return Reference::steal(
      PyArray_Scalar(const_cast<char*>(element), descriptors[static_cast<int>(dtype)], nullptr));
}

}  // namespace stridewise::python::regions
