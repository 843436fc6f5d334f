// New arrays, and copies.
#include "stridewise/creation.hpp"

#include "core/dimension.hpp"
#include "core/page_cache.hpp"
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
  const bool gets_zeros =
      With == Filling::zero && !would_clear_pages(element_count(layout.shape) * itemsize(dtype));
  Value result = call.result(allocate(std::move(layout), dtype, gets_zeros));
  if (With != Filling::nothing && !gets_zeros) {
    auto& array = result.as<Array>();
    const Value value =
        With == Filling::given ? call[1] : Value(Tag::integer, int64_t{With == Filling::one});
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
  const std::optional<DType> dtype = call.dtype(3);
  const int count = static_cast<int>(smaller(call.positional_count, 3));
  call.require(!dtype || dtype == DType::int64 || dtype == DType::float64);
  for (int i = 0; i < count; ++i) {
    call.require((call[i].tag == Tag::real && dtype != DType::int64) ||
                 (call[i].tag == Tag::integer && is_exact(call[i].integer)));
  }
  if (!call) return {};
  return unless_flagged(call.pending, call.family, [&] {
    if (count == 1) return arange(to_scalar(call[0]), dtype);
    return arange(to_scalar(call[0]), to_scalar(call[1]), count == 3 ? to_scalar(call[2]) : 1,
                  dtype);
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

Value square_identity(Call& call) {
  const int64_t rows = call.integer(0);
  const DType dtype = call.dtype(1).value_or(DType::float64);
  return call ? call.result(eye(rows, {}, 0, dtype)) : Value();
}

/// `array` and `asarray`.
template <bool Copies>
Value as_array(Call& call) {
  const std::optional<DType> dtype = call.dtype(1);
  if (!call) return {};
  if (call[0].tag != Tag::array) return array_of_items(call.pending, call[0], call.family, dtype);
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
  const std::optional<DType> dtype = call.dtype(1);
  const bool copies = call.truth(2, true);
  // Its third position is `order`.
  if (!call || !dtype || call.positional_count > 2) return {};
  if (is_scalar(call[0].tag)) return scalar_in(call[0], *dtype, call.family);
  Array& array = call.array(0);
  if (!copies && *dtype == array.tensor.dtype()) return call[0];
  return converted(call.pending, array, *dtype, Order::keep);
}

/// The one element of a scalar or an array, as a number of Python's.
Value as_item(Call& call) {
  Value number = call[0];
  if (const Array* array = number.get<Array>()) {
    if (call.tensor(0).size() != 1 || array->element == Tag::unbound) return {};
    load_element(number, array->element, array->data);
  }
  switch (kind(dtype_of_number(number.tag))) {
    case Kind::boolean: return Value::of_truth(number.integer != 0);
    case Kind::floating:
      return std::isnan(number.real) ? Value() : Value::of_real(Tag::real, number.real);
    case Kind::complex: return Value::of_real(Tag::complex, number.real, number.imag);
    default: return number.is_index() ? Value(Tag::integer, number.integer) : Value();
  }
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
    {"arange", Builtin::function, 1, {"", "", "", "dtype"}, evenly_stepped},
    {"linspace",
     Builtin::function,
     2,
     {"", "", "num", "endpoint", "retstep", "dtype"},
     evenly_spaced},
    {"eye", Builtin::function, 1, {"", "", "k", "dtype"}, identity},
    {"identity", Builtin::function, 1, {"n", "dtype"}, square_identity},
    {"array", Builtin::function, 1, {"", "dtype"}, as_array<true>},
    {"asarray", Builtin::function, 1, {"", "dtype"}, as_array<false>},
    {"ascontiguousarray", Builtin::function, 1, {""}, in_c_order},
    {"copy", Builtin::both, 1, {"", "order"}, copy_of},
    {"astype", Builtin::any_method, 2, {"", "dtype", "copy"}, as_type},
    {"item", Builtin::any_method, 1, {""}, as_item},
    {"fill", Builtin::method, 2, {"", ""}, fill},
};

}  // namespace

std::span<const Builtin> creation_builtins() { return table; }

}  // namespace stridewise::machine
