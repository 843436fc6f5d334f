// Joining, rolling and repeating, and parts of an array.
#include <algorithm>

#include "core/tensor.hpp"
#include "loop/overlap.hpp"
#include "machine/builtins/builtin.hpp"
#include "machine/values/elements.hpp"
#include "stridewise/arranging.hpp"
#include "stridewise/creation.hpp"
#include "stridewise/joining.hpp"
#include "stridewise/reductions.hpp"
#include "stridewise/views.hpp"

namespace stridewise::machine {
namespace {

/// A smaller array is copied sooner than a chain is cut into boxes for it.
constexpr int64_t min_pending_roll = 1 << 13;

/// The arrays of the first argument. NumPy's result lies in C order if they all do.
std::vector<Tensor> joined_arrays(Call& call) {
  std::vector<Tensor> arrays;
  for (const Value& item : call.items(call[0])) {
    Array* array = item.get<Array>();
    call.require(array && array->family == call.family);
    if (!call) break;
    const Tensor& a = call.pending.read(*array);
    call.require(is_plainly_c_ordered(a) && a.size() > 0);
    // The handle does not keep the host's memory alive, but the argument does.
    arrays.push_back(a);
  }
  call.require(!arrays.empty());
  return arrays;
}

template <Tensor (*Join)(const std::vector<Tensor>&, int64_t, std::optional<DType>)>
Value joined(Call& call) {
  const int64_t axis = call.integer(1);
  const std::vector<Tensor> arrays = joined_arrays(call);
  return call ? call.result(Join(arrays, axis, {})) : Value();
}

Value side_by_side(Call& call) {
  const std::vector<Tensor> arrays = joined_arrays(call);
  return call ? call.result(concatenate(arrays, arrays[0].ndim() == 1 ? 0 : 1)) : Value();
}

Value on_top(Call& call) {
  std::vector<Tensor> arrays = joined_arrays(call);
  for (Tensor& a : arrays) a = a.ndim() == 1 ? expand_dims(a, {0}) : a;
  return call ? call.result(concatenate(arrays)) : Value();
}

Value in_depth(Call& call) {
  std::vector<Tensor> arrays = joined_arrays(call);
  for (Tensor& a : arrays) {
    call.require(a.ndim() > 1);
    if (a.ndim() == 2) a = expand_dims(a, {2});
  }
  return call ? call.result(concatenate(arrays, 2)) : Value();
}

Value as_columns(Call& call) {
  std::vector<Tensor> arrays = joined_arrays(call);
  for (Tensor& a : arrays) a = a.ndim() == 1 ? expand_dims(a, {1}) : a;
  return call ? call.result(concatenate(arrays, 1)) : Value();
}

Tensor part_along(const Tensor& a, int axis, int64_t start, int64_t length) {
  Layout layout = a.layout();
  layout.offset += start * layout.strides[axis];
  layout.shape[axis] = length;
  return with_layout(a, std::move(layout));
}

void roll_into(const Tensor& to, const Tensor& from, const Shape& shifts, int axis) {
  while (axis < shifts.size() && shifts[axis] == 0) ++axis;
  if (axis == shifts.size()) return stridewise::assign(to, from);
  const int64_t shift = shifts[axis];
  const int64_t rest = from.shape()[axis] - shift;
  roll_into(part_along(to, axis, shift, rest), part_along(from, axis, 0, rest), shifts, axis + 1);
  roll_into(part_along(to, axis, 0, shift), part_along(from, axis, rest, shift), shifts, axis + 1);
}

Value rolled_along(Call& call) {
  Array& array = call.array(0);
  const Shape& shape = array.tensor.shape();
  const Shape amounts = call.integers(1);
  const Axes axes = call.has(2) ? call.integers(2) : Axes{0};
  if (!call || amounts.size() != axes.size() || array.tensor.size() == 0 ||
      (!call.has(2) && shape.size() > 1))
    return {};
  if (call.family == Family::stridewise &&
      (!is_c_ordered(array.tensor.layout()) || may_overlap_itself(array.tensor)))
    return {};
  Shape shifts(shape.size(), 0);
  for (int i = 0; i < axes.size(); ++i) {
    const int axis = normalize_axis(axes[i], shape.size());
    shifts[axis] =
        (shifts[axis] + wrap_negative(amounts[i] % shape[axis], shape[axis])) % shape[axis];
  }
  Pending& pending = call.pending;
  const Tensor& a = pending.read(array);
  if (a.size() < min_pending_roll && !pending.takes_everything) {
    Tensor result = empty_like(a);
    roll_into(result, a, shifts, 0);
    return call.result(std::move(result));
  }
  if (Group& open = pending.group_for(shape); open.chain.has_row_reductions) pending.run(open);
  Group& group = pending.group_for(shape);
  group.hold(array);
  const int step = pending.named(group, group.chain.add_rolled_input(a, std::move(shifts)), "roll");
  const AxisOrder order = copy_order(a.layout(), a.itemsize(), Order::keep);
  return pending.add_result(group, step, dense_layout(shape, a.itemsize(), &order), call.family);
}

Value rolled(Call& call) {
  const bool is_view = !call.has(2) && call.family == Family::numpy;
  return is_view ? seeming_view(rolled_along(call)) : rolled_along(call);
}

Value repeated(Call& call) {
  const Tensor& a = call.tensor(0);
  const int64_t count = call.integer(1);
  const std::optional<int64_t> axis = call.axis(2);
  return call && a.size() > 0 && a.is_contiguous() ? call.result(repeat(a, count, axis)) : Value();
}

/// The first argument, if it is an array of NumPy's in C order that has elements.
const Tensor& numpys_array(Call& call) {
  const Tensor& a = call.tensor(0);
  call.require(call.family == Family::numpy && is_plainly_c_ordered(a) && a.size() > 0);
  return a;
}

Value tiled(Call& call) {
  const Shape counts = call.integers(1);
  // NumPy multiplies a length by each, which may overflow one of its narrow integers.
  const auto is_wide = [](const Value& count) {
    return dtype_of_number(count.tag) == DType::int64;
  };
  call.require(call && (call[1].is_index() ? is_wide(call[1])
                                           : std::ranges::all_of(call.items(call[1]), is_wide)));
  const Tensor& a = numpys_array(call);
  call.require(std::ranges::all_of(counts, [](int64_t count) { return count > 0; }) &&
               std::ranges::any_of(counts, [](int64_t count) { return count > 1; }));
  return call ? seeming_view(call.result(ascontiguousarray(tile(a, counts)))) : Value();
}

Value appended(Call& call) {
  const std::optional<int64_t> axis = call.axis(2);
  const Tensor& a = numpys_array(call);
  if (call && !axis && is_number(call[1].tag)) {
    return call.result(
        concatenate({ravel(a), full({1}, to_scalar(call[1]), dtype_of_number(call[1].tag))}));
  }
  const Tensor& b = call.tensor(1);
  if (!call || !is_plainly_c_ordered(b) || b.size() == 0) return {};
  return call.result(axis ? concatenate({a, b}, *axis) : concatenate({ravel(a), ravel(b)}));
}

/// With zeros or with the array's own elements, by widths that are less than its lengths.
Value padded(Call& call) {
  constexpr std::string_view modes[] = {"constant", "edge", "reflect", "symmetric", "wrap"};
  const auto* mode = call.has(2) ? std::ranges::find(modes, call.text(2)) : modes;
  const Tensor& a = numpys_array(call);
  const Tensor widths = call[1].tag == Tag::integer ? full({}, call[1].integer) : call.tensor(1);
  if (!call || mode == std::end(modes) || (call.count > 2 && !call.has(2)) ||
      widths.dtype() != DType::int64 || widths.size() == 0 ||
      (mode != modes && max(widths).item<int64_t>() >= std::ranges::min(a.shape()))) {
    return {};
  }
  call.pending.elements += a.size();
  return call.result(ascontiguousarray(pad(a, widths, static_cast<PadMode>(mode - modes))));
}

Value grid(Call& call) {
  const std::string_view indexing = call.text(2);
  const std::vector<Tensor> vectors{numpys_array(call), call.tensor(1)};
  call.require(call.positional_count == 2 &&
               (call.count == 2 || indexing == "xy" || indexing == "ij"));
  if (!call || vectors[0].ndim() != 1 || vectors[1].ndim() != 1 || vectors[1].size() == 0)
    return {};
  Value result = make<Tuple>();
  for (const Tensor& each : meshgrid(vectors, {.matrix_indexing = indexing == "ij"}))
    result.as<Tuple>().items.push_back(call.result(ascontiguousarray(each)));
  return result;
}

/// `triu` and `tril` of a matrix.
template <bool IsUpper>
Value triangle(Call& call) {
  const Tensor& a = call.tensor(0);
  const int64_t k = call.integer(1);
  if (!call || a.ndim() != 2 || !a.is_contiguous() || a.size() == 0 || magnitude(k) > INT32_MAX)
    return {};
  Tensor result = zeros(a.shape(), a.dtype());
  const int64_t columns = a.shape()[1];
  for (int64_t row = 0; row < a.shape()[0]; ++row) {
    const int64_t edge = smaller(larger(row + k + !IsUpper, 0), columns);
    const int64_t start = (row * columns + (IsUpper ? edge : 0)) * a.itemsize();
    std::memcpy(result.bytes() + start, a.bytes() + start,
                (IsUpper ? columns - edge : edge) * a.itemsize());
  }
  return call.result(std::move(result));
}

/// The first differences along an axis.
Value differences(Call& call) {
  Array& array = call.array(0);
  const int ndim = array.tensor.ndim();
  const int64_t given_axis = call.integer(2, -1);
  if (call.integer(1, 1) != 1 || !call || array.tensor.dtype() == DType::bool_) return {};
  const int axis = normalize_axis(given_axis, ndim);
  const Tensor& a = call.pending.read(array);
  if (a.shape()[axis] < 2) return {};
  const Value later = make_view(array, part_along(a, axis, 1, a.shape()[axis] - 1));
  const Value earlier = make_view(array, part_along(a, axis, 0, a.shape()[axis] - 1));
  const Value* const inputs[] = {&later, &earlier};
  return apply(call.pending, {Operation::subtract, inputs, call.family});
}

constexpr Builtin table[] = {
    {"concatenate", Builtin::function, 1, {"", "axis"}, joined<concatenate>},
    {"stack", Builtin::function, 1, {"", "axis"}, joined<stack>},
    {"hstack", Builtin::function, 1, {""}, side_by_side},
    {"column_stack", Builtin::function, 1, {""}, as_columns},
    {"vstack", Builtin::function, 1, {""}, on_top},
    {"dstack", Builtin::function, 1, {""}, in_depth},
    {"roll", Builtin::function, 2, {"", "shift", "axis"}, rolled},
    {"repeat", Builtin::both, 2, {"", "repeats", "axis"}, repeated},
    {"tile", Builtin::function, 2, {"", "reps"}, tiled},
    {"append", Builtin::function, 2, {"", "values", "axis"}, appended},
    {"pad", Builtin::function, 2, {"", "pad_width", "mode"}, padded},
    {"meshgrid", Builtin::function, 2, {"", "", "indexing"}, grid},
    {"triu", Builtin::function, 1, {"", "k"}, triangle<true>},
    {"tril", Builtin::function, 1, {"", "k"}, triangle<false>},
    {"diff", Builtin::function, 1, {"", "n", "axis"}, differences},
};

}  // namespace

std::span<const Builtin> arranging_builtins() { return table; }

}  // namespace stridewise::machine
