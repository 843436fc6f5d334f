// What shape rules ask of a dimension, here for plain integers.
//
// The rules are templates over `Dim`, so that arrays without data run the same code on symbols. A
// symbolic `Dim` converts from an integer, has `+ - *` and `to_text`, and overloads the functions
// below. Its comparisons are true only when they are certain, so `a != b` is not `!(a == b)`: a
// rule throws on `a != b`, and thereby leaves to run time what cannot be decided.
#pragma once

#include <cstdint>

namespace stridewise {

using std::int64_t;

constexpr int64_t smaller(int64_t a, int64_t b) { return a < b ? a : b; }
constexpr int64_t larger(int64_t a, int64_t b) { return a < b ? b : a; }

/// `position`, or `position + size` if it is negative.
constexpr int64_t wrap_negative(int64_t position, int64_t size) {
  return position < 0 ? position + size : position;
}

/// `if_negative` where `test < 0`, and else `otherwise`.
constexpr int64_t select_negative(int64_t test, int64_t if_negative, int64_t otherwise) {
  return test < 0 ? if_negative : otherwise;
}

/// The quotient of a length and a positive number, rounded down.
constexpr int64_t quotient(int64_t length, int64_t divisor) {
  // A 32-bit division is several times faster than a 64-bit one on many x86 processors.
  if (((length | divisor) >> 32) == 0) {
    return static_cast<std::uint32_t>(length) / static_cast<std::uint32_t>(divisor);
  }
  return length / divisor;
}

/// How many steps of a positive size start inside a distance, which may be negative.
constexpr int64_t count_steps(int64_t distance, int64_t step) {
  if (distance <= 0) return 0;
  return step == 1 ? distance : quotient(distance - 1, step) + 1;
}

/// The length that two lengths broadcast to, given that they do.
constexpr int64_t broadcast_length(int64_t a, int64_t b) { return a == 1 ? b : a; }

/// Multiplies in place, unless the product overflows: then it returns false.
inline bool try_multiply(int64_t& product, int64_t factor) {
  int64_t result;
  if (__builtin_mul_overflow(product, factor, &result)) return false;
  product = result;
  return true;
}

/// A length that only the elements decide. A symbol is a fresh one; a kernel puts in the number.
template <class Dim>
Dim unknown_length() {
  if constexpr (requires { Dim::unknown(); }) {
    return Dim::unknown();
  } else {
    return 0;
  }
}

/// A number by which strides are ranked. For a symbol it is the value at typical, large sizes.
constexpr std::uint64_t magnitude(int64_t stride) {
  const auto bits = static_cast<std::uint64_t>(stride);
  return stride < 0 ? 0 - bits : bits;
}

}  // namespace stridewise
