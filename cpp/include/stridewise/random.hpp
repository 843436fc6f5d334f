// Random arrays from the counter-based generator Philox-4x32-10. Each function is pure: a stream
// gives the same array at any thread count and on any instruction set.
#pragma once

#include <cstdint>
#include <optional>

#include "stridewise/tensor.hpp"

namespace stridewise::random {

/// Names one of 2**128 independent sequences of random bits. Use each for one array.
struct Stream {
  std::uint64_t key;     ///< The seed.
  std::uint64_t number;  ///< Which of the seed's streams it is.
};

/// Hands out a seed's streams in turn: `random::normal(generator.next(), {3, 4})`. Threads may
/// share one. The arrays equal those of Python's `default_rng(seed)`.
class Generator {
 public:
  /// Starts at the first stream of `seed`.
  explicit Generator(std::uint64_t seed) noexcept : key_(seed) {}

  /// A stream that this generator has not handed out before.
  Stream next() noexcept { return {key_, __atomic_fetch_add(&used_, 1, __ATOMIC_RELAXED)}; }

 private:
  std::uint64_t key_;
  std::uint64_t used_ = 0;
};

/// `low + (high - low) * u` for `u` uniform in [0, 1). The dtype is float32 or float64.
Tensor uniform(Stream stream, const Shape& shape, DType dtype = DType::float64, double low = 0,
               double high = 1);

/// Normal numbers of a mean and a standard deviation. The dtype is float32 or float64.
Tensor normal(Stream stream, const Shape& shape, DType dtype = DType::float64, double mean = 0,
              double deviation = 1);

/// Exponential numbers of a mean. The dtype is float32 or float64.
Tensor exponential(Stream stream, const Shape& shape, DType dtype = DType::float64,
                   double mean = 1);

/// Integers from `lowest` to `highest`, both included, each exactly as likely as the others.
Tensor integers(Stream stream, const Shape& shape, Scalar lowest, Scalar highest,
                DType dtype = DType::int64);

/// For each element of `highest`, read as uint64, a uint64 from 0 up to and including it.
Tensor integers_up_to(Stream stream, const Tensor& highest);

/// `count` different int64 numbers below `length`, by default all, in random order. Time and memory
/// go with `count`.
Tensor permutation(Stream stream, std::int64_t length, std::optional<std::int64_t> count = {});

/// For each element of a floating-point array, 1 with that probability and else 0, in its dtype.
/// Throws ValueError for a probability outside [0, 1].
Tensor bernoulli(Stream stream, const Tensor& probabilities);

}  // namespace stridewise::random
