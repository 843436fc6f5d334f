// Powers of complex numbers. Small whole exponents take NumPy's products, in NumPy's order.
#pragma once

#include "kernels/elementwise/table.hpp"
#include "kernels/functors/division.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {

struct ComplexPower {
  template <class T>
  static Complex<T> apply(Complex<T> base, Complex<T> exponent) {
    constexpr Complex<T> one{1, 0};
    if (exponent.re == 0 && exponent.im == 0) return one;
    if (base.re == 0 && base.im == 0) {
      if (__builtin_isgreater(exponent.re, 0)) return {0, 0};
      raise_float_flags(invalid);
      return {std::numeric_limits<T>::quiet_NaN(), std::numeric_limits<T>::quiet_NaN()};
    }
    const int whole = small_integer(exponent);
    if (whole == 0) return libm::pow(base, exponent);
    if (whole == 1) return base;
    const Parts<T> power = by_squaring(Parts<T>{base.re, base.im}, whole);
    const Complex<T> product{power.re, power.im};
    return whole < 0 ? Divide::apply(one, product) : product;
  }

  /// A `ConstantLoop`. As for NumPy's `**`, three exponents mean operations of their own.
  template <class T>
  static bool with_constant(char* const* operands, std::int64_t count, Complex<T> exponent) {
    const auto run = [&](Operation operation) {
      char* const unary[] = {operands[0], operands[2]};
      operation_info(operation).exact[static_cast<int>(dtype_of<Complex<T>>)]->run(unary, count);
      return true;
    };
    if (exponent.re == T{0.5} && exponent.im == 0) return run(Operation::sqrt);
    const int whole = small_integer(exponent);
    if (whole == 2) return run(Operation::square);
    if (whole == -1) return run(Operation::reciprocal);
    if (whole < 3 || count < lanes<T>) return false;
    raise_all<T>(operands[2], operands[0], count, whole);
    return true;
  }

 private:
  /// One complex number, or a vector of them.
  template <class V>
  struct Parts {
    V re;
    V im;

    /// Unlike `Multiply`, it rounds each product.
    STRIDEWISE_INLINE Parts operator*(Parts other) const {
      return {re * other.re - im * other.im, re * other.im + im * other.re};
    }
  };

  /// The exponent, if products serve for it; else 0. They are exact where exp(n log z) is not.
  template <class T>
  STRIDEWISE_INLINE static int small_integer(Complex<T> exponent) {
    constexpr T max_product_exponent = 100;
    if (exponent.im != 0 || !__builtin_isless(libm::fabs(exponent.re), max_product_exponent)) {
      return 0;
    }
    const int whole = static_cast<int>(exponent.re);
    return static_cast<T>(whole) == exponent.re ? whole : 0;
  }

  /// The power by the exponent's size. The product with 1 decides signs of zero, and makes NaN of
  /// infinity.
  template <class V>
  STRIDEWISE_INLINE static Parts<V> by_squaring(Parts<V> base, int exponent) {
    if (exponent == 2) return base * base;
    if (exponent == 3) return base * (base * base);
    Parts<V> result{V{} + 1, V{}};
    for (int bits = exponent < 0 ? -exponent : exponent;; base = base * base) {
      if (bits % 2) result = result * base;
      bits /= 2;
      if (bits == 0) return result;
    }
  }

  template <class T>
  static void raise_all(char* out, const char* in, std::int64_t count, int exponent) {
    constexpr auto numbers = std::make_integer_sequence<int, lanes<T>>{};
    const std::int64_t bytes = count * sizeof(Complex<T>);
    constexpr int step = 2 * vector_bytes;
    std::int64_t done = 0;
    for (; done + step <= bytes; done += step) {
      raise_vector<T>(out + done, in + done, exponent, numbers);
    }
    if (done == bytes) return;
    char tail[step] = {};  // Zeros raise no flag.
    std::memcpy(tail, in + done, bytes - done);
    raise_vector<T>(tail, tail, exponent, numbers);
    std::memcpy(out + done, tail, bytes - done);
  }

  /// With real and imaginary parts in vectors of their own, a product needs no shuffle.
  template <class T, int... I>
  STRIDEWISE_INLINE static void raise_vector(char* out, const char* in, int exponent,
                                             std::integer_sequence<int, I...>) {
    using V = Vector<T>;
    constexpr int n = lanes<T>;
    const V low = load<V>(in);
    const V high = load<V>(in + vector_bytes);
    const Parts<V> base{shuffle<(2 * I)...>(low, high), shuffle<(2 * I + 1)...>(low, high)};
    const Parts<V> power = by_squaring(base, exponent);
    const auto is_zero = (base.re == 0) & (base.im == 0);
    const V re = is_zero ? V{} : power.re;
    const V im = is_zero ? V{} : power.im;
    store(out, shuffle<(I / 2 + I % 2 * n)...>(re, im));
    store(out + vector_bytes, shuffle<(n / 2 + I / 2 + I % 2 * n)...>(re, im));
  }
};

}  // namespace stridewise::kernels::STRIDEWISE_TARGET
