#include "kernels/random.hpp"

#include "kernels/vectors/element.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {
namespace {

using std::int64_t;
using std::uint32_t;
using std::uint64_t;

// Philox-4x32-10 is from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2,
// 3" (2011). Each 32-bit word lies in the lower half of a 64-bit lane. The widening multiply
// ignores the upper halves, so a round needs no masks and no shuffles.
using Words = Vector<uint64_t>;
constexpr uint64_t lower_half = 0xffffffff;

STRIDEWISE_INLINE Words widening_multiply(Words words, uint32_t factor) {
  const auto factors = splat<Words>(factor);
#if defined(__AVX512F__)
  return Words(_mm512_maskz_mul_epu32(0xff, __m512i(words), __m512i(factors)));
#elif defined(__AVX2__)
  return Words(_mm256_mul_epu32(__m256i(words), __m256i(factors)));
#elif defined(__SSE2__)
  return Words(_mm_mul_epu32(__m128i(words), __m128i(factors)));
#elif defined(__aarch64__)
  return Words(vmull_u32(vmovn_u64(uint64x2_t(words)), vmovn_u64(uint64x2_t(factors))));
#else
  return (words & lower_half) * factors;
#endif
}

/// One block per lane.
struct Blocks {
  Words a, b, c, d;

  STRIDEWISE_INLINE void mix(uint64_t first_key, uint64_t second_key) {
    const Words first = widening_multiply(a, 0xd2511f53);
    const Words second = widening_multiply(c, 0xcd9e8d57);
    *this = {(second >> 32) ^ b ^ first_key, second, (first >> 32) ^ d ^ second_key, first};
  }

  template <int... I>
  STRIDEWISE_INLINE void store_to(char* to, std::integer_sequence<int, I...>) const {
    constexpr int count = sizeof...(I);
    const Words low = (a & lower_half) | (b << 32);
    const Words high = (c & lower_half) | (d << 32);
    store(to, shuffle<(I / 2 + I % 2 * count)...>(low, high));
    store(to + vector_bytes, shuffle<((I + count) / 2 + I % 2 * count)...>(low, high));
  }
};

void philox(char* to, uint64_t key, uint64_t stream, uint64_t first, int64_t blocks) {
  constexpr int width = lanes<uint64_t>;
  static_assert(2 * width - 1 <= random_slack_blocks);
  Words counter{};
  for (int lane = 0; lane < width; ++lane) counter[lane] = first + lane;
  const auto streams = splat<Words>(stream);
  // Two independent sets of blocks hide the multiplier's latency.
  for (int64_t block = 0; block < blocks; block += 2 * int64_t{width}) {
    Blocks one{counter, counter >> 32, streams, streams >> 32};
    counter += width;
    Blocks other{counter, counter >> 32, streams, streams >> 32};
    counter += width;
#pragma GCC unroll 10
    for (uint64_t round = 0; round < 10; ++round) {
      one.mix(key + round * 0x9e3779b9, (key >> 32) + round * 0xbb67ae85);
      other.mix(key + round * 0x9e3779b9, (key >> 32) + round * 0xbb67ae85);
    }
    constexpr auto each_lane = std::make_integer_sequence<int, width>{};
    one.store_to(to + block * random_block_bytes, each_lane);
    other.store_to(to + (block + width) * random_block_bytes, each_lane);
  }
}

uint32_t scale_words(uint64_t* to, const char* words, int64_t count, uint64_t lowest,
                     uint32_t bound) {
  uint32_t least = UINT32_MAX;
  STRIDEWISE_INDEPENDENT
  for (int64_t i = 0; i < count; ++i) {
    const auto word = read<uint32_t>(words, i);
    to[i] = lowest + ((uint64_t{word} * bound) >> 32);
    least = word * bound < least ? word * bound : least;
  }
  return least;
}

template <class T>
using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;

template <class T>
STRIDEWISE_INLINE constexpr Bits<T> bits_of(T value) {
  return __builtin_bit_cast(Bits<T>, value);
}

template <class T>
STRIDEWISE_INLINE T from_bits(Bits<T> bits) {
  return __builtin_bit_cast(T, bits);
}

/// The word's upper 24 or 53 bits as a fraction in [0, 1).
STRIDEWISE_INLINE float fraction(uint32_t word) {
  return static_cast<float>(static_cast<std::int32_t>(word >> 8)) * 0x1p-24F;
}

STRIDEWISE_INLINE double fraction(uint64_t word) {
  // Assembled from bits, because only AVX-512 converts vectors of 64-bit integers.
  const auto last_place = from_bits<double>((0 - ((word >> 11) & 1)) & bits_of(0x1p-53));
  return (from_bits<double>(bits_of(1.0) | (word >> 12)) - 1.0) + last_place;
}

/// A fraction in (0, 1]. Its smallest value bounds the tails, so float32 takes 31 bits, not 24.
STRIDEWISE_INLINE float positive_fraction(uint32_t word) {
  return static_cast<float>(static_cast<std::int32_t>((word >> 1) | 1)) * 0x1p-31F;
}

STRIDEWISE_INLINE double positive_fraction(uint64_t word) { return 1.0 - fraction(word); }

/// How many terms of the series below reach a type's precision.
template <class T>
constexpr int series_terms = sizeof(T) == 4 ? 5 : 10;

/// 1 / (2k + 1) + square / (2k + 3) + square**2 / (2k + 5) + ...
template <int K = 0, class T>
STRIDEWISE_INLINE T atanh_series(T square) {
  constexpr T coefficient = T{1} / (2 * K + 1);
  if constexpr (K + 1 == series_terms<T>) {
    return coefficient;
  } else {
    return coefficient + square * atanh_series<K + 1>(square);
  }
}

/// 1 / n! - square / (n + 2)! + ...: the cosine from 0, and the sine over its angle from 1.
template <int N, int64_t Factorial = 1, class T>
STRIDEWISE_INLINE T circular_series(T square) {
  constexpr T coefficient = T{1} / static_cast<T>(Factorial);
  if constexpr (N / 2 + 1 == series_terms<T>) {
    return coefficient;
  } else {
    return coefficient - square * circular_series<N + 2, Factorial*(N + 1) * (N + 2)>(square);
  }
}

/// -log(x) for a normal number `x`, as a power of two times a mantissa around 1.
template <class T>
STRIDEWISE_INLINE T negative_log(T x) {
  constexpr int places = std::numeric_limits<T>::digits - 1;
  constexpr Bits<T> exponent_unit = Bits<T>{1} << places;
  constexpr Bits<T> root_half = bits_of(static_cast<T>(0.7071067811865476));
  constexpr auto integer_base = static_cast<T>(exponent_unit);
  constexpr auto bias = static_cast<T>(bits_of(T{1}) >> places);
  const Bits<T> shifted = bits_of(x) + (bits_of(T{1}) - root_half);
  const T halvings =
      (integer_base + bias) - from_bits<T>(bits_of(integer_base) | shifted >> places);
  const T mantissa = from_bits<T>((shifted & (exponent_unit - 1)) + root_half);
  const T ratio = (mantissa - 1) / (mantissa + 1);
  return halvings * static_cast<T>(0.6931471805599453) - 2 * ratio * atanh_series(ratio * ratio);
}

STRIDEWISE_INLINE float square_root(float x) { return __builtin_sqrtf(x); }
STRIDEWISE_INLINE double square_root(double x) { return __builtin_sqrt(x); }

template <class T>
void uniform(char* words, int64_t count, double shift, double scale) {
  for (int64_t i = 0; i < count; ++i) {
    write(words, i, T(shift) + T(scale) * fraction(read<Bits<T>>(words, i)));
  }
}

template <class T>
void exponential(char* words, int64_t count, double shift, double scale) {
  for (int64_t i = 0; i < count; ++i) {
    write(words, i, T(shift) + T(scale) * negative_log(positive_fraction(read<Bits<T>>(words, i))));
  }
}

/// Box and Muller's transform, which unlike a ziggurat has no branch and no table. The angle is
/// drawn within a quarter turn, and two spare bits mirror the point into any of the four quarters.
template <class T>
void normal(char* words, int64_t count, double shift, double scale) {
  for (int64_t pair = 0; pair < (count + 1) / 2; ++pair) {
    const T squared_radius = 2 * negative_log(positive_fraction(read<Bits<T>>(words, 2 * pair)));
    const T radius = square_root(squared_radius);
    const auto word = read<Bits<T>>(words, 2 * pair + 1);
    const T angle = (fraction(word) - T(0.5)) * static_cast<T>(1.5707963267948966);
    const Bits<T> x = bits_of(circular_series<0>(angle * angle)) ^ (word << (8 * sizeof(T) - 1));
    const Bits<T> y = bits_of(angle * circular_series<1>(angle * angle));
    const Bits<T> exchange = (x ^ y) & (0 - ((word >> 1) & 1));
    write(words, 2 * pair, T(shift) + T(scale) * (radius * from_bits<T>(x ^ exchange)));
    write(words, 2 * pair + 1, T(shift) + T(scale) * (radius * from_bits<T>(y ^ exchange)));
  }
}

template <class T>
bool bernoulli(char* to, const char* words, const char* probabilities, int64_t count) {
  Bits<T> is_outside = 0;
  STRIDEWISE_INDEPENDENT
  for (int64_t i = 0; i < count; ++i) {
    const T probability = read<T>(probabilities, i);
    is_outside |= (probability >= 0) & (probability <= 1) ? 0 : 1;
    write(to, i, fraction(read<Bits<T>>(words, i)) < probability ? T{1} : T{0});
  }
  return is_outside == 0;
}

template <class T>
constexpr SampleLoops sample_loops{uniform<T>, normal<T>, exponential<T>, bernoulli<T>};

}  // namespace

const RandomKernels& random_kernels() {
  static constexpr RandomKernels table{philox, scale_words, sample_loops<float>,
                                       sample_loops<double>};
  return table;
}

}  // namespace stridewise::kernels::STRIDEWISE_TARGET
