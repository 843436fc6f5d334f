// What an elementwise functor is. It has
//
//   template <class T> static R apply(T a, ...)    one element; its signature is the type rule
//
// and may have
//
//   vectorizes<T>           whether `apply` is compiled per instruction set for the compiler to
//                           vectorize; if not, it is compiled once, with exact floating-point flags
//   has_vectors             floats and doubles use `vectors<V>(bytes, out, in...)`, not `apply`
//   lanewise(V a, V b)      one instruction on vectors of floats, for loops without buffers
//   of_complex_lanes(V...)  `apply` on vectors of complex numbers, with the same bits
//   of_byte_pairs(V...)     `apply` on vectors of 8-bit integers, two to a lane
//   flags(T a, ...)         the FloatFlags that an integer element raises
//   with_constant<T>(...)   a ConstantLoop
//   mixed(A a, B b)         int64 beside uint64
//   is_often_scattered      it deserves a loop of its own for `ufunc.at`
//   takes_halves            `apply` gets 16-bit floats as they are, not as float
#pragma once

#include "core/float_flags.hpp"
#include "kernels/vectors/element.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {

template <class T>
concept Boolean = std::is_same_v<T, bool>;
template <class T>
concept Integer = std::is_integral_v<T> && !Boolean<T>;
template <class T>
concept Floating = std::is_floating_point_v<T>;

/// The base of functors that are plain arithmetic for real numbers.
struct VectorizesReals {
  template <class T>
  static constexpr bool vectorizes = !ComplexNumber<T>;
};

/// The base of those that are for complex numbers too.
struct VectorizesAll {
  template <class T>
  static constexpr bool vectorizes = true;
};

/// The base of those that branch or call the C library.
struct VectorizesNone {
  template <class T>
  static constexpr bool vectorizes = false;
};

/// The result of an operation with two outputs.
template <class First, class Second>
struct Pair {
  First first;
  Second second;
};

/// An unsigned type in which arithmetic on `T` wraps, and is not promoted to a signed int.
template <Integer T>
using Wrapping = std::make_unsigned_t<decltype(+T{})>;

template <class T>
STRIDEWISE_INLINE bool is_nan(T x) {
  if constexpr (ComplexNumber<T>) {
    return __builtin_isunordered(x.re, x.im);
  } else if constexpr (Floating<T>) {
    return x != x;
  } else {
    return false;
  }
}

/// `condition ? a : b`, which for complex numbers would be a branch that data mispredicts.
template <class T>
STRIDEWISE_INLINE T choose(bool condition, T a, T b) {
  if constexpr (ComplexNumber<T>) {
    using Parts = Vector<std::uint64_t, sizeof(T) / 8>;
    const Parts other = load<Parts>(&b);
    const Parts chosen = other ^ ((other ^ load<Parts>(&a)) & (0 - std::uint64_t{condition}));
    return load<T>(&chosen);
  } else {
    return condition ? a : b;
  }
}

/// Runs `function` over the first input of a binary loop; for `with_constant`.
template <class T, class Function>
STRIDEWISE_INLINE bool map_first_input(char* const* operands, std::int64_t count,
                                       Function function) {
  const char* in = operands[0];
  char* out = operands[2];
  STRIDEWISE_INDEPENDENT
  for (std::int64_t i = 0; i < count; ++i) write<T>(out, i, function(read<T>(in, i)));
  return true;
}

}  // namespace stridewise::kernels::STRIDEWISE_TARGET
