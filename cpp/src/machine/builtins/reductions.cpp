// Reductions, scans and products.
#include "stridewise/reductions.hpp"

#include <bit>

#include "core/shape_rules.hpp"
#include "kernels/elementwise/cast.hpp"
#include "machine/builtins/builtin.hpp"
#include "machine/values/arithmetic.hpp"
#include "ops/reduce/reducer.hpp"
#include "stridewise/creation.hpp"
#include "stridewise/elementwise.hpp"
#include "stridewise/views.hpp"

namespace stridewise::machine {
namespace {

using enum Operation;

/// A smaller array stays in a cache, and is reduced sooner than a tree is planned for it.
constexpr int64_t min_unstored_bytes = 64 << 10;

/// The array to reduce. The host words what has no elements, and rounds 16-bit floats its own way.
Array& reduced_array(Call& call) {
  Array& array = call.array(0);
  call.require(array.tensor.size() > 0 &&
               (has_scalars(array.tensor.dtype()) || call.family == Family::stridewise));
  call.pending.elements += array.tensor.size();
  return array;
}

ReducedAxes as_reduced(const std::optional<Axes>& axes) {
  return axes ? ReducedAxes(*axes) : all_axes;
}

/// The group in which a reduction along rows, whose axis stays, can be one more step; or null.
Group* group_for_rows(Pending& pending, Array& array, const std::optional<Axes>& axes,
                      bool keepdims) {
  const Tensor& a = array.tensor;
  const int last = a.ndim() - 1;
  if (!keepdims || last == 0 || !axes || axes->size() != 1 ||
      ((*axes)[0] != last && (*axes)[0] != -1) || !fuse::can_reduce_rows(a.shape(), a.dtype()) ||
      !is_c_ordered(a.layout()) || a.strides()[last] != a.itemsize() ||
      (a.size() <= max_direct_elements && !pending.takes_everything)) {
    return nullptr;
  }
  pending.prepare_to_read(array, a.shape());
  Group* group = &pending.group_for(a.shape());
  if (!group->chain.has_rolls) return group;
  pending.run(*group);
  return &pending.group_for(a.shape());
}

Value rows_result(Call& call, Group& group, int step) {
  Shape shape = group.chain.shape;
  shape.back() = 1;
  const int size = itemsize(group.chain.steps[step].dtype);
  return call.pending.add_result(group, step, dense_layout(shape, size), call.family);
}

/// A small array's reduction over neighbouring axes that have others inside them, without a plan.
std::optional<Tensor> try_reduce_down(const Tensor& given, Operation operation,
                                      const std::optional<Axes>& axes, bool keepdims) {
  const DType dtype = given.dtype();
  if (!axes || (dtype != DType::float32 && dtype != DType::float64) ||
      !is_c_ordered(given.layout()) || given.size() * given.itemsize() > min_unstored_bytes) {
    return {};
  }
  const AxisMask chosen = normalize_axes(axes, given.ndim());
  if (chosen == 0 || !std::has_single_bit((chosen >> std::countr_zero(chosen)) + 1)) return {};
  int64_t counts[] = {1, 1, 1};  // Outside the reduced axes, along them, and inside them.
  Shape shape;
  for (int axis = 0; axis < given.ndim(); ++axis) {
    const bool is_reduced = has_axis(chosen, axis);
    counts[is_reduced ? 1 : chosen >> axis ? 0 : 2] *= given.shape()[axis];
    if (!is_reduced || keepdims) shape.push_back(is_reduced ? 1 : given.shape()[axis]);
  }
  const auto [outer, count, inner] = counts;
  if (inner < 2 || inner * itemsize(DType::float64) > kernels::max_down_bytes ||
      count > kernels::max_down_runs)
    return {};
  const Reducer reducer = operation == divide ? mean_reducer(dtype, dtype, count)
                                              : operation_reducer(operation, dtype, dtype);
  const Tensor a = ascontiguousarray(given);
  Tensor result = empty(shape, dtype);
  const int64_t bytes = inner * a.itemsize();
  alignas(64) char partial[kernels::max_down_bytes];
  for (int64_t i = 0; i < outer; ++i) {
    reducer.down({partial, 0}, {a.bytes() + i * count * bytes, bytes, count, inner});
    if (reducer.finish) reducer.finish(reducer, {partial, 0}, inner, count);
    kernels::cast_loop(reducer.result, dtype)(result.bytes() + i * bytes, partial, inner);
  }
  if (operation == minimum || operation == maximum) take_float_flags();
  return result;
}

/// With `divide` for a mean.
Value reduce_with(Call& call, Operation operation, const std::optional<Axes>& axes, bool keepdims) {
  Pending& pending = call.pending;
  Array& array = reduced_array(call);
  // NumPy divides by a complex count, which makes NaN of a zero beside an infinity.
  if (!call || (operation == divide && is_complex(array.tensor.dtype()))) return {};
  const bool folds_rows =
      operation == add || operation == divide || operation == minimum || operation == maximum;
  if (Group* group = folds_rows ? group_for_rows(pending, array, axes, keepdims) : nullptr) {
    const int step = group->chain.add_row_reduction(operation, group->step_of(array));
    return rows_result(call, *group, pending.named(*group, step, "reduce"));
  }
  const fuse::Reduction reduction{operation == divide ? std::nullopt : std::optional(operation),
                                  axes, keepdims};
  const Layout layout = array.tensor.layout();
  if (array.group && array.group->chain.shape == layout.shape &&
      (array.tensor.size() * array.tensor.itemsize() > min_unstored_bytes ||
       pending.takes_everything) &&
      fuse::can_reduce(array.group->chain, array.step, layout, reduction)) {
    return call.result(
        pending.run_and_reduce(*array.group, array.step, layout, reduction, "reduce"));
  }
  const Tensor& a = pending.read(array);
  return unless_flagged(pending, call.family, [&] {
    // Stridewise's own arrays keep the bits of its eager sums.
    const bool goes_down = folds_rows && (call.family == Family::numpy || operation == minimum ||
                                          operation == maximum);
    if (auto result = goes_down ? try_reduce_down(a, operation, axes, keepdims) : std::nullopt)
      return std::move(*result);
    return operation == divide ? mean(a, as_reduced(axes), {.keepdims = keepdims})
                               : reduce(operation, a, as_reduced(axes), {.keepdims = keepdims});
  });
}

/// `Keepdims` is that parameter's number. Those between it and the axis must be None.
template <int Keepdims>
Value reduction(Call& call) {
  for (int i = 2; i < Keepdims; ++i) call.require(!call.has(i));
  const Operation operation = call.builtin.operation;
  // As in `sum(sum(a))`. The sign of a sum of zeros depends on NumPy's version.
  if (call[0].tag == scalar_tag(Family::numpy, DType::float64) && call.count == 1 &&
      call[0].real != 0)
    return operation == logical_and || operation == logical_or ? Value() : call[0];
  const std::optional<Axes> axes = call.axes(1);
  return reduce_with(call, operation, axes, call.truth(Keepdims));
}

/// The variance along rows, from the steps that NumPy takes.
int add_row_spread(Call& call, Group& group, int value, int64_t degrees, bool takes_root) {
  fuse::Chain& chain = group.chain;
  const DType dtype = chain.steps[value].dtype;
  const auto add_step = [&](Operation operation, std::initializer_list<int> operands) {
    const kernels::Loop& loop = *kernels::operation_info(operation).exact[static_cast<int>(dtype)];
    return call.pending.named(group, chain.add_operation(operation, loop, operands),
                              name(operation));
  };
  const auto fold = [&](Operation operation, int step) {
    return call.pending.named(group, chain.add_row_reduction(operation, step), "reduce");
  };
  const int total = fold(add, add_step(square, {add_step(subtract, {value, fold(divide, value)})}));
  alignas(16) char divisor[16];
  Scalar(degrees).store(dtype, divisor);
  const int variance = add_step(divide, {total, chain.add_constant(dtype, divisor)});
  return takes_root ? add_step(Operation::sqrt, {variance}) : variance;
}

template <bool TakesRoot>
Value spread(Call& call) {
  Array& array = reduced_array(call);
  const std::optional<Axes> axes = call.axes(1);
  const int64_t correction = call.integer(4);
  const bool keepdims = call.truth(5);
  if (!call || call.has(2) || call.has(3) || correction < 0) return {};
  int64_t count = 1;
  const AxisMask chosen = normalize_axes(axes, array.tensor.ndim());
  for (int axis = 0; axis < array.tensor.ndim(); ++axis)
    count *= has_axis(chosen, axis) ? array.tensor.shape()[axis] : 1;
  if (count <= correction) return {};
  if (Group* group = group_for_rows(call.pending, array, axes, keepdims)) {
    return rows_result(
        call, *group,
        add_row_spread(call, *group, group->step_of(array), count - correction, TakesRoot));
  }
  const Tensor& a = call.pending.read(array);
  const VarianceOptions options{.keepdims = keepdims,
                                .correction = static_cast<double>(correction)};
  return unless_flagged(call.pending, call.family,
                        [&] { return (TakesRoot ? stddev : var)(a, as_reduced(axes), options); });
}

template <Tensor (*Find)(const Tensor&, std::optional<int64_t>, bool)>
Value position(Call& call) {
  Array& array = reduced_array(call);
  const std::optional<int64_t> axis = call.axis(1);
  return call ? call.result(Find(call.pending.read(array), axis, false)) : Value();
}

template <Tensor (*Scan)(const Tensor&, std::optional<int64_t>, std::optional<DType>)>
Value scan(Call& call) {
  Array& array = reduced_array(call);
  const std::optional<int64_t> axis = call.axis(1);
  if (!call) return {};
  const Tensor& a = call.pending.read(array);
  return unless_flagged(call.pending, call.family, [&] { return Scan(a, axis, {}); });
}

template <int MaxAxes>
Value product(Call& call) {
  Array& a = call.array(0);
  Array& b = call.array(1);
  if (!call || a.tensor.ndim() > MaxAxes || b.tensor.ndim() > MaxAxes) return {};
  // NumPy's `dot` takes one element for a number, whose products keep the sign of zero.
  if (MaxAxes == 2 && (a.tensor.size() == 1 || b.tensor.size() == 1)) return {};
  return matmul(call.pending, a, b, call.family, call.builtin.name);
}

/// The Euclidean length of a real array, or of its vectors along an axis.
Value norm(Call& call) {
  Array& a = call.array(0);
  const std::optional<int64_t> axis = call.axis(2);
  const bool keepdims = call.truth(3);
  const bool is_euclidean =
      !call.has(1) || (call.integer(1) == 2 && (axis || a.tensor.ndim() == 1));
  if (!call || !is_euclidean || kind(a.tensor.dtype()) != Kind::floating ||
      !has_scalars(a.tensor.dtype()))
    return {};
  // Stridewise's own arrays keep the bits of its eager function.
  if (call.family == Family::stridewise && a.tensor.ndim() > 1) return {};
  if (axis && a.tensor.ndim() > 1) {
    if (a.tensor.size() == 0) return {};
    const Tensor& x = call.pending.read(a);
    call.pending.elements += 2 * x.size();
    return unless_flagged(call.pending, call.family, [&] {
      return stridewise::sqrt(sum(stridewise::square(x), *axis, {.keepdims = keepdims}));
    });
  }
  if (axis || keepdims || (a.tensor.ndim() > 1 && !a.tensor.is_contiguous())) return {};
  const Value flat = a.tensor.ndim() == 1 ? share(a) : make_view(a, ravel(call.pending.read(a)));
  const Value squares =
      matmul(call.pending, flat.as<Array>(), flat.as<Array>(), call.family, "dot");
  const Value* const inputs[] = {&squares};
  return squares ? apply_to_numbers(Operation::sqrt, inputs, call.family) : Value();
}

constexpr std::array<const char*, max_arguments> summing = {"", "axis", "dtype", "out", "keepdims"};
constexpr std::array<const char*, max_arguments> choosing = {"", "axis", "out", "keepdims"};
constexpr std::array<const char*, max_arguments> spreading = {"",    "axis", "dtype",
                                                              "out", "ddof", "keepdims"};

constexpr Builtin table[] = {
    {"dot", Builtin::both, 2, {"", ""}, product<2>},
    {"sum", Builtin::both, 1, summing, reduction<4>, add},
    {"prod", Builtin::both, 1, summing, reduction<4>, multiply},
    {"mean", Builtin::both, 1, summing, reduction<4>, divide},
    {"average", Builtin::function, 1, {"", "axis"}, reduction<4>, divide},
    {"min", Builtin::both, 1, choosing, reduction<3>, minimum},
    {"max", Builtin::both, 1, choosing, reduction<3>, maximum},
    {"amin", Builtin::function, 1, choosing, reduction<3>, minimum},
    {"amax", Builtin::function, 1, choosing, reduction<3>, maximum},
    {"any", Builtin::both, 1, choosing, reduction<3>, logical_or},
    {"all", Builtin::both, 1, choosing, reduction<3>, logical_and},
    {"var", Builtin::both, 1, spreading, spread<false>},
    {"std", Builtin::both, 1, spreading, spread<true>},
    {"argmin", Builtin::both, 1, {"", "axis"}, position<argmin>},
    {"argmax", Builtin::both, 1, {"", "axis"}, position<argmax>},
    {"cumsum", Builtin::both, 1, {"", "axis"}, scan<cumsum>},
    {"cumprod", Builtin::both, 1, {"", "axis"}, scan<cumprod>},
    {"matmul", Builtin::function, 2, {"", ""}, product<max_ndim>},
    {"linalg.norm", Builtin::function, 1, {"", "ord", "axis", "keepdims"}, norm},
};

}  // namespace

const Builtin* const dot_builtin = &table[0];

std::span<const Builtin> reduction_builtins() { return table; }

}  // namespace stridewise::machine
