#include "stridewise/wrap.hpp"

#include "core/tensor.hpp"

namespace stridewise {

Tensor wrap_bytes(void* data, DType dtype, const Shape& shape,
                  const std::optional<Strides>& strides, bool writable, Storage::Release release,
                  void* context) {
  Layout layout;
  try {
    layout = strides ? Layout{shape, *strides} : dense_layout(shape, itemsize(dtype));
  } catch (...) {
    if (release) release(context);
    throw;
  }
  return borrow(data, std::move(layout.shape), std::move(layout.strides), dtype, writable, release,
                context);
}

}  // namespace stridewise
