// Overloads that only accept or refuse a way to write an axis. They stand apart from the functions
// that they belong to, so that a file which includes just those can take their addresses.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>

#include "stridewise/joining.hpp"
#include "stridewise/nan_reductions.hpp"
#include "stridewise/reductions.hpp"
#include "stridewise/sorting.hpp"
#include "stridewise/statistics.hpp"
#include "stridewise/take.hpp"
#include "stridewise/views.hpp"

namespace stridewise {

/// `squeeze(a, {0, 2})`.
template <std::size_t N>
Tensor squeeze(const Tensor& a, const std::int64_t (&axes)[N]) {
  return squeeze(a, Axes(axes, axes + N));
}

/// `flip(a, {0, 2})`.
template <std::size_t N>
Tensor flip(const Tensor& a, const std::int64_t (&axes)[N]) {
  return flip(a, Axes(axes, axes + N));
}

// C++ would cut an axis of 0.5 down to 0. The arguments after the name are those before the axis.
#define STRIDEWISE_REFUSE_REAL_AXIS(name, ...) \
  template <class Axis, class... Rest>         \
    requires std::is_floating_point_v<Axis>    \
  Tensor name(__VA_ARGS__, Axis axis_must_be_an_integer, Rest...) = delete;

STRIDEWISE_REFUSE_REAL_AXIS(argmin, const Tensor&)
STRIDEWISE_REFUSE_REAL_AXIS(argmax, const Tensor&)
STRIDEWISE_REFUSE_REAL_AXIS(cumsum, const Tensor&)
STRIDEWISE_REFUSE_REAL_AXIS(cumprod, const Tensor&)
STRIDEWISE_REFUSE_REAL_AXIS(nanargmin, const Tensor&)
STRIDEWISE_REFUSE_REAL_AXIS(nanargmax, const Tensor&)
STRIDEWISE_REFUSE_REAL_AXIS(nancumsum, const Tensor&)
STRIDEWISE_REFUSE_REAL_AXIS(nancumprod, const Tensor&)
STRIDEWISE_REFUSE_REAL_AXIS(unique, const Tensor&)
STRIDEWISE_REFUSE_REAL_AXIS(sort, const Tensor&)
STRIDEWISE_REFUSE_REAL_AXIS(argsort, const Tensor&)
STRIDEWISE_REFUSE_REAL_AXIS(concatenate, const std::vector<Tensor>&)
STRIDEWISE_REFUSE_REAL_AXIS(stack, const std::vector<Tensor>&)
STRIDEWISE_REFUSE_REAL_AXIS(take, const Tensor&, const Tensor&)
STRIDEWISE_REFUSE_REAL_AXIS(take_along_axis, const Tensor&, const Tensor&)
STRIDEWISE_REFUSE_REAL_AXIS(compress, const Tensor&, const Tensor&)

#undef STRIDEWISE_REFUSE_REAL_AXIS

}  // namespace stridewise
