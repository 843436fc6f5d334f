// The attributes of arrays, and other arrangements of their elements.
#include "stridewise/views.hpp"

#include "machine/builtins/builtin.hpp"
#include "stridewise/arranging.hpp"
#include "stridewise/creation.hpp"
#include "stridewise/joining.hpp"

namespace stridewise::machine {
namespace {

Value shape_of(Call& call) {
  const Shape& shape = call.array(0).tensor.shape();
  if (!call) return {};
  Value result = make<Tuple>();
  for (const int64_t length : shape) result.as<Tuple>().items.emplace_back(Tag::integer, length);
  return result;
}

Value size_of(Call& call) {
  const int64_t size = call.array(0).tensor.size();
  return call ? Value(Tag::integer, size) : Value();
}

Value ndim_of(Call& call) {
  const int64_t ndim = call.array(0).tensor.ndim();
  return call ? Value(Tag::integer, ndim) : Value();
}

Value dtype_of_array(Call& call) {
  return Value(Tag::dtype, static_cast<int64_t>(call.array(0).tensor.dtype()));
}

/// `arrange(a)` of the first argument, as a view of it if it is one.
template <class Arrange>
Value arranged(Call& call, const Arrange& arrange) {
  Array& array = call.array(0);
  if (!call || array.tensor.size() == 0) return {};
  Tensor result = arrange(call.pending.read(array));
  if (result.ndim() == 0) return {};
  return result.storage() == array.tensor.storage() ? make_view(array, std::move(result))
                                                    : call.result(std::move(result));
}

/// A method's integers, which stand in one argument or side by side.
Shape listed(Call& call) {
  if (call.count == 2) return call.integers(1);
  call.require(call.is_method);
  Shape all;
  for (int i = 1; i < call.count; ++i) all.push_back(call.integer(i));
  return all;
}

Value reshaped(Call& call) {
  const Shape shape = listed(call);
  for (const int64_t length : shape) call.require(length >= -1);
  Value result = arranged(call, [&](const Tensor& a) { return reshape(a, shape); });
  return call.family == Family::numpy ? seeming_view(std::move(result)) : result;
}

Value transposed(Call& call) {
  if (call.count == 1) return arranged(call, [](const Tensor& a) { return transpose(a); });
  const Axes axes = listed(call);
  return arranged(call, [&](const Tensor& a) { return transpose(a, axes); });
}

Value swapped(Call& call) {
  const int64_t first = call.integer(1);
  const int64_t second = call.integer(2);
  return arranged(call, [&](const Tensor& a) { return swapaxes(a, first, second); });
}

Value moved(Call& call) {
  const Axes source = call.integers(1);
  const Axes destination = call.integers(2);
  call.require(call[0].tag == Tag::array);
  return arranged(call, [&](const Tensor& a) { return moveaxis(a, source, destination); });
}

Value raveled(Call& call) {
  return arranged(call, [](const Tensor& a) { return ravel(a); });
}

Value flattened(Call& call) {
  return arranged(call, [](const Tensor& a) { return ravel(copy(a)); });
}

Value flipped(Call& call) {
  const std::optional<Axes> axes = call.axes(1);
  return arranged(call, [&](const Tensor& a) { return flip(a, axes); });
}

Value expanded(Call& call) {
  const int64_t axis = call.integer(1);
  return arranged(call, [&](const Tensor& a) { return expand_dims(a, {axis}); });
}

Value squeezed(Call& call) {
  const std::optional<Axes> axes = call.axes(1);
  // With nothing to drop, NumPy gives the array itself.
  return arranged(call, [&](const Tensor& a) {
    Tensor result = squeeze(a, axes);
    return result.ndim() < a.ndim() ? result : empty({});
  });
}

template <Tensor (*Part)(const Tensor&)>
Value part(Call& call) {
  call.require(is_complex(call.array(0).tensor.dtype()));
  return arranged(call, Part);
}

/// `atleast_1d` and `atleast_2d` of an array that they give back as it is.
template <int Axes>
Value at_least(Call& call) {
  const bool has_enough = call.array(0).tensor.ndim() >= Axes;
  return call && has_enough && call.array(0).family == call.function_family ? call[0] : Value();
}

constexpr Builtin table[] = {
    {"shape", Builtin::attribute, 1, {""}, shape_of},
    {"size", Builtin::attribute, 1, {""}, size_of},
    {"ndim", Builtin::attribute, 1, {""}, ndim_of},
    {"dtype", Builtin::property, 1, {""}, dtype_of_array},
    {"T", Builtin::property, 1, {""}, transposed},
    {"real", Builtin::attribute, 1, {""}, part<real>},
    {"imag", Builtin::attribute, 1, {""}, part<imag>},
    {"reshape", Builtin::both, 2, {"", "*"}, reshaped},
    {"transpose", Builtin::method, 1, {"", "*"}, transposed},
    {"transpose", Builtin::function, 1, {"", "axes"}, transposed},
    {"swapaxes", Builtin::both, 3, {"", "", ""}, swapped},
    {"moveaxis", Builtin::function, 3, {"", "source", "destination"}, moved},
    {"ravel", Builtin::both, 1, {""}, raveled},
    {"flatten", Builtin::method, 1, {""}, flattened},
    {"flip", Builtin::function, 1, {"", "axis"}, flipped},
    {"squeeze", Builtin::both, 1, {"", "axis"}, squeezed},
    {"atleast_1d", Builtin::function, 1, {""}, at_least<1>},
    {"atleast_2d", Builtin::function, 1, {""}, at_least<2>},
    {"expand_dims", Builtin::function, 2, {"", "axis"}, expanded},
};

}  // namespace

std::span<const Builtin> view_builtins() { return table; }

}  // namespace stridewise::machine
