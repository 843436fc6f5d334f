// Matrix products. Small ones are mostly the cost of planning, so they have loops that need none.
#include <cmath>

#include "core/tensor.hpp"
#include "kernels/functors/arithmetic.hpp"
#include "linalg/real_product.hpp"
#include "loop/other_threads.hpp"
#include "loop/parallel.hpp"
#include "machine/arrays/operations.hpp"
#include "machine/values/elements.hpp"
#include "stridewise/linalg.hpp"

namespace stridewise::machine {
namespace {

using kernels::baseline::Add;
using kernels::baseline::load;
using kernels::baseline::Multiply;

/// Up to this many terms in all, a plain loop is done before a plan would be.
constexpr int64_t max_plain_terms = 256;
/// From this length on, a dense dot product repays the call of a vector loop.
constexpr int64_t min_vector_dot = 24;
constexpr int64_t max_plain_dot = 4096;
/// From this many terms on, the BLAS of the host gains more on its own arrays than is lost while
/// its threads and the engine's take turns. It is ahead sooner for complex numbers.
constexpr int64_t min_blas_terms = 1 << 26;
constexpr int64_t min_complex_blas_terms = 1 << 14;
constexpr int64_t blas_terms_per_ns = 32;
constexpr int64_t min_blas_side = 16;
constexpr int64_t max_thin_depth = 8;

template <class T>
T plain_dot(const char* a, int64_t a_step, const char* b, int64_t b_step, int64_t length) {
  T sums[4] = {};
  const auto add = [&](T& sum) {
    sum = Add::apply(sum, Multiply::apply(load<T>(a), load<T>(b)));
    a += a_step;
    b += b_step;
  };
  for (; length >= 4; length -= 4) {
#pragma GCC unroll 4
    for (T& sum : sums) add(sum);
  }
  for (; length > 0; --length) add(sums[0]);
  return Add::apply(Add::apply(sums[0], sums[1]), Add::apply(sums[2], sums[3]));
}

/// `c = a @ b` for vectors and matrices of one inexact dtype, and a dense `c`.
void multiply_plainly(char* c, const Tensor& a, const Tensor& b) {
  const int64_t rows = a.ndim() == 2 ? a.shape()[0] : 1;
  const int64_t columns = b.ndim() == 2 ? b.shape()[1] : 1;
  visit_dtype(a.dtype(), [&]<class T>() {
    if constexpr (is_inexact(dtype_of<T>) && !is_half<T>) {
      for (int64_t i = 0; i < rows; ++i) {
        for (int64_t j = 0; j < columns; ++j, c += sizeof(T)) {
          const T sum =
              plain_dot<T>(a.bytes() + i * a.strides()[0], a.strides().back(),
                           b.bytes() + j * b.strides().back(), b.strides()[0], b.shape()[0]);
          std::memcpy(c, &sum, sizeof(T));
        }
      }
    }
  });
}

Value dot(const Tensor& a, const Tensor& b, Family family) {
  const int64_t length = a.shape()[0];
  const bool is_dense = a.strides()[0] == a.itemsize() && b.strides()[0] == a.itemsize();
  alignas(16) char element[16];
  if (!is_dense || length < min_vector_dot ||
      !linalg::try_short_dot(element, a.bytes(), b.bytes(), length, a.dtype())) {
    multiply_plainly(element, a, b);
  }
  Value result;
  load_element(result, scalar_tag(family, a.dtype()), element);
  // An overflow or an invalid term shows in the sum, and is the host's to warn of.
  const bool is_finite =
      std::isfinite(result.real) && (!is_complex(a.dtype()) || std::isfinite(result.imag));
  return is_finite ? result : Value();
}

/// A pending matrix times a vector, or the reverse, as the sums of a chain.
Value try_fused(Pending& pending, Array& a, Array& b, Family family, const char* name) {
  const bool is_left = a.tensor.ndim() == 2;
  Array& matrix = is_left ? a : b;
  Array& vector = is_left ? b : a;
  if (!matrix.group || matrix.tensor.ndim() != 2 || vector.tensor.ndim() != 1 ||
      !(matrix.group->chain.shape == matrix.tensor.shape()) || is_complex(a.tensor.dtype())) {
    return {};
  }
  const DType dtype = a.tensor.dtype();
  const Layout layout = matrix.tensor.layout();
  const fuse::Reduction sums{Operation::add, Axes{is_left ? 1 : 0}, false};
  Layout spread = pending.read(vector).layout();
  if (!is_left) spread.add_axis(1, 0);
  if (!matrix.group || !fuse::can_reduce(matrix.group->chain, matrix.step, layout, sums)) return {};
  Group& group = *matrix.group;
  group.hold(vector);
  const int factors[] = {matrix.step,
                         group.chain.add_input(with_layout(vector.tensor, std::move(spread)))};
  const kernels::Loop& loop =
      *kernels::operation_info(Operation::multiply).exact[static_cast<int>(dtype)];
  const int terms =
      pending.named(group, group.chain.add_operation(Operation::multiply, loop, factors), name);
  return make_result(pending.run_and_reduce(group, terms, layout, sums, name), family);
}

}  // namespace

Value try_short_dot(const Array& a, const Array& b) {
  const int64_t length = a.tensor.shape()[0];
  const bool is_short = length == b.tensor.shape()[0] && length <= max_plain_dot;
  return is_short ? dot(a.tensor, b.tensor, a.family) : Value();
}

Value matmul(Pending& pending, Array& a, Array& b, Family family, const char* name) {
  for (Array* each : {&a, &b}) {
    if (is_selection(*each)) pending.read(*each);
  }
  const Tensor& left = a.tensor;
  const Tensor& right = b.tensor;
  const DType dtype = left.dtype();
  const int64_t depth = left.shape().back();
  if (depth != right.shape()[larger(right.ndim() - 2, 0)] || !has_scalars(dtype) ||
      !has_scalars(right.dtype())) {
    return {};
  }
  const bool is_plain =
      dtype == right.dtype() && is_inexact(dtype) && left.ndim() <= 2 && right.ndim() <= 2;
  const int64_t columns = right.ndim() > 1 ? right.shape().back() : 1;
  if (is_plain && left.ndim() + right.ndim() == 2 && depth <= max_plain_dot) {
    return dot(pending.read(a), pending.read(b), family);
  }
  const int64_t terms = total_work(left.size(), columns);
  if (is_plain && terms > max_plain_dot) {
    if (Value result = try_fused(pending, a, b, family, name)) return result;
  }
  if (family == Family::numpy) {
    const bool is_stack = left.ndim() > 2 || right.ndim() > 2;
    if (is_stack && !(is_c_ordered(left.layout()) && is_c_ordered(right.layout()))) return {};
    const int64_t rows = left.ndim() > 1 ? left.shape()[left.ndim() - 2] : 1;
    const bool has_blas_dtype = is_inexact(dtype) && dtype == right.dtype();
    const bool is_large = smaller(rows, columns) >= min_blas_side &&
                          total_work(rows * depth, columns) >= min_blas_terms;
    if (has_blas_dtype && is_large && !pending.takes_everything) {
      pending.settle();
      return make_room_for_other_threads(terms / blas_terms_per_ns), Value();
    }
    const bool is_long_complex =
        is_complex(dtype) && !is_stack && terms >= min_complex_blas_terms && depth > max_thin_depth;
    if (is_long_complex && !pending.takes_everything) return {};
  }
  pending.read(a);
  pending.read(b);
  pending.elements += left.size() + right.size();
  return unless_flagged(pending, family, [&] {
    if (!is_plain || terms > max_plain_terms || terms == 0) return stridewise::matmul(left, right);
    Shape shape;
    if (left.ndim() == 2) shape.push_back(left.shape()[0]);
    if (right.ndim() == 2) shape.push_back(columns);
    Tensor result = allocate(dense_layout(shape, itemsize(dtype)), dtype);
    multiply_plainly(result.bytes(), left, right);
    return result;
  });
}

}  // namespace stridewise::machine
