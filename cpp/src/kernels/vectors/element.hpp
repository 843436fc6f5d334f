// Reads, writes and converts single elements in ways that compilers can vectorize.
#pragma once

#include <cstdint>
#include <limits>

#include "core/dispatch_dtype.hpp"
#include "kernels/vectors/vector.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {

/// Element `i` of a dense run. Any nonzero byte is a true bool.
template <class T>
STRIDEWISE_INLINE T read(const char* run, std::int64_t i) {
  if constexpr (std::is_same_v<T, bool>) {
    return run[i] != 0;
  } else if constexpr (ComplexNumber<T>) {
    using Part = typename T::value_type;
    return {read<Part>(run, 2 * i), read<Part>(run, 2 * i + 1)};
  } else {
    return load<T>(run + i * sizeof(T));
  }
}

template <class T>
STRIDEWISE_INLINE void write(char* run, std::int64_t i, T value) {
  if constexpr (std::is_same_v<T, bool>) {
    run[i] = value ? 1 : 0;
  } else if constexpr (ComplexNumber<T>) {
    write(run, 2 * i, value.re);
    write(run, 2 * i + 1, value.im);
  } else {
    store(run + i * sizeof(T), value);
  }
}

/// Truncates a float, as x86 and therefore most installations of NumPy do: through int32 for the
/// dtypes that it holds and else through int64, which then wraps. NaN and values beyond that
/// integer become its smallest value, and set `is_invalid`.
template <class To, class From>
STRIDEWISE_INLINE To truncate(From value, int& is_invalid) {
  using Wide =
      std::conditional_t<(std::numeric_limits<To>::digits <= 31), std::int32_t, std::int64_t>;
  constexpr auto lowest = static_cast<From>(std::numeric_limits<Wide>::min());
  if constexpr (std::is_same_v<To, std::uint64_t>) {
    value = (value >= -lowest) & (value < -2 * lowest) ? value + 2 * lowest : value;
  }
  // A double between lowest - 1 and lowest still truncates to a valid int32.
  const bool fits =
      (lowest - 1 == lowest ? value >= lowest : value > lowest - 1) & (value < -lowest);
  is_invalid |= fits ? 0 : 1;
  return static_cast<To>(static_cast<Wide>(fits ? value : lowest));
}

/// The cast of one element between any dtypes but the 16-bit floats.
template <class To, class From>
STRIDEWISE_INLINE To convert(From value, int& is_invalid) {
  if constexpr (ComplexNumber<From> && ComplexNumber<To>) {
    return {static_cast<decltype(To::re)>(value.re), static_cast<decltype(To::re)>(value.im)};
  } else if constexpr (ComplexNumber<To>) {
    return {static_cast<decltype(To::re)>(value), 0};
  } else if constexpr (ComplexNumber<From> && std::is_same_v<To, bool>) {
    return (value.re != 0) | (value.im != 0);
  } else if constexpr (ComplexNumber<From>) {
    return convert<To>(value.re, is_invalid);
  } else if constexpr (std::is_floating_point_v<From> && is_integer(dtype_of<To>)) {
    return truncate<To>(value, is_invalid);
  } else if constexpr (std::is_same_v<From, bool>) {
    return value ? To{1} : To{0};
  } else {
    return static_cast<To>(value);  // NOLINT(bugprone-signed-char-misuse): int8 is a number here
  }
}

}  // namespace stridewise::kernels::STRIDEWISE_TARGET
