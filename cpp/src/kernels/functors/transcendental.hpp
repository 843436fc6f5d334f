// Exponentials, logarithms and angles.
#pragma once

#include "kernels/functors/libm.hpp"
#include "kernels/math/batches.hpp"
#include "kernels/math/math.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {

template <class T>
inline constexpr T ln2 = T(0.6931471805599453);
template <class T>
inline constexpr T log2_e = T(1.4426950408889634);
template <class T>
inline constexpr T log10_e = T(0.4342944819032518);

template <class T>
STRIDEWISE_INLINE Complex<T> scaled(Complex<T> z, T factor) {
  return {z.re * factor, z.im * factor};
}

/// The base of functors whose floats and doubles go through a routine of kernels/math. For those
/// types, `apply` only states the type rule.
template <template <class> class Routine>
struct VectorMath : VectorizesNone {
  static constexpr bool has_vectors = true;

  template <class V, class... Bytes>
  STRIDEWISE_INLINE static void vectors(std::int64_t bytes, char* out, const Bytes*... in) {
    math::evaluate_all<Routine<V>, V>(bytes, out, in...);
  }
};

struct Exp : VectorMath<math::Exp> {
  static constexpr int complex_cost = 8;

  template <class T>
  STRIDEWISE_INLINE static T apply(T x) {
    return libm::exp(x);
  }

  /// `exp(re) * (cos(im), sin(im))` from the vector routines, where no factor or product can leave
  /// the range. The C library has the other elements.
  static void run_complex(Complex<double>, char* out, const char* in, std::int64_t count) {
    constexpr std::int64_t batch = 128;
    using V = Vector<double>;
    for (; count > 0; count -= batch, in += 16 * batch, out += 16 * batch) {
      const std::int64_t length = count < batch ? count : batch;
      const std::int64_t bytes = (8 * length + vector_bytes - 1) / vector_bytes * vector_bytes;
      alignas(64) double sizes[batch] = {};
      alignas(64) double sines[batch] = {};
      alignas(64) double cosines[batch];
      bool is_ordinary[batch];
      for (std::int64_t i = 0; i < length; ++i) {
        const auto z = load<Complex<double>>(in + 16 * i);
        const auto size = __builtin_bit_cast(std::uint64_t, libm::fabs(z.re));
        const auto angle = __builtin_bit_cast(std::uint64_t, libm::fabs(z.im));
        const auto bits = [](double x) { return __builtin_bit_cast(std::uint64_t, x); };
        is_ordinary[i] =
            (size < bits(256)) & (angle < bits(0x1p20)) & ((angle == 0) | (angle > bits(0x1p-200)));
        sizes[i] = is_ordinary[i] ? z.re : 0;
        sines[i] = is_ordinary[i] ? z.im : 0;
      }
      const auto at = [](double* run) { return reinterpret_cast<char*>(run); };
      math::evaluate_all<math::Exp<V>, V>(bytes, at(sizes), at(sizes));
      math::evaluate_all<math::Cos<V>, V>(bytes, at(cosines), at(sines));
      math::evaluate_all<math::Sin<V>, V>(bytes, at(sines), at(sines));
      for (std::int64_t i = 0; i < length; ++i) {
        store(out + 16 * i, is_ordinary[i]
                                ? Complex<double>{sizes[i] * cosines[i], sizes[i] * sines[i]}
                                : apply(load<Complex<double>>(in + 16 * i)));
      }
    }
  }
};

struct Exp2 : VectorMath<math::Exp2> {
  template <class T>
  STRIDEWISE_INLINE static T apply(T x) {
    if constexpr (Floating<T>)
      return libm::exp2(x);
    else
      return libm::exp(scaled(x, ln2<typename T::value_type>));
  }
};

struct Expm1 : VectorMath<math::Expm1> {
  template <class T>
  STRIDEWISE_INLINE static T apply(T x) {
    if constexpr (Floating<T>) {
      return libm::expm1(x);
    } else {
      const auto half_sine = libm::sin(x.im / 2);
      return {libm::expm1(x.re) * libm::cos(x.im) - 2 * half_sine * half_sine,
              libm::exp(x.re) * libm::sin(x.im)};
    }
  }
};

struct Log : VectorMath<math::NaturalLog> {
  template <class T>
  STRIDEWISE_INLINE static T apply(T x) {
    return libm::log(x);
  }
};

struct Log2 : VectorMath<math::Log2> {
  template <class T>
  STRIDEWISE_INLINE static T apply(T x) {
    if constexpr (Floating<T>)
      return libm::log2(x);
    else
      return scaled(libm::log(x), log2_e<typename T::value_type>);
  }
};

struct Log10 : VectorMath<math::Log10> {
  template <class T>
  STRIDEWISE_INLINE static T apply(T x) {
    if constexpr (Floating<T>)
      return libm::log10(x);
    else
      return scaled(libm::log(x), log10_e<typename T::value_type>);
  }
};

struct Log1p : VectorMath<math::Log1p> {
  template <class T>
  STRIDEWISE_INLINE static T apply(T x) {
    if constexpr (Floating<T>)
      return libm::log1p(x);
    else
      return {libm::log(libm::hypot(x.re + 1, x.im)), libm::atan2(x.im, x.re + 1)};
  }
};

struct Logaddexp : VectorizesNone {
  template <class T>
  STRIDEWISE_INLINE static T apply(T a, T b) {
    if (a == b) return a + ln2<T>;  // Equal infinities have no difference.
    return (a > b ? a : b) + libm::log1p(libm::exp(-libm::fabs(a - b)));
  }
};

struct Logaddexp2 : VectorizesNone {
  template <class T>
  STRIDEWISE_INLINE static T apply(T a, T b) {
    if (a == b) return a + 1;
    return (a > b ? a : b) + log2_e<T> * libm::log1p(libm::exp2(-libm::fabs(a - b)));
  }
};

struct Hypot : VectorizesNone {
  template <class T>
  STRIDEWISE_INLINE static T apply(T a, T b) {
    return libm::hypot(a, b);
  }
};

struct Arctan2 : VectorMath<math::Arctan2> {
  template <class T>
  STRIDEWISE_INLINE static T apply(T a, T b) {
    return libm::atan2(a, b);
  }
};

struct Cbrt : VectorMath<math::Cbrt> {
  template <class T>
  STRIDEWISE_INLINE static T apply(T x) {
    return libm::cbrt(x);
  }
};

struct ToRadians : VectorizesAll {
  template <class T>
  STRIDEWISE_INLINE static T apply(T degrees) {
    return degrees * (T(3.141592653589793) / 180);
  }
};

struct ToDegrees : VectorizesAll {
  template <class T>
  STRIDEWISE_INLINE static T apply(T radians) {
    return radians * (180 / T(3.141592653589793));
  }
};

struct Sin : VectorMath<math::Sin> {
  template <class T>
  STRIDEWISE_INLINE static T apply(T x) {
    return libm::sin(x);
  }
};

struct Cos : VectorMath<math::Cos> {
  template <class T>
  STRIDEWISE_INLINE static T apply(T x) {
    return libm::cos(x);
  }
};

struct Tan : VectorMath<math::Tan> {
  template <class T>
  STRIDEWISE_INLINE static T apply(T x) {
    return libm::tan(x);
  }
};

struct Arcsin : VectorMath<math::Arcsin> {
  template <class T>
  STRIDEWISE_INLINE static T apply(T x) {
    return libm::asin(x);
  }
};

struct Arccos : VectorMath<math::Arccos> {
  template <class T>
  STRIDEWISE_INLINE static T apply(T x) {
    return libm::acos(x);
  }
};

struct Arctan : VectorMath<math::Arctan> {
  template <class T>
  STRIDEWISE_INLINE static T apply(T x) {
    return libm::atan(x);
  }
};

struct Sinh : VectorMath<math::Sinh> {
  template <class T>
  STRIDEWISE_INLINE static T apply(T x) {
    return libm::sinh(x);
  }
};

struct Cosh : VectorMath<math::Cosh> {
  template <class T>
  STRIDEWISE_INLINE static T apply(T x) {
    return libm::cosh(x);
  }
};

struct Tanh : VectorMath<math::Tanh> {
  template <class T>
  STRIDEWISE_INLINE static T apply(T x) {
    return libm::tanh(x);
  }
};

struct Arcsinh : VectorMath<math::Arcsinh> {
  template <class T>
  STRIDEWISE_INLINE static T apply(T x) {
    return libm::asinh(x);
  }
};

struct Arccosh : VectorMath<math::Arccosh> {
  template <class T>
  STRIDEWISE_INLINE static T apply(T x) {
    return libm::acosh(x);
  }
};

struct Arctanh : VectorMath<math::Arctanh> {
  template <class T>
  STRIDEWISE_INLINE static T apply(T x) {
    return libm::atanh(x);
  }
};

}  // namespace stridewise::kernels::STRIDEWISE_TARGET
