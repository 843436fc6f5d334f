#include "core/tensor.hpp"

namespace stridewise {

Extent extent_of(const Layout& layout, int itemsize) {
  check_stride_count(layout.shape, layout.strides);
  check_shape(layout.shape, itemsize);
  Extent extent{layout.offset, layout.offset};
  // Views add and multiply strides, even those of empty arrays; half the range leaves them room.
  constexpr std::uint64_t max_reach = std::uint64_t{1} << 61;
  std::uint64_t total = magnitude(layout.offset);
  for (int axis = 0; axis < layout.ndim() && total <= max_reach; ++axis) {
    int64_t reach = layout.strides[axis];
    const bool fits = try_multiply(reach, larger(layout.shape[axis], 1));
    total = fits ? total + magnitude(reach) : UINT64_MAX;
    if (total > max_reach || layout.shape[axis] == 0) continue;
    (reach < 0 ? extent.begin : extent.end) += reach - layout.strides[axis];
  }
  if (total > max_reach) {
    fail<ValueError>({"shape ", layout.shape, " with strides ", layout.strides, " and offset ",
                      layout.offset, " reaches beyond any memory"});
  }
  if (element_count(layout.shape) == 0) return {layout.offset, layout.offset};
  extent.end += itemsize;
  return extent;
}

Tensor::Tensor(Storage storage, Layout layout, DType dtype)
    : storage_(std::move(storage)),
      layout_(std::move(layout)),
      dtype_(dtype),
      writable_(storage_.is_writable()) {
  const Extent extent = extent_of(layout_, itemsize());
  if (extent.begin != extent.end && (extent.begin < 0 || extent.end > storage_.size())) {
    fail<ValueError>({"shape ", shape(), " with strides ", strides(), " reaches bytes ",
                      extent.begin, " to ", extent.end, " of a buffer of ", storage_.size()});
  }
}

bool Tensor::is_contiguous(Order order) const noexcept {
  return stridewise::is_contiguous(layout_, itemsize(), order);
}

bool Tensor::is_aligned() const noexcept {
  auto bits = reinterpret_cast<std::uintptr_t>(bytes());
  for (int axis = 0; axis < ndim(); ++axis) {
    if (shape()[axis] == 0) return true;
    if (shape()[axis] > 1) bits |= static_cast<std::uintptr_t>(strides()[axis]);
  }
  return (bits & (stridewise::itemsize(real_dtype(dtype_)) - 1)) == 0;
}

int64_t Tensor::shape(int64_t axis) const { return shape()[normalize_axis(axis, ndim())]; }

void Tensor::set_writable(bool writable) {
  if (writable && !storage_.is_writable()) {
    fail<ValueError>({"cannot set WRITEABLE flag to True of this array: its memory is read-only"});
  }
  writable_ = writable;
}

Tensor allocate(Layout layout, DType dtype, bool zeroed) {
  Storage storage = Storage::allocate(element_count(layout.shape) * itemsize(dtype), zeroed);
  return {Tensor::Unchecked{}, std::move(storage), std::move(layout), dtype};
}

Tensor borrow(void* data, Shape shape, Strides strides, DType dtype, bool writable,
              Storage::Release release, void* context) {
  Layout layout{std::move(shape), std::move(strides)};
  Extent extent{};
  try {
    extent = extent_of(layout, itemsize(dtype));
    if (!data && extent.begin != extent.end) {
      fail<ValueError>({"a null pointer cannot hold an array of shape ", layout.shape});
    }
  } catch (...) {
    if (release) release(context);
    throw;
  }
  layout.offset = -extent.begin;
  Storage storage = Storage::borrow(static_cast<char*>(data) + extent.begin,
                                    extent.end - extent.begin, writable, release, context);
  return {Tensor::Unchecked{}, std::move(storage), std::move(layout), dtype, writable};
}

Tensor scalar_tensor(const Scalar& value, DType dtype) {
  Tensor result = allocate({}, dtype);
  value.store(dtype, result.bytes());
  return result;
}

}  // namespace stridewise
