// Between the numbers in registers and the elements in memory.
#pragma once

#include <cstring>

#include "core/dispatch_dtype.hpp"
#include "machine/values/value.hpp"
#include "stridewise/scalar.hpp"

namespace stridewise::machine {

/// An element as registers have it: an integer, a double, or a complex number.
template <class T>
[[gnu::always_inline]] inline auto read_element(const char* element) {
  if constexpr (std::is_same_v<T, bool>) {
    return int64_t{*element != 0};
  } else {
    T value;
    std::memcpy(&value, element, sizeof(T));
    using Wide = std::conditional_t<std::is_integral_v<T>, int64_t, double>;
    return static_cast<std::conditional_t<ComplexNumber<T>, T, Wide>>(value);
  }
}

/// Writes a number that has the dtype of `T`, or takes it on its own.
template <class T>
[[gnu::always_inline]] inline void write_element(const Value& number, char* element) {
  T value{};
  if constexpr (ComplexNumber<T>) {
    using Part = typename T::value_type;
    value = {static_cast<Part>(number.real), static_cast<Part>(number.imag)};
  } else if constexpr (std::is_floating_point_v<T>) {
    value = static_cast<T>(number.real);
  } else if constexpr (!is_half<T>) {
    value = static_cast<T>(number.integer);
  }
  std::memcpy(element, &value, sizeof(T));
}

/// Sets `to` to the scalar with this tag that lies at `element`.
[[gnu::always_inline]] inline void load_element(Value& to, Tag tag, const char* element) {
  visit_dtype(static_cast<DType>(static_cast<int>(tag) % 16),
              [&]<class T>() __attribute__((always_inline)) {
                if constexpr (ComplexNumber<T>) {
                  const T value = read_element<T>(element);
                  to.set_real(tag, value.re);
                  to.imag = value.im;
                } else if constexpr (std::is_floating_point_v<T>) {
                  to.set_real(tag, read_element<T>(element));
                } else if constexpr (!is_half<T>) {
                  to.set_integer(tag, read_element<T>(element));
                }
              });
}

/// As `write_element`.
[[gnu::always_inline]] inline void store_element(const Value& number, DType dtype, char* element) {
  visit_dtype(dtype,
              [&]<class T>() __attribute__((always_inline)) { write_element<T>(number, element); });
}

/// A number without its dtype.
Scalar to_scalar(const Value& number);

/// Writes a number as an element of any dtype. False, with nothing written, unless every way to
/// convert it gives this element without a word.
bool try_convert(const Value& number, DType dtype, char* element);

/// A number as a family's scalar of a dtype, under the same condition; else unbound.
Value scalar_in(const Value& number, DType dtype, Family family);

}  // namespace stridewise::machine
