#include "linalg/householder.hpp"
#include "linalg/primitives.hpp"
#include "linalg/stack.hpp"

namespace stridewise::linalg {
namespace {

/// `a` ends up in its packed form.
struct Factors {
  Factors(const Tensor& matrices, const SpecsOf<Tensor, 2>& parts, bool is_complex)
      : a(matrices, is_complex),
        tau(Stack::of_vectors(diagonal_shape(matrices.shape()), is_complex)),
        q(parts[0].layout.shape, is_complex),
        r(parts[1].layout.shape, is_complex) {
    a.for_each_range([&](int64_t begin, int64_t end) {
      for (int64_t i = begin; i < end; ++i) {
        is_complex ? factor<ComplexDouble>(i) : factor<double>(i);
      }
    });
  }

  template <class T>
  void factor(int64_t index) const {
    const Block<T> packed = a.block<T>(index);
    const Reflections<T> reflections = reduce_to_triangle(packed);
    copy_block(tau.block<T>(index), reflections.tau);
    set_identity(q.block<T>(index));
    reflections.apply(q.block<T>(index));
    const Block<T> triangle = r.block<T>(index);
    for (int64_t j = 0; j < triangle.columns && triangle.rows > 0; ++j) {
      for (int64_t i = 0; i < triangle.rows; ++i) triangle(i, j) = i <= j ? packed(i, j) : T(0);
    }
  }

  Stack a;
  Stack tau;
  Stack q;
  Stack r;
};

}  // namespace

QRResult qr(const Tensor& a, Basis basis) {
  const auto parts = Qr::infer(a, basis);
  const DType dtype = parts[0].dtype;
  const Factors factors(a, parts, is_complex(dtype));
  return {factors.q.result(dtype), factors.r.result(dtype)};
}

Reflectors qr_reflectors(const Tensor& a) {
  const auto parts = Qr::infer(a, Basis::none);
  const DType dtype = parts[0].dtype;
  const Factors factors(a, parts, is_complex(dtype));
  return {factors.a.result(dtype), factors.tau.result(dtype)};
}

}  // namespace stridewise::linalg
