// `reduce`, `accumulate` and `reduceat`, and the functions that are one of them with a name.
#include "core/float_flags.hpp"
#include "core/tensor.hpp"
#include "loop/copy.hpp"
#include "loop/parallel.hpp"
#include "ops/elementwise.hpp"
#include "ops/reduce/ordered.hpp"
#include "ops/reduce/primitives.hpp"
#include "ops/reduce/tree.hpp"
#include "stridewise/creation.hpp"
#include "stridewise/elementwise.hpp"
#include "stridewise/reductions.hpp"
#include "stridewise/views.hpp"

namespace stridewise {
namespace {

namespace traits = kernels::traits;

/// One call's operation and loop. While it lives, flags that mean nothing for it are dropped.
class Combination {
 public:
  Combination(Operation operation, const kernels::Loop& loop)
      : operation(operation),
        loop(loop),
        info(kernels::operation_info(operation)),
        dtype(loop.dtypes[0]) {
    if (info.has(traits::quiet)) quiet_.emplace();
  }

  /// Regrouping a product of floats could overflow, or make NaN of a zero. A running common
  /// divisor is soon small, while one of two elements takes many steps.
  bool may_regroup() const {
    return info.has(traits::reorderable) && operation != Operation::gcd &&
           !(operation == Operation::multiply && is_inexact(dtype));
  }

  /// Throws if the operation has no result for an element after the first of a slice.
  void check_after_first(const Tensor& a, int axis, int64_t start, int64_t length) const {
    if (info.has(traits::refuses_negative_exponent) && length > 1) {
      check_second_input(info, loop, slice_of(a, axis, start + 1, length - 1));
    }
  }

  const Operation operation;
  const kernels::Loop& loop;
  const kernels::OperationInfo& info;
  const DType dtype;

 private:
  std::optional<QuietFloatFlags> quiet_;
};

Tensor filled(const ReductionShape<int64_t>& shape, const Scalar& value, DType dtype) {
  Tensor result = allocate(shape.layout(dtype), dtype);
  copy_elements(result, scalar_tensor(value, dtype));
  return result;
}

/// `a` with a value that changes no result wherever `mask` is false: the identity, or for an
/// extreme the initial value once more.
Tensor neutralize(const Combination& how, const Tensor& a, const Tensor& mask,
                  const std::optional<Scalar>& initial) {
  std::optional<Scalar> identity = identity_of(how.operation, how.dtype);
  if (initial && how.operation == Operation::add && is_inexact(how.dtype)) {
    identity = is_complex(how.dtype) ? Scalar(-0.0, -0.0) : -0.0;  // 0.0 would change a -0.0.
  }
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): `Reduce::infer` demands one of the two.
  const Scalar neutral = identity ? *identity : *initial;
  const DType dtype = identity && identity->dtype() == DType::bool_ ? a.dtype() : how.dtype;
  return apply(Operation::where, {mask, a, scalar_tensor(neutral, dtype)},
               {.dtype = dtype, .casting = Casting::unsafe});
}

Tensor reduce_regrouped(const Combination& how, const Tensor& a,
                        const ReductionShape<int64_t>& shape, std::optional<Scalar> initial) {
  Tensor result = allocate(shape.layout(how.dtype), how.dtype);
  const Tensor* const operands[] = {&a, &result};
  const auto reducer = initial ? bare_reducer : operation_reducer;
  reduce_in_tree(reducer(how.operation, a.dtype(), how.dtype), operands, shape.axes);
  // A lone element has not yet been through the operation, and gcd(0, -3) is 3.
  if (!initial && shape.count == 1 && how.operation != Operation::add) {
    initial = identity_of(how.operation, how.dtype);
  }
  if (initial) apply(how.operation, {scalar_tensor(*initial, how.dtype), result}, {.out = &result});
  return result;
}

Tensor reduce_in_order(const Combination& how, const Tensor& a,
                       const ReductionShape<int64_t>& shape, const std::optional<Scalar>& start,
                       const Tensor* mask) {
  if (start) {
    // A product of 16-bit floats is rounded once, at the end.
    const bool widens = how.operation == Operation::multiply && a.dtype() == how.dtype;
    const DType dtype = widens ? computing_dtype(how.dtype) : how.dtype;
    const kernels::Loop& loop = widens ? *how.info.exact[static_cast<int>(dtype)] : how.loop;
    check_second_input(how.info, loop, a, mask);
    const Tensor result = filled(shape, *start, dtype);
    const Tensor whole_mask = mask ? broadcast_to(*mask, a.shape()) : Tensor();
    combine_into({how.operation, loop}, a, shape.axes, result, mask ? &whole_mask : nullptr);
    return dtype == how.dtype ? result : astype(result, how.dtype);
  }
  Tensor result = allocate(shape.layout(how.dtype), how.dtype);
  if (shape.axes == 0 || a.ndim() == 0) {
    copy_elements(result, a);
    return result;
  }
  const int axis = __builtin_ctzll(shape.axes);
  how.check_after_first(a, axis, 0, shape.count);
  combine_from_first({how.operation, how.loop}, a, axis, result);
  return result;
}

Tensor reduce_elements(const Combination& how, const Tensor& a,
                       const ReductionShape<int64_t>& shape, const std::optional<Scalar>& initial,
                       const Tensor* mask) {
  if (mask && how.info.has(traits::reorderable)) {
    return reduce_elements(how, neutralize(how, a, *mask, initial), shape, initial, nullptr);
  }
  const bool is_empty = a.size() == 0;
  if (how.may_regroup() && !is_empty) return reduce_regrouped(how, a, shape, initial);
  const std::optional<Scalar> start = initial ? initial : identity_of(how.operation, how.dtype);
  if (is_empty) return filled(shape, start.value_or(false), how.dtype);
  return reduce_in_order(how, a, shape, start, mask);
}

/// Checks a private copy of the indices, and measures the segments.
Segments find_segments(Operation operation, const Tensor& starts, int axis, int64_t axis_length) {
  Segments segments{axis, reinterpret_cast<const int64_t*>(starts.bytes()), starts.size(),
                    axis_length};
  const auto check = [&](int64_t start) {
    if (start < 0 || start >= axis_length) {
      fail<IndexError>({"index ", start, " out-of-bounds in ", name(operation), ".reduceat [0, ",
                        axis_length, ")"});
    }
  };
  if (segments.count > 0) check(segments.starts[0]);
  serial_for(segments.count, 64, [&](int64_t begin, int64_t end) {
    Segments own = segments;  // Its sums can stay in registers.
    for (int64_t i = begin; i < end; ++i) {
      if (i + 1 < own.count) check(own.starts[i + 1]);
      own.longest = larger(own.longest, own.length(i));
      own.total += smaller(own.length(i), INT64_MAX - own.total);
    }
    segments = own;
  });
  return segments;
}

Tensor accumulate_flat_or_along(Operation operation, const Tensor& a, std::optional<int64_t> axis,
                                std::optional<DType> dtype) {
  if (a.ndim() == 1 || (axis && a.ndim() > 0)) {
    return accumulate(operation, a, axis.value_or(0), dtype);
  }
  return accumulate(operation, reshape(a, {a.size()}), axis.value_or(0), dtype);
}

}  // namespace

Tensor reduce(Operation operation, const Tensor& a, const ReducedAxes& axes,
              const ReduceOptions& options) {
  std::optional<Tensor> where;
  if (options.where) where = *options.where;
  const Reduced reduced = Reduce::infer(operation, a, axes.listed(), options.dtype,
                                        options.keepdims, options.initial, where);
  return reduce_elements({operation, *reduced.loop}, a, reduced.shape, options.initial,
                         options.where);
}

Tensor accumulate(Operation operation, const Tensor& a, int64_t axis, std::optional<DType> dtype) {
  const Scanned scanned = Accumulate::infer(operation, a, axis, dtype);
  const int along = scanned.axis;
  const Combination how(operation, scanned.loop);
  Tensor result = allocate(scanned.spec());
  if (a.size() == 0) return result;
  how.check_after_first(a, along, 0, a.shape()[along]);
  combine_from_first({operation, how.loop}, a, along, result);
  return result;
}

Tensor reduceat(Operation operation, const Tensor& a, const Tensor& indices, int64_t axis,
                std::optional<DType> dtype) {
  const int along = ReduceAt::checked_axis(a, indices, axis);
  const Tensor starts = astype(indices, DType::int64, Order::c);
  const Segments segments = find_segments(operation, starts, along, a.shape()[along]);
  const Scanned scanned = ReduceAt::infer(operation, a, indices, axis, dtype);
  const Combination how(operation, scanned.loop);
  Tensor result = allocate(scanned.spec());
  if (result.size() == 0) return result;
  if (how.may_regroup()) {
    reduce_segments_in_tree(bare_reducer(operation, a.dtype(), how.dtype), a, segments, result);
    return result;
  }
  for (int64_t i = 0; i < segments.count; ++i) {
    how.check_after_first(a, along, segments.starts[i], segments.length(i));
  }
  combine_segments({operation, how.loop}, a, segments, result);
  return result;
}

Tensor sum(const Tensor& a, const ReducedAxes& axes, const ReduceOptions& options) {
  return reduce(Operation::add, a, axes, options);
}

Tensor prod(const Tensor& a, const ReducedAxes& axes, const ReduceOptions& options) {
  return reduce(Operation::multiply, a, axes, options);
}

Tensor min(const Tensor& a, const ReducedAxes& axes, const ReduceOptions& options) {
  return reduce(Operation::minimum, a, axes, options);
}

Tensor max(const Tensor& a, const ReducedAxes& axes, const ReduceOptions& options) {
  return reduce(Operation::maximum, a, axes, options);
}

Tensor all(const Tensor& a, const ReducedAxes& axes, const ReduceOptions& options) {
  return reduce(Operation::logical_and, a, axes, options);
}

Tensor any(const Tensor& a, const ReducedAxes& axes, const ReduceOptions& options) {
  return reduce(Operation::logical_or, a, axes, options);
}

Tensor cumsum(const Tensor& a, std::optional<int64_t> axis, std::optional<DType> dtype) {
  return accumulate_flat_or_along(Operation::add, a, axis, dtype);
}

Tensor cumprod(const Tensor& a, std::optional<int64_t> axis, std::optional<DType> dtype) {
  return accumulate_flat_or_along(Operation::multiply, a, axis, dtype);
}

}  // namespace stridewise
