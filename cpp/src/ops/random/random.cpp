#include "stridewise/random.hpp"

#include <cstring>

#include "core/tensor.hpp"
#include "kernels/elementwise/cast.hpp"
#include "kernels/random.hpp"
#include "loop/copy.hpp"
#include "loop/parallel.hpp"
#include "ops/random/primitives.hpp"
#include "stridewise/creation.hpp"

namespace stridewise::random {
namespace {

using std::uint32_t;
using std::uint64_t;

// An array is drawn in chunks, and each chunk owns a range of the stream's counters. So chunks are
// independent of each other, also where a rejected word makes one use more than its neighbours.
// These two numbers fix the sequences: changing them changes every seeded result.
constexpr int64_t chunk_size = 1024;
constexpr uint64_t blocks_per_chunk = 4096;

/// The cost of one element, in `parallel_for`'s units.
constexpr int64_t element_work = 64;

struct Chunk {
  Stream stream;
  int64_t first;  ///< The position of its first element in the array.
  int64_t count;

  char* place_in(const Tensor& dense) const { return dense.bytes() + first * dense.itemsize(); }
};

template <class Visit>
void for_each_chunk(Stream stream, int64_t size, decltype(parallel_for) run, const Visit& visit) {
  run(count_steps(size, chunk_size), chunk_size * element_work, [&](int64_t begin, int64_t end) {
    for (int64_t first = begin * chunk_size; first < end * chunk_size; first += chunk_size) {
      visit(Chunk{stream, first, smaller(chunk_size, size - first)});
    }
  });
}

/// A chunk's random bits, a buffer at a time.
class RandomBits {
 public:
  RandomBits(const Chunk& chunk, int64_t word_bytes)
      : stream_(chunk.stream),
        next_block_(static_cast<uint64_t>(chunk.first / chunk_size) * blocks_per_chunk),
        blocks_(count_steps(chunk.count * word_bytes, kernels::random_block_bytes)) {
    refill();
  }

  /// A word for each element of the chunk.
  char* words() { return buffer_; }

  /// A number below `bound`, where 0 stands for the whole range of `Word`. This is Lemire's method:
  /// the upper half of a product, drawn again in the few cases that would favour some numbers.
  template <class Word>
  [[gnu::always_inline]] Word below(Word bound) {
    using Product = std::conditional_t<sizeof(Word) == 4, uint64_t, __uint128_t>;
    if (bound == 0) return next<Word>();
    Product product = Product{next<Word>()} * bound;
    if (static_cast<Word>(product) < bound) [[unlikely]] {
      const Word excess = (0 - bound) % bound;
      while (static_cast<Word>(product) < excess) product = Product{next<Word>()} * bound;
    }
    return static_cast<Word>(product >> (8 * sizeof(Word)));
  }

 private:
  static constexpr int64_t spare_blocks = 16;

  void refill() {
    kernels::random_kernels().philox(buffer_, stream_.key, stream_.number, next_block_, blocks_);
    next_block_ += blocks_;
    position_ = buffer_;
    end_ = buffer_ + blocks_ * kernels::random_block_bytes;
    blocks_ = spare_blocks;
  }

  template <class Word>
  [[gnu::always_inline]] Word next() {
    if (position_ == end_) [[unlikely]] {
      refill();
    }
    Word word;
    std::memcpy(&word, position_, sizeof(Word));
    position_ += sizeof(Word);
    return word;
  }

  Stream stream_;
  uint64_t next_block_;
  int64_t blocks_;
  const char* position_ = nullptr;
  const char* end_ = nullptr;
  alignas(64) char buffer_[chunk_size * sizeof(uint64_t) +
                           int64_t{kernels::random_slack_blocks} * kernels::random_block_bytes];
};

const kernels::SampleLoops& sample_loops(DType dtype) {
  const kernels::RandomKernels& table = kernels::random_kernels();
  return dtype == DType::float32 ? table.float32 : table.float64;
}

Tensor sample(Stream stream, Spec<int64_t>&& spec, kernels::SampleLoop loop, double shift,
              double scale) {
  Tensor result = allocate(std::move(spec));
  for_each_chunk(stream, result.size(), parallel_for, [&](const Chunk& chunk) {
    RandomBits bits(chunk, result.itemsize());
    loop(bits.words(), chunk.count, shift, scale);
    std::memcpy(chunk.place_in(result), bits.words(), chunk.count * result.itemsize());
  });
  return result;
}

/// What `below` gives for a whole chunk, in vectors, unless it would reject a word.
template <class Word>
bool scale_without_rejection(uint64_t* to, const char* words, int64_t count, uint64_t lowest,
                             Word bound) {
  if constexpr (sizeof(Word) == 4) {
    return kernels::random_kernels().scale_words(to, words, count, lowest, bound) >=
           (0 - bound) % bound;
  }
  return false;
}

template <class Word>
void fill_integers(Stream stream, const Tensor& result, uint64_t lowest, Word bound) {
  const kernels::CastLoop cast = kernels::cast_loop(DType::uint64, result.dtype());
  for_each_chunk(stream, result.size(), parallel_for, [=, &result](const Chunk& chunk) {
    RandomBits bits(chunk, sizeof(Word));
    uint64_t values[chunk_size];
    if (!scale_without_rejection(values, bits.words(), chunk.count, lowest, bound)) {
      for (int64_t i = 0; i < chunk.count; ++i) values[i] = lowest + bits.below(bound);
    }
    cast(chunk.place_in(result), reinterpret_cast<char*>(values), chunk.count);
  });
}

/// Fisher and Yates's shuffle, growing from the front. A chunk's places are drawn ahead of its
/// moves, so that the cache misses of those overlap.
Tensor shuffled_range(Stream stream, int64_t length) {
  Tensor result = empty({length}, DType::int64);
  auto* items = reinterpret_cast<int64_t*>(result.bytes());
  for_each_chunk(stream, length, serial_for, [&](const Chunk& chunk) {
    RandomBits bits(chunk, sizeof(uint64_t));
    uint64_t places[chunk_size];
    for (int64_t i = 0; i < chunk.count; ++i) places[i] = bits.below<uint64_t>(chunk.first + i + 1);
    for (int64_t i = 0; i < chunk.count; ++i) {
      items[chunk.first + i] = chunk.first + i;
      std::swap(items[chunk.first + i], items[places[i]]);
    }
  });
  return result;
}

/// Up to this share of a range, drawing again after a repeat beats shuffling all of it.
constexpr int64_t sparse_sample_ratio = 8;

Tensor sparse_sample(Stream stream, int64_t length, int64_t count) {
  Tensor result = empty({count}, DType::int64);
  auto* items = reinterpret_cast<uint64_t*>(result.bytes());
  // An open hash set of the items plus one. They are random already, so they are their own hashes.
  const int64_t slots = int64_t{4} << (63 - __builtin_clzll(count | 1));
  const Tensor table = zeros({slots}, DType::uint64);
  auto* seen = reinterpret_cast<uint64_t*>(table.bytes());
  const auto is_new = [&](uint64_t item) {
    uint64_t slot = item & (slots - 1);
    while (seen[slot] != 0 && seen[slot] != item + 1) slot = (slot + 1) & (slots - 1);
    return std::exchange(seen[slot], item + 1) == 0;
  };
  for_each_chunk(stream, count, serial_for, [&](const Chunk& chunk) {
    RandomBits bits(chunk, sizeof(uint64_t));
    for (int64_t i = chunk.first; i < chunk.first + chunk.count; i += is_new(items[i]) ? 1 : 0) {
      items[i] = bits.below<uint64_t>(length);
    }
  });
  return result;
}

/// Names the first offender, whichever thread met one.
[[noreturn]] void fail_improbable(const Tensor& dense) {
  const kernels::CastLoop cast = kernels::cast_loop(dense.dtype(), DType::float64);
  double value = 0;
  serial_for(dense.size(), element_work, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end && value >= 0 && value <= 1; ++i) {
      cast(reinterpret_cast<char*>(&value), dense.bytes() + i * dense.itemsize(), 1);
    }
  });
  fail<ValueError>({"probabilities must be in [0, 1], but got ", value});
}

}  // namespace

Tensor uniform(Stream stream, const Shape& shape, DType dtype, double low, double high) {
  return sample(stream, Uniform::infer<Tensor>(stream, shape, dtype, low, high),
                sample_loops(dtype).uniform, low, high - low);
}

Tensor normal(Stream stream, const Shape& shape, DType dtype, double mean, double deviation) {
  return sample(stream, Normal::infer<Tensor>(stream, shape, dtype, mean, deviation),
                sample_loops(dtype).normal, mean, deviation);
}

Tensor exponential(Stream stream, const Shape& shape, DType dtype, double mean) {
  return sample(stream, Exponential::infer<Tensor>(stream, shape, dtype, mean),
                sample_loops(dtype).exponential, 0, mean);
}

Tensor integers(Stream stream, const Shape& shape, Scalar lowest, Scalar highest, DType dtype) {
  Tensor result = allocate(Integers::infer<Tensor>(stream, shape, lowest, highest, dtype));
  const __int128_t first = exact_value(lowest);
  const __int128_t choices = exact_value(highest) - first + 1;
  // Half words serve until their rejections cost more than they save.
  if (choices <= 1 << 26) {
    fill_integers(stream, result, static_cast<uint64_t>(first), static_cast<uint32_t>(choices));
  } else {
    fill_integers(stream, result, static_cast<uint64_t>(first), static_cast<uint64_t>(choices));
  }
  return result;
}

Tensor integers_up_to(Stream stream, const Tensor& highest) {
  Tensor result = allocate(IntegersUpTo::infer(stream, highest));
  copy_elements(result, highest);
  for_each_chunk(stream, result.size(), parallel_for, [&](const Chunk& chunk) {
    RandomBits bits(chunk, sizeof(uint64_t));
    auto* values = reinterpret_cast<uint64_t*>(chunk.place_in(result));
    for (int64_t i = 0; i < chunk.count; ++i) values[i] = bits.below<uint64_t>(values[i] + 1);
  });
  return result;
}

Tensor permutation(Stream stream, int64_t length, std::optional<int64_t> count) {
  const int64_t wanted = Permutation::infer<Tensor>(stream, length, count).layout.shape[0];
  if (wanted <= length / sparse_sample_ratio) return sparse_sample(stream, length, wanted);
  const Tensor all = shuffled_range(stream, length);
  return wanted == length ? all : copy(with_layout(all, {{wanted}, all.strides()}));
}

Tensor bernoulli(Stream stream, const Tensor& probabilities) {
  const DType dtype = Bernoulli::infer(stream, probabilities).dtype;
  const DType computed = promote_types(dtype, DType::float32);
  const Tensor dense = ascontiguousarray(probabilities, computed);
  const Tensor result = empty(dense.shape(), computed);
  const kernels::BernoulliLoop loop = sample_loops(computed).bernoulli;
  for_each_chunk(stream, result.size(), parallel_for, [&](const Chunk& chunk) {
    RandomBits bits(chunk, result.itemsize());
    if (!loop(chunk.place_in(result), bits.words(), chunk.place_in(dense), chunk.count)) {
      fail_improbable(dense);
    }
  });
  return ascontiguousarray(result, dtype);
}

}  // namespace stridewise::random
