// Each expression is named before `get()`, which would also store every temporary that still lives.
#include "routines/fused.hpp"

#include <limits>

#include "core/float_flags.hpp"
#include "core/tensor.hpp"
#include "fuse/chain.hpp"
#include "stridewise/expression.hpp"

namespace stridewise::routines::fused {
namespace {

Expression closeness(const Tensor& given, const Tensor& expected, double rtol, double atol) {
  const Expression a(given);
  const Expression b(expected);
  return ((abs(a - b) <= atol + rtol * abs(b)) & isfinite(b)) | (a == b);
}

/// `to = (later - earlier) / distance`. An expression cannot go into a part of an array.
void divide_difference(const Tensor& to, const Tensor& later, const Tensor& earlier,
                       double distance) {
  const DType dtype = to.dtype();
  const Tensor divisor = scalar_tensor(distance, dtype);
  fuse::Chain chain;
  chain.shape = to.shape();
  const auto add_step = [&](Operation operation, int first, int second) {
    const int operands[] = {first, second};
    return chain.add_operation(
        operation, *kernels::operation_info(operation).exact[static_cast<int>(dtype)], operands);
  };
  const int first = chain.add_input(later);
  const int rise = add_step(Operation::subtract, first, chain.add_input(earlier));
  chain.outputs.push_back(
      {add_step(Operation::divide, rise, chain.add_constant(dtype, divisor.bytes())), to});
  int flags = take_float_flags();
  fuse::run(chain, all_float_flags);
  for (const fuse::Step& step : chain.steps) flags |= step.flags;
  if (flags) raise_float_flags(flags);
}

}  // namespace

Tensor are_close(const Tensor& a, const Tensor& b, double rtol, double atol) {
  const Expression result = closeness(a, b, rtol, atol);
  return result.get();
}

Tensor are_all_close(const Tensor& a, const Tensor& b, double rtol, double atol) {
  const Expression result = all(closeness(a, b, rtol, atol));
  return result.get();
}

Tensor made_finite(const Tensor& a) {
  const double limit = a.dtype() == DType::float32 ? std::numeric_limits<float>::max()
                                                   : std::numeric_limits<double>::max();
  const Expression x(a);
  const Expression result = clip(where(isnan(x), 0, x), -limit, limit);
  return result.get();
}

Tensor rounded(const Tensor& a, double scale) {
  const Expression result = rint(Expression(a) * scale) / scale;
  return result.get();
}

Tensor polynomial_at(const Tensor& coefficients, const Tensor& points) {
  const Expression x(points);
  Expression value(zeros({}, x.dtype()));
  for (int64_t i = 0; i < coefficients.size(); ++i) value = value * x + coefficients(i);
  return value.get();
}

Tensor sum_of_numbers(const Tensor& a, const ReducedAxes& axes, bool keepdims) {
  const Expression x(a);
  const Expression result = sum(where(isnan(x), 0, x), axes, {.keepdims = keepdims});
  return result.get();
}

Tensor sum_of_products(const Tensor& a, const Tensor& b, const ReducedAxes& axes, bool keepdims) {
  const Expression result = sum(Expression(a) * b, axes, {.keepdims = keepdims});
  return result.get();
}

Tensor area_under(const Tensor& a, double step, int axis) {
  const Expression later(slice_axis(a, axis, {.start = 1}));
  const Expression result = sum((later + slice_axis(a, axis, {.stop = -1})) * step / 2.0, axis);
  return result.get();
}

Tensor slopes(const Tensor& a, double step, int axis) {
  Tensor result = empty(a.shape(), a.dtype());
  const auto fill = [&](int64_t at, int64_t count, int before, int after) {
    const auto part = [&](const Tensor& of, int64_t start) {
      return slice_axis(of, axis, {start, start + count});
    };
    divide_difference(part(result, at), part(a, at + after), part(a, at - before),
                      (before + after) * step);
  };
  fill(0, 1, 0, 1);
  fill(1, a.shape(axis) - 2, 1, 1);
  fill(a.shape(axis) - 1, 1, 1, 0);
  return result;
}

}  // namespace stridewise::routines::fused
