// The functions that routines call, for Python's arrays. Each is the one of the same name in
// `stridewise._vocabulary`.
#pragma once

#include "composed/objects.hpp"
#include "stridewise/reductions.hpp"
#include "stridewise/sorting.hpp"

namespace stridewise::python::composed {

// Those that take the same arguments in both languages.
#define STRIDEWISE_WORD_FOR(Result, name)                       \
  inline Word name##_word{#name};                               \
  template <class... T>                                         \
  Result name(const T&... arguments) {                          \
    return Result(invoke(name##_word, {Object(arguments)...})); \
  }
#define STRIDEWISE_WORD(name) STRIDEWISE_WORD_FOR(Array, name)
STRIDEWISE_WORD(absolute)
STRIDEWISE_WORD(allocate_beside)
STRIDEWISE_WORD(arange_beside)
STRIDEWISE_WORD(argsort)
STRIDEWISE_WORD(ascontiguousarray)
STRIDEWISE_WORD(bincount)
STRIDEWISE_WORD(broadcast_to)
STRIDEWISE_WORD(ceil)
STRIDEWISE_WORD(clip)
STRIDEWISE_WORD(concatenate)
STRIDEWISE_WORD(copy)
STRIDEWISE_WORD(diagonal_view)
STRIDEWISE_WORD(empty_like)
STRIDEWISE_WORD(equal)
STRIDEWISE_WORD(evenly_spaced)
STRIDEWISE_WORD(expand_dims)
STRIDEWISE_WORD(flatnonzero)
STRIDEWISE_WORD(floor)
STRIDEWISE_WORD(floor_divide)
STRIDEWISE_WORD(imag)
STRIDEWISE_WORD(integers_like)
STRIDEWISE_WORD(invert)
STRIDEWISE_WORD(isfinite)
STRIDEWISE_WORD(isnan)
STRIDEWISE_WORD(matmul)
STRIDEWISE_WORD(maximum)
STRIDEWISE_WORD(minimum)
STRIDEWISE_WORD(number_like)
STRIDEWISE_WORD(ones_vector_like)
STRIDEWISE_WORD(partition)
STRIDEWISE_WORD(plain)
STRIDEWISE_WORD(pow)
STRIDEWISE_WORD(ravel)
STRIDEWISE_WORD(real)
STRIDEWISE_WORD(rint)
STRIDEWISE_WORD(rint_in_place)
STRIDEWISE_WORD(singular_values)
STRIDEWISE_WORD(sort)
STRIDEWISE_WORD(sqrt)
STRIDEWISE_WORD(square)
STRIDEWISE_WORD(squeeze)
STRIDEWISE_WORD(swapaxes)
STRIDEWISE_WORD(take_along_axis)
STRIDEWISE_WORD(transpose)
STRIDEWISE_WORD(weak_number_like)
STRIDEWISE_WORD(where)
STRIDEWISE_WORD(window_view)
STRIDEWISE_WORD_FOR(Object, add_at)
STRIDEWISE_WORD_FOR(Object, assign_parts)
STRIDEWISE_WORD_FOR(Object, check_positions)
STRIDEWISE_WORD_FOR(Object, warn_about)
#undef STRIDEWISE_WORD
#undef STRIDEWISE_WORD_FOR

inline Array operator~(const Array& a) { return invert(a); }

Length smaller(const Length& a, const Length& b);
Length larger(const Length& a, const Length& b);
Length modulo(const Length& a, const Length& divisor);
Length negative_modulo(const Length& a, const Length& divisor);
/// For a distance above `-step`.
Length count_steps(const Length& distance, const Length& step);
std::int64_t known_value(const Length& length);
double typical(const Length& length);

inline void assign(const Array& target, const Array& value) { set_item(target, {ellipsis}, value); }
Array cast(const Array& a, DType dtype);
Array reshape(const Array& a, const Lengths& shape);

bool holds_anywhere(const Array& condition);
std::optional<Array> flat_view(const Array& a);
bool is_finite_number(const Array& number);

Array sum(const Array& a, const ReducedAxes& axes, const ReduceOptions& options);
Array min(const Array& a, const ReducedAxes& axes, const ReduceOptions& options);
Array max(const Array& a, const ReducedAxes& axes, const ReduceOptions& options);
Array all(const Array& a, const ReducedAxes& axes, const ReduceOptions& options);
Array any(const Array& a, const ReducedAxes& axes, const ReduceOptions& options);
Array mean(const Array& a, const ReducedAxes& axes, const MeanOptions& options);
Array count_nonzero(const Array& a, const ReducedAxes& axes, bool keepdims);
Array sum_where(const Array& a, const ReducedAxes& axes, DType dtype, bool keepdims,
                const Array& mask);
Array cumsum(const Array& a, std::optional<std::int64_t> axis = {},
             std::optional<DType> dtype = {});
Array searchsorted(const Array& a, const Array& values, Side side);

}  // namespace stridewise::python::composed
