// Overloads that only accept or refuse a way to write an axis.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>

#include "stridewise/arranging.hpp"
#include "stridewise/joining.hpp"
#include "stridewise/nan_reductions.hpp"
#include "stridewise/nn.hpp"
#include "stridewise/numerics.hpp"
#include "stridewise/reductions.hpp"
#include "stridewise/sorting.hpp"
#include "stridewise/statistics.hpp"
#include "stridewise/take.hpp"
#include "stridewise/views.hpp"

// C++ would cut an axis or a count of 0.5 down to 0. The arguments after the name come before it.
#define STRIDEWISE_REFUSE_REAL(name, ...)       \
  template <detail::Real Number, class... Rest> \
  Tensor name(__VA_ARGS__, Number must_be_an_integer, Rest...) = delete;

namespace stridewise {

STRIDEWISE_REFUSE_REAL(nanargmin, const Tensor&)
STRIDEWISE_REFUSE_REAL(nanargmax, const Tensor&)
STRIDEWISE_REFUSE_REAL(nancumsum, const Tensor&)
STRIDEWISE_REFUSE_REAL(nancumprod, const Tensor&)
STRIDEWISE_REFUSE_REAL(unique, const Tensor&)
STRIDEWISE_REFUSE_REAL(unique_all, const Tensor&)
STRIDEWISE_REFUSE_REAL(unique_counts, const Tensor&)
STRIDEWISE_REFUSE_REAL(round, const Tensor&)
STRIDEWISE_REFUSE_REAL(histogram, const Tensor&)
STRIDEWISE_REFUSE_REAL(diff, const Tensor&, std::int64_t)
STRIDEWISE_REFUSE_REAL(split, const Tensor&, const Shape&)
STRIDEWISE_REFUSE_REAL(split, const Tensor&, detail::Integer auto)
STRIDEWISE_REFUSE_REAL(array_split, const Tensor&, std::int64_t)
STRIDEWISE_REFUSE_REAL(repeat, const Tensor&, const Tensor&)
STRIDEWISE_REFUSE_REAL(repeat, const Tensor&, std::int64_t)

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

STRIDEWISE_REFUSE_REAL(argmin, const Tensor&)
STRIDEWISE_REFUSE_REAL(argmax, const Tensor&)
STRIDEWISE_REFUSE_REAL(cumsum, const Tensor&)
STRIDEWISE_REFUSE_REAL(cumprod, const Tensor&)
STRIDEWISE_REFUSE_REAL(sort, const Tensor&)
STRIDEWISE_REFUSE_REAL(argsort, const Tensor&)
STRIDEWISE_REFUSE_REAL(partition, const Tensor&, const Operand&)
STRIDEWISE_REFUSE_REAL(argpartition, const Tensor&, const Operand&)
STRIDEWISE_REFUSE_REAL(concatenate, const std::vector<Tensor>&)
STRIDEWISE_REFUSE_REAL(stack, const std::vector<Tensor>&)
STRIDEWISE_REFUSE_REAL(take, const Tensor&, const Tensor&)
STRIDEWISE_REFUSE_REAL(take_along_axis, const Tensor&, const Tensor&)
STRIDEWISE_REFUSE_REAL(compress, const Tensor&, const Tensor&)
STRIDEWISE_REFUSE_REAL(put_along_axis, const Tensor&, const Tensor&, const Operand&)
STRIDEWISE_REFUSE_REAL(index_select, const Tensor&)
STRIDEWISE_REFUSE_REAL(swapaxes, const Tensor&)
STRIDEWISE_REFUSE_REAL(swapaxes, const Tensor&, detail::Integer auto)
STRIDEWISE_REFUSE_REAL(diagonal, const Tensor&, std::int64_t)
STRIDEWISE_REFUSE_REAL(diagonal, const Tensor&, std::int64_t, detail::Integer auto)
STRIDEWISE_REFUSE_REAL(accumulate, Operation, const Tensor&)
STRIDEWISE_REFUSE_REAL(reduceat, Operation, const Tensor&, const Tensor&)
STRIDEWISE_REFUSE_REAL(argtop_k, const Tensor&, std::int64_t)
STRIDEWISE_REFUSE_REAL(packbits, const Tensor&)
STRIDEWISE_REFUSE_REAL(unpackbits, const Tensor&)

}  // namespace detail::by_argument
}  // namespace stridewise

#undef STRIDEWISE_REFUSE_REAL
