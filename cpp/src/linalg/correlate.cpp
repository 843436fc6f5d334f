#include "core/tensor.hpp"
#include "linalg/matmul.hpp"
#include "linalg/primitives.hpp"
#include "linalg/real_product.hpp"
#include "loop/parallel.hpp"
#include "stridewise/creation.hpp"
#include "stridewise/views.hpp"

namespace stridewise {
namespace {

/// What a dot product costs, however short its vectors.
constexpr int64_t call_work = 1 << 10;

Tensor segment(const Tensor& vector, int64_t first, int64_t length) {
  const int64_t step = vector.strides()[0];
  return with_layout(vector, {{length}, {step}, vector.layout().offset + first * step});
}

Tensor reversed(const Tensor& vector) {
  Layout layout = segment(vector, vector.size() - 1, vector.size()).layout();
  layout.strides[0] = -layout.strides[0];
  return with_layout(vector, std::move(layout));
}

template <class T>
void negate_imaginary_parts(const Tensor& vector) {
  T* parts = reinterpret_cast<T*>(vector.bytes());
  for (int64_t i = 0, size = vector.size(); i < size; ++i) parts[2 * i + 1] = -parts[2 * i + 1];
}

Tensor dense_conjugate(const Tensor& vector, DType dtype) {
  if (!is_complex(dtype)) return ascontiguousarray(vector, dtype);
  Tensor result = astype(vector, dtype);
  (dtype == DType::complex64 ? negate_imaginary_parts<float>
                             : negate_imaginary_parts<double>)(result);
  return result;
}

/// The `count` dot products of `shorter` with `longer`, from `lead` elements before its start.
Tensor slide(const Tensor& longer, const Tensor& shorter, int64_t lead, int64_t count) {
  const int64_t length = shorter.size();
  const int64_t inside = longer.size() - length + 1;
  const Tensor windows = with_layout(
      longer, {{inside, length}, {longer.itemsize(), longer.itemsize()}, longer.layout().offset});
  Tensor result = empty({count}, longer.dtype());
  matmul_into(segment(result, lead, inside), windows, shorter);
  // Padding with zeros would double the work for equal lengths, and turn infinities into NaNs.
  parallel_for(count - inside, length * longer.itemsize() + call_work, [&](int64_t i, int64_t end) {
    for (; i < end; ++i) {
      const int64_t position = i < lead ? i : i + inside;
      const int64_t shift = position - lead;
      const int64_t first = larger(shift, 0);
      const int64_t overlap = smaller(shift + length, longer.size()) - first;
      const int size = result.itemsize();
      if (linalg::try_short_dot(result.bytes() + position * size, longer.bytes() + first * size,
                                shorter.bytes() + (first - shift) * size, overlap, result.dtype()))
        continue;
      matmul_into(segment(result, position, 1), segment(longer, first, overlap),
                  segment(shorter, first - shift, overlap));
    }
  });
  return result;
}

}  // namespace

Tensor correlate(const Tensor& a, const Tensor& v, Overlap mode) {
  const Spec spec = Correlate::infer(a, v, mode);
  const int64_t count = spec.layout.shape[0];
  const DType dtype = spec.dtype;
  const Tensor signal = ascontiguousarray(a, product_dtype(dtype));
  const Tensor pattern = dense_conjugate(v, product_dtype(dtype));
  const int64_t length = smaller(a.size(), v.size());
  const int64_t lead = mode == Overlap::full ? length - 1 : mode == Overlap::same ? length / 2 : 0;
  if (a.size() < v.size()) return astype(reversed(slide(pattern, signal, lead, count)), dtype);
  return ascontiguousarray(slide(signal, pattern, lead, count), dtype);
}

}  // namespace stridewise
