#include "stridewise/dlpack.hpp"

#include "core/tensor.hpp"
#include "io/dlpack_abi.hpp"

namespace stridewise {
namespace {

using dlpack::Description;
using dlpack::Device;
using dlpack::TypeCode;

TypeCode code_of(DType dtype) {
  switch (kind(dtype)) {
    case Kind::boolean: return TypeCode::boolean;
    case Kind::unsigned_integer: return TypeCode::unsigned_integer;
    case Kind::signed_integer: return TypeCode::signed_integer;
    case Kind::floating: return dtype == DType::bfloat16 ? TypeCode::bfloat : TypeCode::floating;
    default: return TypeCode::complex;
  }
}

Strides strides_in_elements(const Tensor& a) {
  // A stride that is never taken may be anything, and some consumers would trip over it.
  Strides strides = dense_layout(a.shape(), 1).strides;
  for (int axis = 0; axis < a.ndim() && a.size() > 0; ++axis) {
    if (a.shape()[axis] == 1) continue;
    if (a.strides()[axis] % a.itemsize() != 0) {
      fail<ValueError>({"DLPack cannot describe the strides ", a.strides(), " of ", a.itemsize(),
                        "-byte elements"});
    }
    strides[axis] = a.strides()[axis] / a.itemsize();
  }
  return strides;
}

/// A managed tensor together with all that it points to.
template <class Managed>
struct Export {
  explicit Export(const Tensor& a)
      : storage(a.storage()), shape(a.shape()), strides(strides_in_elements(a)) {
    const auto bits = static_cast<std::uint8_t>(8 * a.itemsize());
    managed.tensor = {a.bytes(),    Device::cpu,    0, a.ndim(), code_of(a.dtype()), bits, 1,
                      shape.data(), strides.data(), 0};
    managed.context = this;
    managed.deleter = [](Managed* self) { delete static_cast<Export*>(self->context); };
  }

  // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): it is set before use.
  Managed managed{};
  Storage storage;
  Shape shape;
  Strides strides;
};

DType dtype_in(const Description& tensor) {
  for (int i = 0; i < dtype_count && tensor.lanes == 1; ++i) {
    const auto dtype = static_cast<DType>(i);
    if (code_of(dtype) == tensor.code && 8 * itemsize(dtype) == tensor.bits) return dtype;
  }
  fail<TypeError>({"Stridewise has no dtype for DLPack's type code ", static_cast<int>(tensor.code),
                   " with ", tensor.bits, " bits and ", tensor.lanes, " lanes"});
}

void check_device(Device device) {
  if (device != Device::cpu && device != Device::cuda_host && device != Device::rocm_host &&
      device != Device::cuda_managed) {
    fail<ValueError>(
        {"the CPU cannot reach the memory of DLPack's device type ", static_cast<int>(device)});
  }
}

Layout layout_in(const Description& tensor, int itemsize) {
  check_ndim(tensor.ndim);
  if (tensor.ndim < 0 || (tensor.ndim > 0 && !tensor.shape)) {
    fail<ValueError>({"a DLPack tensor of ", tensor.ndim, " dimensions has no shape"});
  }
  Layout layout = dense_layout(Shape(tensor.shape, tensor.shape + tensor.ndim), itemsize);
  for (int axis = 0; axis < tensor.ndim && tensor.strides; ++axis) {
    if (__builtin_mul_overflow(tensor.strides[axis], itemsize, &layout.strides[axis])) {
      fail<ValueError>({"a stride of ", tensor.strides[axis], " reaches beyond any memory"});
    }
  }
  return layout;
}

/// Owns a managed tensor, so that its deleter runs whatever fails afterwards.
template <class Managed>
Storage take_over(Managed* managed) {
  if (!managed) fail<ValueError>({"the DLPack tensor is a null pointer"});
  return Storage::borrow(nullptr, 0, false, dlpack::release<Managed>, managed);
}

Tensor array_over(const Description& tensor, bool writable, Storage owner) {
  check_device(tensor.device);
  const DType dtype = dtype_in(tensor);
  Layout layout = layout_in(tensor, itemsize(dtype));
  char* data = tensor.data ? static_cast<char*>(tensor.data) + tensor.byte_offset : nullptr;
  return borrow(
      data, std::move(layout.shape), std::move(layout.strides), dtype, writable,
      [](void* held) { delete static_cast<Storage*>(held); }, new Storage(std::move(owner)));
}

}  // namespace

DLManagedTensorVersioned* to_dlpack(const Tensor& a, bool is_copy) {
  dlpack::Versioned& managed = (new Export<dlpack::Versioned>(a))->managed;
  managed.major = dlpack::major_version;
  managed.flags =
      (a.is_writable() ? 0 : dlpack::read_only_flag) | (is_copy ? dlpack::is_copied_flag : 0);
  return reinterpret_cast<DLManagedTensorVersioned*>(&managed);
}

DLManagedTensor* to_legacy_dlpack(const Tensor& a) {
  if (!a.is_writable()) fail<ValueError>({"DLPack before 1.0 cannot describe a read-only array"});
  return reinterpret_cast<DLManagedTensor*>(&(new Export<dlpack::Legacy>(a))->managed);
}

Tensor from_dlpack(DLManagedTensorVersioned* managed) {
  auto* given = reinterpret_cast<dlpack::Versioned*>(managed);
  Storage owner = take_over(given);
  if (given->major != dlpack::major_version) {
    fail<ValueError>({"DLPack ", given->major, ".", given->minor, " is not supported, only 1.x"});
  }
  return array_over(given->tensor, !(given->flags & dlpack::read_only_flag), std::move(owner));
}

Tensor from_dlpack(DLManagedTensor* managed, bool writable) {
  auto* given = reinterpret_cast<dlpack::Legacy*>(managed);
  Storage owner = take_over(given);
  return array_over(given->tensor, writable, std::move(owner));
}

}  // namespace stridewise
