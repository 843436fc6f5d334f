// The primitives of stridewise/random.hpp.
#pragma once

#include "core/primitive.hpp"
#include "ops/values_rules.hpp"
#include "stridewise/random.hpp"

namespace stridewise::random {

template <class Dim>
Spec<Dim> sample_spec(const SmallVector<Dim>& shape, DType dtype) {
  if (dtype != DType::float32 && dtype != DType::float64) {
    fail<TypeError>({"random floats are float32 or float64, not ", dtype});
  }
  return dense_spec(shape, dtype);
}

inline void check_scale(const char* role, double scale) {
  if (scale < 0) fail<ValueError>({role, " must not be negative, but got ", scale});
}

struct Uniform {
  static constexpr Declaration declared{
      .name = "random.uniform", .parameters = "stream shape dtype low high", .is_random = true};
  static constexpr auto run = uniform;

  template <class Array>
  static SpecOf<Array> infer(Stream, const ShapeOf<Array>& shape, DType dtype, double low,
                             double high) {
    if (!__builtin_isfinite(high - low)) {
      fail<OverflowError>({"the range from ", low, " to ", high, " is not finite"});
    }
    return sample_spec(shape, dtype);
  }
};

struct Normal {
  static constexpr Declaration declared{.name = "random.normal",
                                        .parameters = "stream shape dtype mean deviation",
                                        .is_random = true};
  static constexpr auto run = normal;

  template <class Array>
  static SpecOf<Array> infer(Stream, const ShapeOf<Array>& shape, DType dtype, double,
                             double deviation) {
    check_scale("the scale of a normal distribution", deviation);
    return sample_spec(shape, dtype);
  }
};

struct Exponential {
  static constexpr Declaration declared{
      .name = "random.exponential", .parameters = "stream shape dtype mean", .is_random = true};
  static constexpr auto run = exponential;

  template <class Array>
  static SpecOf<Array> infer(Stream, const ShapeOf<Array>& shape, DType dtype, double mean) {
    check_scale("the scale of an exponential distribution", mean);
    return sample_spec(shape, dtype);
  }
};

struct Integers {
  static constexpr Declaration declared{.name = "random.integers",
                                        .parameters = "stream shape lowest highest dtype",
                                        .is_random = true};
  static constexpr auto run = integers;

  template <class Array>
  static SpecOf<Array> infer(Stream, const ShapeOf<Array>& shape, Scalar lowest, Scalar highest,
                             DType dtype) {
    if (is_inexact(dtype)) fail<TypeError>({"random integers cannot have dtype ", dtype});
    for (const Scalar& bound : {lowest, highest}) {
      if (is_inexact(bound.dtype())) {
        fail<TypeError>({"the bounds of random integers are integers, but got ", bound.real()});
      }
      if (dtype == DType::bool_ ? bound.real() < 0 || bound.real() > 1 : !bound.fits(dtype)) {
        fail<ValueError>({"random integers up to or from ", bound.real(), " do not fit ", dtype});
      }
    }
    if (exact_value(highest) < exact_value(lowest)) {
      fail<ValueError>({"there is no integer from ", lowest.real(), " to ", highest.real()});
    }
    return dense_spec(shape, dtype);
  }
};

struct IntegersUpTo {
  static constexpr Declaration declared{
      .name = "random.integers_up_to", .parameters = "stream highest", .is_random = true};
  static constexpr auto run = integers_up_to;

  template <class Array>
  static SpecOf<Array> infer(Stream, const Array& highest) {
    return dense_spec(highest.shape(), DType::uint64);
  }
};

struct Permutation {
  static constexpr Declaration declared{
      .name = "random.permutation", .parameters = "stream length count", .is_random = true};
  static constexpr auto run = permutation;

  template <class Array>
  static SpecOf<Array> infer(Stream, const LengthOf<Array>& length,
                             const std::optional<LengthOf<Array>>& count) {
    const LengthOf<Array> wanted = count.value_or(length);
    if (wanted < 0 || wanted > length) {
      fail<ValueError>({"cannot draw ", wanted, " of ", length, " items without replacement"});
    }
    return dense_spec(ShapeOf<Array>{wanted}, DType::int64);
  }
};

struct Bernoulli {
  static constexpr Declaration declared{
      .name = "random.bernoulli", .parameters = "stream probabilities", .is_random = true};
  static constexpr auto run = bernoulli;

  template <class Array>
  static SpecOf<Array> infer(Stream, const Array& probabilities) {
    const DType dtype = probabilities.dtype();
    if (kind(dtype) != Kind::floating) {
      fail<TypeError>({"probabilities must have a real floating-point dtype, not ", dtype});
    }
    return dense_spec(probabilities.shape(), dtype);
  }
};

using RandomPrimitives =
    Primitives<Uniform, Normal, Exponential, Integers, IntegersUpTo, Permutation, Bernoulli>;

}  // namespace stridewise::random
