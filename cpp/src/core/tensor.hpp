// What the engine itself does with tensors, beyond the public class.
#pragma once

#include "core/lending.hpp"
#include "core/shape_rules.hpp"
#include "stridewise/tensor.hpp"

namespace stridewise {

/// The bytes that a layout touches, from the start of its storage. Empty arrays touch none.
struct Extent {
  int64_t begin;
  int64_t end;
};

template <class Dim>
void check_stride_count(const SmallVector<Dim>& shape, const SmallVector<Dim>& strides) {
  if (shape.size() != strides.size())
    fail<ValueError>({"shape ", shape, " and strides ", strides, " differ in length"});
}

/// Throws ValueError if the layout is malformed or its offsets overflow.
Extent extent_of(const Layout& layout, int itemsize);

/// A view of `a` through a layout that a view rule derived from `a`'s own.
inline Tensor with_layout(const Tensor& a, Layout layout) {
  return {Tensor::Unchecked{}, a.storage(), std::move(layout), a.dtype(), a.is_writable()};
}

/// A new array with a layout from `dense_layout`.
Tensor allocate(Layout layout, DType dtype, bool zeroed = false);

/// An array over somebody else's memory; `data` is the element with all-zero indices. `release` is
/// called once, also if this throws.
Tensor borrow(void* data, Shape shape, Strides strides, DType dtype, bool writable,
              Storage::Release release, void* context);

/// A 0-d array that holds `value` as `dtype`.
Tensor scalar_tensor(const Scalar& value, DType dtype);

/// The operand's array, or its scalar as a 0-d array of `dtype`.
inline Tensor as_tensor(const Operand& operand, DType dtype) {
  return operand.tensor() ? *operand.tensor() : scalar_tensor(operand.scalar(), dtype);
}

inline void check_writable(const Tensor& target, const char* role = "assignment destination") {
  if (!target.is_writable()) fail<ValueError>({role, " is read-only"});
  if (detail::Lending::fused_calls > 0) detail::Lending::check_unread(target.storage());
}

}  // namespace stridewise
