// Between the numbers in registers and the elements in memory.
#pragma once

#include <cstring>

#include "core/dispatch_dtype.hpp"
#include "machine/values/value.hpp"
#include "stridewise/scalar.hpp"

namespace stridewise::machine {

/// Sets `to` to the scalar with this tag that lies at `element`.
[[gnu::always_inline]] inline void load_element(Value& to, Tag tag, const char* element) {
  visit_dtype(static_cast<DType>(static_cast<int>(tag) % 16),
              [&]<class T>() __attribute__((always_inline)) {
                if constexpr (std::is_same_v<T, bool>) {
                  to.set_integer(tag, *element != 0);
                } else if constexpr (!is_half<T>) {
                  T value;
                  std::memcpy(&value, element, sizeof(T));
                  if constexpr (ComplexNumber<T>) {
                    to.set_real(tag, value.re);
                    to.imag = value.im;
                  } else if constexpr (std::is_floating_point_v<T>) {
                    to.set_real(tag, value);
                  } else {
                    to.set_integer(
                        tag, static_cast<int64_t>(value));  // NOLINT(bugprone-signed-char-misuse)
                  }
                }
              });
}

/// Writes a number as an element of the dtype that it has, or that it takes on its own.
[[gnu::always_inline]] inline void store_element(const Value& number, DType dtype, char* element) {
  visit_dtype(dtype, [&]<class T>() __attribute__((always_inline)) {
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
  });
}

/// A number without its dtype.
Scalar to_scalar(const Value& number);

/// Writes a number as an element of any dtype. False, with nothing written, unless every way to
/// convert it gives this element without a word.
bool try_convert(const Value& number, DType dtype, char* element);

}  // namespace stridewise::machine
