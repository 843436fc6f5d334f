// What a program may have done with the headers of release 0.1.
#include <algorithm>
#include <functional>

#include "check.hpp"

namespace first_release {

/// Compiles only if each argument names one function, and no set of overloads.
template <class... Function>
constexpr bool are_single(Function...) {
  return true;
}

#define STRIDEWISE_OPERATION(name, ...) static_assert(are_single(&stridewise::name));
#include "stridewise/operations.def"
static_assert(are_single(&stridewise::abs, &stridewise::pow));

static_assert(are_single(&empty, &empty_like, &zeros, &ones, &full, &copy, &astype,
                         &ascontiguousarray, &assign, &array, &linspace, &eye, &full_like,
                         &zeros_like, &ones_like, &wrap_bytes));
static_assert(are_single(&itemsize, &kind, &is_integer, &is_inexact, &is_complex, &real_dtype,
                         &can_cast, &promote_types, &result_type, &apply_pair, &array_equal,
                         &allclose));
static_assert(are_single(&get_item, &set_item, &apply_at, &nonzero, &take, &put, &take_along_axis,
                         &put_along_axis, &compress, &flatnonzero, &argwhere));
static_assert(are_single(&reshape, &reshape_view, &ravel, &swapaxes, &broadcast_to,
                         &broadcast_shapes, &squeeze, &expand_dims, &diagonal, &real, &imag, &view,
                         &as_strided, &may_share_memory, &shares_memory, &concatenate, &stack,
                         &flip));
static_assert(are_single(&reduce, &accumulate, &reduceat, &sum, &prod, &min, &max, &all, &any,
                         &count_nonzero, &cumsum, &cumprod, &argmin, &argmax, &mean, &var, &stddev,
                         &var_mean));
static_assert(are_single(&sort, &argsort, &argtop_k, &partition, &argpartition, &searchsorted,
                         &interp, &bincount, &packbits, &unpackbits));
static_assert(are_single(&matmul, &correlate, &linalg::solve, &linalg::inv, &linalg::det,
                         &linalg::slogdet, &linalg::cholesky, &linalg::qr, &linalg::qr_reflectors,
                         &linalg::svd, &linalg::eigh, &linalg::eig));
static_assert(are_single(&index_select, &reflection_pad2d, &adaptive_avg_pool2d,
                         &adaptive_avg_pool3d));
static_assert(are_single(&to_dlpack, &to_legacy_dlpack, &to_string, &load, &save));
static_assert(are_single(&get_num_threads, &set_num_threads, &has_openmp, &instruction_set,
                         &cached_bytes, &set_cache_limit, &empty_cache, &take_float_flags));
static_assert(are_single(&Tensor::dtype, &Tensor::itemsize, &Tensor::ndim, &Tensor::strides,
                         &Tensor::layout, &Tensor::storage, &Tensor::size, &Tensor::bytes,
                         &Tensor::is_contiguous, &Tensor::is_aligned, &Tensor::is_writable,
                         &Tensor::set_writable, &Tensor::item<int>));
static_assert(are_single(&Operand::tensor, &Operand::scalar, &Operand::dtype, &Selection::get,
                         &ReducedAxes::listed, &Scalar::huge_integer, &Scalar::dtype,
                         &Scalar::promote_with, &Scalar::real, &Scalar::fits, &Scalar::store));
static_assert(are_single(&Storage::allocate, &Storage::borrow, &Storage::data, &Storage::size,
                         &Storage::is_writable, &Storage::is_borrowed, &Storage::use_count));
static_assert(are_single(&Shape::size, &Shape::empty, &Shape::reserve, &Shape::push_back,
                         &Shape::pop_back, &Shape::clear, &Shape::resize, &Shape::insert,
                         &Shape::erase, &Layout::ndim, &Layout::add_axis));
static_assert(are_single(&random::uniform, &random::normal, &random::exponential, &random::integers,
                         &random::integers_up_to, &random::permutation, &random::bernoulli));

}  // namespace first_release

TEST(a_function_of_the_first_release_is_a_callable) {
  std::vector<Tensor> arrays{array({9.0, 4.0})};
  std::transform(arrays.begin(), arrays.end(), arrays.begin(), stridewise::sqrt);
  CHECK_SAME(arrays[0], array({3.0, 2.0}));
  const std::function<Tensor(const Tensor&)> negate = stridewise::negative;
  CHECK_SAME(negate(arrays[0]), array({-3.0, -2.0}));
  CHECK_SAME(std::invoke(stridewise::sum, arrays[0], all_axes, ReduceOptions{}), array(5.0));
  Tensor (*const sorted)(const Tensor&, int64_t, Direction) = &stridewise::sort;
  CHECK_SAME(sorted(arrays[0], 0, Direction::ascending), array({2.0, 3.0}));
  const Shape& (Tensor::* const shape_of)() const = &Tensor::shape;
  CHECK(std::invoke(shape_of, arrays[0]) == Shape{2});
}
