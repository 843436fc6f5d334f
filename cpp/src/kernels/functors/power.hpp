// Powers of integers, floats and complex numbers.
#pragma once

#include "kernels/functors/complex_power.hpp"
#include "kernels/functors/division.hpp"
#include "kernels/functors/transcendental.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {

struct Power : VectorMath<math::Pow> {
  template <class T>
  STRIDEWISE_INLINE static T apply(T base, T exponent) {
    if constexpr (Integer<T>)
      return T(integer_power(Wrapping<T>(base), static_cast<std::make_unsigned_t<T>>(exponent)));
    else if constexpr (Floating<T>)
      return libm::pow(base, exponent);
    else
      return ComplexPower::apply(base, exponent);
  }

  /// For floats, as in NumPy, these exponents mean the exact operations.
  template <class T>
  static bool with_constant(char* const* operands, std::int64_t count) {
    const T exponent = read<T>(operands[1], 0);
    if constexpr (Integer<T>) {
      using Unsigned = std::make_unsigned_t<T>;
      if (exponent == 2) return map_first_input<T>(operands, count, Square::apply<T>);
      return exponent > 1 && raise_all(operands, count, static_cast<Unsigned>(exponent));
    } else if constexpr (ComplexNumber<T>) {
      return ComplexPower::with_constant(operands, count, exponent);
    } else {
      if (exponent == 2) return map_first_input<T>(operands, count, Square::apply<T>);
      if (exponent == T{0.5}) return map_first_input<T>(operands, count, Sqrt::apply<T>);
      if (exponent == -1) return map_first_input<T>(operands, count, Reciprocal::apply<T>);
      return false;
    }
  }

 private:
  /// Four bits of the exponent a round, so that small ones leave no branch to mispredict.
  template <class Unsigned>
  STRIDEWISE_INLINE static Unsigned integer_power(Unsigned base, std::uint64_t exponent) {
    Unsigned result = 1;
    do {
#pragma GCC unroll 4
      for (int bit = 0; bit < 4; ++bit, exponent /= 2, base *= base) {
        result *= ((base - 1) & (0 - static_cast<Unsigned>(exponent % 2))) + 1;
      }
    } while (exponent != 0);
    return result;
  }

  /// One vector pass per bit of an exponent above 1, from the top, on a block at a time.
  template <class Unsigned>
  [[gnu::noinline]] static bool raise_all(char* const* operands, std::int64_t count,
                                          Unsigned exponent) {
    constexpr std::int64_t block = 2048 / sizeof(Unsigned);
    alignas(64) char partial[block * sizeof(Unsigned)];
    for (std::int64_t done = 0; done < count; done += block) {
      const std::int64_t length = count - done < block ? count - done : block;
      char* const bases = operands[0] + done * sizeof(Unsigned);
      char* powers = bases;
      for (int bit = 62 - __builtin_clzll(exponent); bit >= 0; --bit) {
        char* const to = bit == 0 ? operands[2] + done * sizeof(Unsigned) : partial;
        const bool is_set = (exponent >> bit) & 1;
        multiply<Unsigned>(is_set ? partial : to, powers, powers, length);
        if (is_set) multiply<Unsigned>(to, partial, bases, length);
        powers = partial;
      }
    }
    return true;
  }

  template <class T>
  [[gnu::noinline]] static void multiply(char* to, const char* a, const char* b,
                                         std::int64_t count) {
    STRIDEWISE_INDEPENDENT
    for (std::int64_t i = 0; i < count; ++i) {
      write(to, i, Multiply::apply(read<T>(a, i), read<T>(b, i)));
    }
  }
};

}  // namespace stridewise::kernels::STRIDEWISE_TARGET
