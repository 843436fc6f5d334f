// Exchanges arrays with other libraries through DLPack 1.x, without a copy.
#pragma once

#include "stridewise/tensor.hpp"

// Declared only, so that a host may include its own dlpack.h before or after this header, or none.
struct DLManagedTensor;
struct DLManagedTensorVersioned;

namespace stridewise {

/// A DLPack tensor that keeps the elements of `a` alive until its consumer calls its deleter.
/// `is_copy` tells the consumer that nobody else has them. Throws ValueError if a stride is no
/// multiple of the item size. Negative strides stay negative, which PyTorch cannot take.
DLManagedTensorVersioned* to_dlpack(const Tensor& a, bool is_copy = false);

/// The same in the form before DLPack 1.0. Throws ValueError also for a read-only array.
DLManagedTensor* to_legacy_dlpack(const Tensor& a);

/// An array over the elements of a DLPack tensor, which it takes over: the deleter is called once,
/// also if this throws. Throws TypeError for an element type without a dtype, and ValueError for
/// another major version, memory that the CPU cannot reach, or a malformed shape.
Tensor from_dlpack(DLManagedTensorVersioned* managed);

/// The same for the form before DLPack 1.0, which does not say whether it may be written.
Tensor from_dlpack(DLManagedTensor* managed, bool writable = false);

}  // namespace stridewise
