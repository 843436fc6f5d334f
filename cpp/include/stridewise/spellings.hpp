// Overloads that only accept or refuse a way to write an axis.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>

#include "stridewise/arranging.hpp"
#include "stridewise/joining.hpp"
#include "stridewise/nan_reductions.hpp"
#include "stridewise/numerics.hpp"
#include "stridewise/reductions.hpp"
#include "stridewise/sorting.hpp"
#include "stridewise/statistics.hpp"
#include "stridewise/take.hpp"
#include "stridewise/views.hpp"

// C++ would cut an axis of 0.5 down to 0. The arguments after the name are those before the axis.
#define STRIDEWISE_REFUSE_REAL_AXIS(name, ...) \
  template <class Axis, class... Rest>         \
    requires std::is_floating_point_v<Axis>    \
  Tensor name(__VA_ARGS__, Axis axis_must_be_an_integer, Rest...) = delete;

namespace stridewise {

STRIDEWISE_REFUSE_REAL_AXIS(nanargmin, const Tensor&)
STRIDEWISE_REFUSE_REAL_AXIS(nanargmax, const Tensor&)
STRIDEWISE_REFUSE_REAL_AXIS(nancumsum, const Tensor&)
STRIDEWISE_REFUSE_REAL_AXIS(nancumprod, const Tensor&)
STRIDEWISE_REFUSE_REAL_AXIS(unique, const Tensor&)
STRIDEWISE_REFUSE_REAL_AXIS(diff, const Tensor&, std::int64_t)
STRIDEWISE_REFUSE_REAL_AXIS(split, const Tensor&, const Shape&)
STRIDEWISE_REFUSE_REAL_AXIS(split, const Tensor&, detail::Integer auto)
STRIDEWISE_REFUSE_REAL_AXIS(array_split, const Tensor&, std::int64_t)
STRIDEWISE_REFUSE_REAL_AXIS(repeat, const Tensor&, const Tensor&)
STRIDEWISE_REFUSE_REAL_AXIS(repeat, const Tensor&, std::int64_t)

// Programs may rely on each of these names being one function, as it was in release 0.1.
namespace detail::by_argument {

/// `squeeze(a, {0, 2})`.
template <std::size_t N>
Tensor squeeze(const Tensor& a, const std::int64_t (&axes)[N]) {
  return stridewise::squeeze(a, Axes(axes, axes + N));
}

/// `flip(a, {0, 2})`.
template <std::size_t N>
Tensor flip(const Tensor& a, const std::int64_t (&axes)[N]) {
  return stridewise::flip(a, Axes(axes, axes + N));
}

STRIDEWISE_REFUSE_REAL_AXIS(argmin, const Tensor&)
STRIDEWISE_REFUSE_REAL_AXIS(argmax, const Tensor&)
STRIDEWISE_REFUSE_REAL_AXIS(cumsum, const Tensor&)
STRIDEWISE_REFUSE_REAL_AXIS(cumprod, const Tensor&)
STRIDEWISE_REFUSE_REAL_AXIS(sort, const Tensor&)
STRIDEWISE_REFUSE_REAL_AXIS(argsort, const Tensor&)
STRIDEWISE_REFUSE_REAL_AXIS(partition, const Tensor&, const Operand&)
STRIDEWISE_REFUSE_REAL_AXIS(argpartition, const Tensor&, const Operand&)
STRIDEWISE_REFUSE_REAL_AXIS(concatenate, const std::vector<Tensor>&)
STRIDEWISE_REFUSE_REAL_AXIS(stack, const std::vector<Tensor>&)
STRIDEWISE_REFUSE_REAL_AXIS(take, const Tensor&, const Tensor&)
STRIDEWISE_REFUSE_REAL_AXIS(take_along_axis, const Tensor&, const Tensor&)
STRIDEWISE_REFUSE_REAL_AXIS(compress, const Tensor&, const Tensor&)

}  // namespace detail::by_argument
}  // namespace stridewise

#undef STRIDEWISE_REFUSE_REAL_AXIS
