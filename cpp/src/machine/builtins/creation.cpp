// New arrays, and copies.
#include "stridewise/creation.hpp"

#include "core/tensor.hpp"
#include "machine/builtins/builtin.hpp"
#include "machine/values/arithmetic.hpp"
#include "machine/values/elements.hpp"
#include "stridewise/values.hpp"

namespace stridewise::machine {
namespace {

enum class Filling : std::uint8_t { nothing, zero, one, given };

template <Filling With>
Value filled(Call& call, Layout layout, DType dtype) {
  if (!call || layout.ndim() == 0) return {};
  Value result = call.result(allocate(std::move(layout), dtype, With == Filling::zero));
  if constexpr (With == Filling::one || With == Filling::given) {
    auto& array = result.as<Array>();
    const Value value = With == Filling::one ? Value(Tag::integer, int64_t{1}) : call[1];
    if (!is_number(value.tag) || !assign(call.pending, array, array.tensor, value)) return {};
  }
  return result;
}

template <Filling With>
Value of_shape(Call& call) {
  constexpr int first = With == Filling::given ? 2 : 1;
  const Shape shape = call.integers(0);
  const bool follows_value = With == Filling::given && is_number(call[1].tag);
  const DType dtype =
      call.dtype(first).value_or(follows_value ? dtype_of_number(call[1].tag) : DType::float64);
  const AxisOrder order = plain_axis_order(shape.size(), call.order(first + 1, Order::c));
  return call ? filled<With>(call, dense_layout(shape, itemsize(dtype), &order), dtype) : Value();
}

template <Filling With>
Value like(Call& call) {
  const Tensor& model = call.array(0).tensor;
  const DType dtype = call.dtype(With == Filling::given ? 2 : 1).value_or(model.dtype());
  const AxisOrder order = copy_order(model.layout(), model.itemsize(), Order::keep);
  return filled<With>(call, dense_layout(model.shape(), itemsize(dtype), &order), dtype);
}

Value evenly_stepped(Call& call) {
  for (int i = 0; i < call.count; ++i) {
    call.require(call.has(i) && (call[i].tag == Tag::real ||
                                 (call[i].tag == Tag::integer && is_exact(call[i].integer))));
  }
  if (!call) return {};
  return unless_flagged(call.pending, call.family, [&] {
    if (call.count == 1) return arange(to_scalar(call[0]));
    return arange(to_scalar(call[0]), to_scalar(call[1]), call.count == 3 ? to_scalar(call[2]) : 1);
  });
}

Value evenly_spaced(Call& call) {
  const double start = call.real(0);
  const double stop = call.real(1);
  const int64_t count = call.integer(2, 50);
  const bool endpoint = call.truth(3, true);
  call.require(!call.has(4) && call.dtype(5).value_or(DType::float64) == DType::float64);
  for (const int i : {0, 1}) call.require(call && itemsize(dtype_of_number(call[i].tag)) == 8);
  if (!call || count < 2 || !std::isnormal((stop - start) / static_cast<double>(count))) return {};
  Value result = unless_flagged(call.pending, call.family,
                                [&] { return linspace(start, stop, count, endpoint); });
  return call.family == Family::numpy ? result : seeming_view(std::move(result));
}

Value identity(Call& call) {
  const int64_t rows = call.integer(0);
  const std::optional<int64_t> columns = call.axis(1);
  const int64_t k = call.integer(2);
  const DType dtype = call.dtype(3).value_or(DType::float64);
  return call ? call.result(eye(rows, columns, k, dtype)) : Value();
}

/// Lists the numbers of nested tuples and lists, and finds their shape.
void flatten(Call& call, const Value& nested, int depth, Shape& shape,
             std::vector<Value>& numbers) {
  constexpr int max_depth = 3;
  if (is_number(unwrapped(nested).tag)) {
    call.require(depth == shape.size());
    return numbers.push_back(unwrapped(nested));
  }
  call.require(depth < max_depth);
  const SmallVector<Value, 4> items = call.items(nested);
  if (depth == shape.size() && numbers.empty()) shape.push_back(items.size());
  call.require(depth < shape.size() && shape[depth] == items.size() && !items.empty());
  for (int i = 0; call && i < items.size(); ++i) flatten(call, items[i], depth + 1, shape, numbers);
}

/// `array` and `asarray`.
template <bool Copies>
Value as_array(Call& call) {
  const std::optional<DType> dtype = call.dtype(1);
  if (!call) return {};
  if (call[0].tag != Tag::array) return from_numbers(call, call[0], dtype);
  Array& array = call.array(0);
  if (array.family != call.function_family) return {};
  if (!Copies && dtype.value_or(array.tensor.dtype()) == array.tensor.dtype()) return call[0];
  return converted(call.pending, array, dtype.value_or(array.tensor.dtype()), Order::keep);
}

Value in_c_order(Call& call) {
  Array& array = call.array(0);
  if (!call || array.family != call.function_family) return {};
  return array.tensor.is_contiguous()
             ? call[0]
             : converted(call.pending, array, array.tensor.dtype(), Order::c);
}

Value copy_of(Call& call) {
  Array& array = call.array(0);
  const Order order = call.order(1, call.is_method ? Order::c : Order::keep);
  return call ? converted(call.pending, array, array.tensor.dtype(), order) : Value();
}

Value as_type(Call& call) {
  Array& array = call.array(0);
  const std::optional<DType> dtype = call.dtype(1);
  return call && dtype ? converted(call.pending, array, *dtype, Order::keep) : Value();
}

Value fill(Call& call) {
  Array& array = call.array(0);
  const bool is_filled =
      is_number(call[1].tag) && assign(call.pending, array, call.pending.read(array), call[1]);
  return is_filled ? Value(Tag::none) : Value();
}

using enum Filling;

constexpr Builtin table[] = {
    {"empty", Builtin::function, 1, {"shape", "dtype", "order"}, of_shape<nothing>},
    {"ndarray", Builtin::function, 1, {"shape", "dtype"}, of_shape<nothing>},
    {"zeros", Builtin::function, 1, {"shape", "dtype", "order"}, of_shape<zero>},
    {"ones", Builtin::function, 1, {"shape", "dtype", "order"}, of_shape<one>},
    {"full", Builtin::function, 2, {"shape", "fill_value", "dtype", "order"}, of_shape<given>},
    {"empty_like", Builtin::function, 1, {"", "dtype"}, like<nothing>},
    {"zeros_like", Builtin::function, 1, {"", "dtype"}, like<zero>},
    {"ones_like", Builtin::function, 1, {"", "dtype"}, like<one>},
    {"full_like", Builtin::function, 2, {"", "fill_value", "dtype"}, like<given>},
    {"arange", Builtin::function, 1, {"", "", ""}, evenly_stepped},
    {"linspace",
     Builtin::function,
     2,
     {"", "", "num", "endpoint", "retstep", "dtype"},
     evenly_spaced},
    {"eye", Builtin::function, 1, {"", "", "k", "dtype"}, identity},
    {"array", Builtin::function, 1, {"", "dtype"}, as_array<true>},
    {"asarray", Builtin::function, 1, {"", "dtype"}, as_array<false>},
    {"ascontiguousarray", Builtin::function, 1, {""}, in_c_order},
    {"copy", Builtin::both, 1, {"", "order"}, copy_of},
    {"astype", Builtin::method, 2, {"", "dtype"}, as_type},
    {"fill", Builtin::method, 2, {"", ""}, fill},
};

}  // namespace

Value from_numbers(Call& call, const Value& nested, std::optional<DType> dtype) {
  Shape shape;
  std::vector<Value> numbers;
  flatten(call, nested, 0, shape, numbers);
  if (!call || shape.empty()) return {};
  DType common = DType::bool_;
  for (const Value& number : numbers) {
    call.require(!is_scalar(number.tag) || family_of(number.tag) == call.family);
    common = promote_types(common, dtype_of_number(number.tag));
  }
  Tensor result = empty(shape, dtype.value_or(common));
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    call.require(try_convert(numbers[i], result.dtype(), result.bytes() + i * result.itemsize()));
  }
  return call ? call.result(std::move(result)) : Value();
}

std::span<const Builtin> creation_builtins() { return table; }

}  // namespace stridewise::machine
