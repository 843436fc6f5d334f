#include "kernels/moving/offsets.hpp"

#include "core/dispatch_dtype.hpp"
#include "kernels/moving/short_copy.hpp"
#include "kernels/vectors/prefetch.hpp"
#include "kernels/vectors/vector.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {
namespace {

using std::int64_t;
using std::uint64_t;

/// Scalar loops follow these, and the widest vectors would lower some processors' clock for them.
constexpr int index_lanes = lanes<uint64_t> < 4 ? lanes<uint64_t> : 4;
using IndexVector = Vector<uint64_t, index_lanes>;

/// Volatile, so that the value that is checked is the one that is used, whatever other threads do.
template <class T>
STRIDEWISE_INLINE T load_once(const char* from) {
  struct [[gnu::packed, gnu::may_alias]] Unaligned {
    T value;
  };
  return reinterpret_cast<const volatile Unaligned*>(from)->value;
}

/// `Word` is uint64 or a vector of them. The sign bit of `errors` gathers the failed bounds checks.
template <bool Shifts, class Word>
STRIDEWISE_INLINE void resolve_at(int64_t i, int64_t* offsets, const int64_t* base,
                                  const char* indices, IndexedAxis axis, Word& errors) {
  Word index = load_once<Word>(indices + 8 * i);
  index += (0 - (index >> 63)) & static_cast<uint64_t>(axis.wrap);
  errors |= index | (static_cast<uint64_t>(axis.size - 1) - index);
  Word offset =
      Shifts ? index << __builtin_ctzll(axis.stride) : index * static_cast<uint64_t>(axis.stride);
  if (base) offset += load<Word>(base + i);
  store(offsets + i, offset);
}

template <bool Shifts>
bool resolve_all(int64_t* offsets, const int64_t* base, const char* indices, int64_t count,
                 IndexedAxis axis) {
  int64_t i = 0;
  uint64_t errors = 0;
  // Two lanes without a 64-bit multiplication are slower than one with it.
  if constexpr (constexpr int width = index_lanes; width > 2) {
    IndexVector lane_errors{};
    for (; i + width <= count; i += width) {
      prefetch_stream<sizeof(IndexVector)>(indices + 8 * i);
      resolve_at<Shifts>(i, offsets, base, indices, axis, lane_errors);
    }
    for (int lane = 0; lane < width; ++lane) errors |= lane_errors[lane];
  }
  for (; i < count; ++i) resolve_at<Shifts>(i, offsets, base, indices, axis, errors);
  return errors >> 63 == 0;
}

bool index_offsets(int64_t* offsets, const int64_t* base, const char* indices, int64_t count,
                   IndexedAxis axis) {
  // Vectors multiply 64-bit integers slowly, and most strides are powers of two.
  const bool shifts = axis.stride > 0 && (axis.stride & (axis.stride - 1)) == 0;
  return (shifts ? resolve_all<true> : resolve_all<false>)(offsets, base, indices, count, axis);
}

/// Sign bits gather the failures, since narrow vectors cannot compare 64-bit integers.
bool is_ascending(const char* indices, int64_t count) {
  uint64_t errors = 0;
  const auto check = [&]<class Word>(int64_t i, Word& found) {
    const auto index = load<Word>(indices + 8 * i);
    found |= index | (index - load<Word>(indices + 8 * (i - 1)) - 1);
  };
  IndexVector lane_errors{};
  int64_t i = 1;
  for (; i + index_lanes <= count; i += index_lanes) {
    prefetch_stream<sizeof(IndexVector)>(indices + 8 * i);
    check(i, lane_errors);
  }
  for (int lane = 0; lane < index_lanes; ++lane) errors |= lane_errors[lane];
  for (; i < count; ++i) check(i, errors);
  return errors >> 63 == 0;
}

/// How many items ahead memory is asked for: about as many misses as a core keeps in flight.
constexpr int64_t items_ahead = 16;
constexpr int64_t rows_ahead = 6;
constexpr int64_t result_bytes_ahead = 1024;

void gather(char* to, const char* from, const int64_t* offsets, int64_t count, int64_t item_bytes) {
  with_copier(item_bytes, [&]<class Copy>(Copy copy) {
    int64_t i = 0;
    if constexpr (std::is_same_v<Copy, LongCopy>) {
      for (; i + rows_ahead < count; ++i) {
        prefetch_row(from + offsets[i + rows_ahead], item_bytes);
        copy(to + i * item_bytes, from + offsets[i]);
      }
    }
    constexpr int64_t group = 8;
    for (; i + group <= count; i += group) {
      prefetch<Prefetch::to_write>(to + i * item_bytes, result_bytes_ahead);
#pragma GCC unroll 8
      for (int64_t j = i; j < i + group; ++j) copy(to + j * item_bytes, from + offsets[j]);
    }
    for (; i < count; ++i) copy(to + i * item_bytes, from + offsets[i]);
  });
}

/// Stores leave the core in order, so without a prefetch each miss would wait for the one before.
void scatter(char* to, const int64_t* offsets, const char* from, int64_t from_step, int64_t count,
             int64_t item_bytes) {
  with_copier(item_bytes, [&]<class Copy>(Copy copy) {
    constexpr bool is_long = std::is_same_v<Copy, LongCopy>;
    constexpr int64_t ahead = is_long ? rows_ahead : items_ahead;
    int64_t i = 0;
    for (; i + ahead < count; ++i) {
      prefetch_row<Prefetch::to_write>(to + offsets[i + ahead], is_long ? item_bytes : 1);
      copy(to + offsets[i], from + i * from_step);
    }
    for (; i < count; ++i) copy(to + offsets[i], from + i * from_step);
  });
}

/// Pages are hashed, so that regular patterns of indices are shared out evenly too.
constexpr uint64_t golden_ratio = 40503;

#if defined(__AVX2__) && !defined(__AVX512F__)
/// For each choice among four offsets, the order of words that brings the chosen to the front.
constexpr struct Compressions {
  constexpr Compressions() {
    for (int choice = 0; choice < 16; ++choice) {
      for (int word = 0, next = 0; word < 8; ++word) {
        if (choice >> (word / 2) & 1) words[choice][next++] = word;
      }
    }
  }

  int words[16][8] = {};
} compressions;
#endif

/// `Word` is uint64 or a vector of them. The result is below 2**16 times the number of owners.
template <class Word>
STRIDEWISE_INLINE Word scaled_owner(Word address, uint64_t owners) {
  return ((address >> 14 & 0xffff) * golden_ratio & 0xffff) * (owners & 0xffff);
}

int64_t owned_items(int64_t* kept, int64_t* kept_steps, const char* base, const int64_t* offsets,
                    int64_t count, int64_t step, Owners owners) {
  const auto start = reinterpret_cast<std::uintptr_t>(base);
  const auto first = static_cast<uint64_t>(owners.begin) << 16;
  const auto range = static_cast<uint64_t>(owners.end - owners.begin) << 16;
  int64_t found = 0;
  int64_t i = 0;
#ifdef __AVX512F__
  for (auto steps = __m512i{0, 1, 2, 3, 4, 5, 6, 7} * step; i + 8 <= count; i += 8) {
    const auto run = load<Vector<uint64_t>>(offsets + i);
    const __mmask8 is_owned =
        _mm512_cmplt_epu64_mask(__m512i(scaled_owner(run + start, owners.count) - first),
                                _mm512_set1_epi64(static_cast<int64_t>(range)));
    store(kept + found, _mm512_maskz_compress_epi64(is_owned, __m512i(run)));
    store(kept_steps + found, _mm512_maskz_compress_epi64(is_owned, steps));
    found += __builtin_popcount(is_owned);
    steps += 8 * step;
  }
#elif defined(__AVX2__)
  for (auto steps = __m256i{0, 1, 2, 3} * step; i + 4 <= count; i += 4) {
    const auto run = load<Vector<uint64_t>>(offsets + i);
    // As `scaled_owner`, whose factors have 16 bits: wider products are slow here.
    const __m256i hash =
        _mm256_mullo_epi16(__m256i((run + start) >> 14 & 0xffff), _mm256_set1_epi64x(golden_ratio));
    const auto place =
        Vector<uint64_t>(_mm256_mul_epu32(hash, _mm256_set1_epi64x(owners.count & 0xffff))) - first;
    const int is_owned = _mm256_movemask_pd(__m256d(~place & (place - range)));
    const __m256i order = load<__m256i>(compressions.words[is_owned]);
    store(kept + found, _mm256_permutevar8x32_epi32(__m256i(run), order));
    store(kept_steps + found, _mm256_permutevar8x32_epi32(steps, order));
    found += __builtin_popcount(is_owned);
    steps += 4 * step;
  }
#endif
  for (; i < count; ++i) {
    kept[found] = offsets[i];
    kept_steps[found] = i * step;
    found += scaled_owner<uint64_t>(offsets[i] + start, owners.count) - first < range;
  }
  return found;
}

/// Keeps a table of 256 bytes in registers. Returns how many indices it did.
int64_t look_up_bytes([[maybe_unused]] char* to, [[maybe_unused]] const char* table,
                      [[maybe_unused]] const char* indices, [[maybe_unused]] int64_t count) {
  int64_t i = 0;
#if defined(__AVX512BW__)
  // Without a byte permutation, pick the word that holds the byte and shift it into place.
  using Words = Vector<std::uint16_t>;
  const __m512i parts[] = {load<__m512i>(table), load<__m512i>(table + 64),
                           load<__m512i>(table + 128), load<__m512i>(table + 192)};
  const auto find = [&](Words index) {
    const auto word = __m512i(index >> 1);
    const __m512i found =
        _mm512_mask_blend_epi16(_mm512_movepi16_mask(__m512i(index << 8)),
                                _mm512_permutex2var_epi16(parts[0], word, parts[1]),
                                _mm512_permutex2var_epi16(parts[2], word, parts[3]));
    return Words(found) >> ((index & 1) << 3);
  };
  for (; i + 64 <= count; i += 64) {
    const auto pairs = load<Words>(indices + i);
    store(to + i, (find(pairs) & 0xff) | (find(pairs >> 8) << 8));
  }
#elif defined(__AVX2__)
  // A shuffle gives 0 where the index has its top bit set, so 16 of them are ORed together.
  for (; i + 32 <= count; i += 32) {
    auto index = load<__m256i>(indices + i);
    __m256i found{};
#pragma GCC unroll 16
    for (int part = 0; part < 256; part += 16) {
      found |= _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(load<__m128i>(table + part)),
                                   _mm256_adds_epu8(index, _mm256_set1_epi8(0x70)));
      index = _mm256_sub_epi8(index, _mm256_set1_epi8(16));
    }
    store(to + i, found);
  }
#elif defined(__aarch64__)
  // One instruction looks up in a quarter of the table, and leaves other indices' lanes alone.
  const uint8x16x4_t parts[] = {load<uint8x16x4_t>(table), load<uint8x16x4_t>(table + 64),
                                load<uint8x16x4_t>(table + 128), load<uint8x16x4_t>(table + 192)};
  for (; i + 16 <= count; i += 16) {
    const auto index = load<uint8x16_t>(indices + i);
    uint8x16_t found = vqtbl4q_u8(parts[0], index);
    found = vqtbx4q_u8(found, parts[1], index - 64);
    found = vqtbx4q_u8(found, parts[2], index - 128);
    store(to + i, vqtbx4q_u8(found, parts[3], index - 192));
  }
#endif
  return i;
}

void look_up(char* to, const char* table, const char* indices, int64_t count, int itemsize) {
  const int64_t done = itemsize == 1 ? look_up_bytes(to, table, indices, count) : 0;
  visit_itemsize(itemsize, [&]<class T>() {
#pragma GCC unroll 4
    for (int64_t i = done; i < count; ++i) {
      store(to + i * sizeof(T), load<T>(table + static_cast<std::uint8_t>(indices[i]) * sizeof(T)));
    }
  });
}

}  // namespace

const OffsetKernels& offset_kernels() {
  static constexpr OffsetKernels table{index_offsets, is_ascending, gather,
                                       scatter,       owned_items,  look_up};
  return table;
}

}  // namespace stridewise::kernels::STRIDEWISE_TARGET
