// Sums, products and signs. Integers wrap.
#pragma once

#include "kernels/functors/libm.hpp"
#include "kernels/vectors/float_bits.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {

struct Add : VectorizesAll {
  static constexpr bool is_often_scattered = true;

  template <class V>
  STRIDEWISE_INLINE static V lanewise(V a, V b) {
    return a + b;
  }

  template <class T>
  STRIDEWISE_INLINE static T apply(T a, T b) {
    if constexpr (Boolean<T>)
      return a | b;
    else if constexpr (Integer<T>)
      return T(Wrapping<T>(a) + Wrapping<T>(b));
    else if constexpr (Floating<T>)
      return a + b;
    else
      return {a.re + b.re, a.im + b.im};
  }
};

struct Subtract : VectorizesAll {
  static constexpr bool is_often_scattered = true;

  template <class V>
  STRIDEWISE_INLINE static V lanewise(V a, V b) {
    return a - b;
  }

  template <class T>
  STRIDEWISE_INLINE static T apply(T a, T b) {
    if constexpr (Integer<T>)
      return T(Wrapping<T>(a) - Wrapping<T>(b));
    else if constexpr (Floating<T>)
      return a - b;
    else
      return {a.re - b.re, a.im - b.im};
  }
};

struct Multiply : VectorizesAll {
  static constexpr bool is_often_scattered = true;

  template <class V>
  STRIDEWISE_INLINE static V lanewise(V a, V b) {
    return a * b;
  }

  template <class T>
  STRIDEWISE_INLINE static T apply(T a, T b) {
    if constexpr (Boolean<T>)
      return a & b;
    else if constexpr (Integer<T>)
      return T(Wrapping<T>(a) * Wrapping<T>(b));
    else if constexpr (Floating<T>)
      return a * b;
    else
      return {multiply_add(a.re, b.re, -(a.im * b.im)), multiply_add(a.re, b.im, a.im * b.re)};
  }

#ifdef __x86_64__
  /// x86 has no product of bytes, and the compiler's way round it shuffles them all twice.
  STRIDEWISE_INLINE static Vector<std::uint16_t> of_byte_pairs(Vector<std::uint16_t> a,
                                                               Vector<std::uint16_t> b) {
    return ((a * b) & 0xFF) | ((a >> 8) * (b & 0xFF00));
  }
#endif

#if defined(__FMA__) && defined(__AVX2__)
  /// The same roundings in three shuffles, where the compiler would separate the parts first.
  template <class V>
  STRIDEWISE_INLINE static V of_complex_lanes(V a, V b) {
    return [=]<int... I>(std::integer_sequence<int, I...>) {
      const V re = shuffle<(I & ~1)...>(a, a);
      const V crossed = shuffle<(I | 1)...>(a, a) * shuffle<(I ^ 1)...>(b, b);
      constexpr bool is_float = std::is_same_v<Lane<V>, float>;
#ifdef __AVX512F__
      if constexpr (is_float) return V(_mm512_fmaddsub_ps(re, b, crossed));
      if constexpr (!is_float) return V(_mm512_fmaddsub_pd(re, b, crossed));
#else
      if constexpr (is_float) return V(_mm256_fmaddsub_ps(re, b, crossed));
      if constexpr (!is_float) return V(_mm256_fmaddsub_pd(re, b, crossed));
#endif
    }(std::make_integer_sequence<int, lanes<Lane<V>>>{});
  }
#endif

 private:
  /// g++ fuses a complex product in whole vectors whatever it is told. Asking for that everywhere
  /// keeps an element's result independent of its position.
  template <class T>
  STRIDEWISE_INLINE static T multiply_add(T a, T b, T c) {
#ifdef __FMA__
    if constexpr (std::is_same_v<T, float>) return __builtin_fmaf(a, b, c);
    if constexpr (std::is_same_v<T, double>) return __builtin_fma(a, b, c);
#endif
    return a * b + c;
  }
};

struct Square : VectorizesAll {
  template <class T>
  STRIDEWISE_INLINE static T apply(T x) {
    return Multiply::apply(x, x);
  }

#if defined(__FMA__) && defined(__AVX2__)
  template <class V>
  STRIDEWISE_INLINE static V of_complex_lanes(V z) {
    return Multiply::of_complex_lanes(z, z);
  }
#endif
};

struct Sqrt : VectorizesReals {
  template <class T>
  STRIDEWISE_INLINE static T apply(T x) {
    return libm::sqrt(x);
  }
};

struct Unchanged : VectorizesAll {
  template <class T>
  STRIDEWISE_INLINE static T apply(T x) {
    return x;
  }
};

struct Negative : VectorizesAll {
  template <class T>
  STRIDEWISE_INLINE static T apply(T x) {
    if constexpr (Integer<T>)
      return T(0 - Wrapping<T>(x));
    else if constexpr (Floating<T>)
      return -x;
    else
      return {-x.re, -x.im};
  }
};

struct Conjugate : VectorizesAll {
  template <class T>
  STRIDEWISE_INLINE static T apply(T x) {
    if constexpr (ComplexNumber<T>)
      return {x.re, -x.im};
    else
      return x;
  }
};

/// The modulus without a call or a division: a power of two keeps the squares in range.
template <class T>
STRIDEWISE_INLINE T modulus(Complex<T> z) {
  const double re = libm::fabs(z.re);
  const double im = libm::fabs(z.im);
  const double size = sizeof(T) == 4 ? 1 : re > im ? re : im;
  const double scale = (size > 0x1p500 ? 0x1p-600 : 1) * (size < 0x1p-500 ? 0x1p600 : 1);
  const double unscale = (size > 0x1p500 ? 0x1p600 : 1) * (size < 0x1p-500 ? 0x1p-600 : 1);
  const double root = libm::sqrt((re * scale) * (re * scale) + (im * scale) * (im * scale));
  constexpr double infinity = std::numeric_limits<double>::infinity();
  return static_cast<T>((re == infinity) | (im == infinity) ? infinity : root * unscale);
}

struct Absolute : VectorizesAll {
  static constexpr bool takes_halves = true;
  static constexpr int complex_cost = 4;

  /// A batch whose parts are all zero or of ordinary size needs no scaling, and has the same bits.
  static void run_complex(Complex<double>, char* out, const char* in, std::int64_t count) {
    constexpr std::int64_t batch = 64;
    constexpr auto least = __builtin_bit_cast(std::int64_t, 0x1p-500);
    constexpr auto greatest = __builtin_bit_cast(std::int64_t, 0x1p500);
    for (; count > 0; count -= batch, in += 16 * batch, out += 8 * batch) {
      const std::int64_t length = count < batch ? count : batch;
      std::int64_t is_rare = 0;
      for (std::int64_t i = 0; i < 2 * length; ++i) {
        const std::int64_t size = load<std::int64_t>(in + 8 * i) & INT64_MAX;
        is_rare |= (greatest - size) | ((size - least) & -size);
      }
      const auto each = [&](auto function) __attribute__((always_inline)) {
        STRIDEWISE_INDEPENDENT
        for (std::int64_t i = 0; i < length; ++i) {
          store(out + 8 * i, function(load<double>(in + 16 * i), load<double>(in + 16 * i + 8)));
        }
      };
      if (is_rare < 0) {
        each([](double re, double im) { return modulus(Complex<double>{re, im}); });
      } else {
        each([](double re, double im) { return libm::sqrt(re * re + im * im); });
      }
    }
  }

  template <class T>
  STRIDEWISE_INLINE static auto apply(T x) {
    if constexpr (ComplexNumber<T>)
      return modulus(x);
    else if constexpr (is_half<T>)
      return FloatBits<T>::to_value(FloatBits<T>::size(FloatBits<T>::of(x)));
    else if constexpr (Floating<T>)
      return libm::fabs(x);
    else if constexpr (std::is_signed_v<T>)
      return x < 0 ? Negative::apply(x) : x;
    else
      return x;
  }
};

struct Sign : VectorizesReals {
  template <class T>
  STRIDEWISE_INLINE static T apply(T x) {
    if constexpr (ComplexNumber<T>)
      return direction(x);
    else if constexpr (Floating<T>)
      return x > 0 ? 1 : x < 0 ? -1 : x == 0 ? 0 : x;
    else if constexpr (std::is_signed_v<T>)
      return x > 0 ? 1 : x < 0 ? -1 : 0;
    else
      return x > 0 ? 1 : 0;
  }

 private:
  template <class T>
  static Complex<T> direction(Complex<T> z) {
    constexpr T nan = std::numeric_limits<T>::quiet_NaN();
    const T size = libm::hypot(z.re, z.im);
    if (size == 0) return {0, 0};
    if (!__builtin_isinf(size)) return {z.re / size, z.im / size};
    if (!__builtin_isinf(z.re)) return {0, libm::copysign(T{1}, z.im)};
    return __builtin_isinf(z.im) ? Complex<T>{nan, nan} : Complex<T>{libm::copysign(T{1}, z.re), 0};
  }
};

/// The absolute value of an integer, which always fits the unsigned type.
template <Integer T>
STRIDEWISE_INLINE std::make_unsigned_t<T> unsigned_size(T x) {
  return static_cast<std::make_unsigned_t<T>>(Absolute::apply(x));
}

}  // namespace stridewise::kernels::STRIDEWISE_TARGET
