// Turns elements into keys: signed integers that compare as the elements sort. Two widths of key
// then serve all dtypes and both directions.
#pragma once

#include <cstdint>

#include "kernels/target.hpp"
#include "stridewise/dtype.hpp"

namespace stridewise::kernels {

/// How keys relate to their elements, from the closest to the loosest.
enum class Encoding : std::uint8_t {
  verbatim,    ///< Keys as wide as the elements have the same bits.
  reversible,  ///< `decode` gives back the same bits.
  lossy,
};

/// What is known about a run of keys.
template <class Key>
struct KeyBounds {
  Key low;
  Key high;
  Key varying_bits;  ///< The bits in which some two keys differ.
};

/// A word is `((key - low) >> shift) << position_bits | position`.
struct WordFormat {
  std::int64_t low;
  int shift;
  int position_bits;
};

/// `Key` is int64 for dtypes whose real part has 8 bytes, and int32 for the others.
template <class Key>
struct KeyKernels {
  /// Both zeros get one key, and all NaNs another, which is the last in either direction. Only
  /// complex numbers have `second` keys, which break ties.
  Encoding (*encode)(Key* keys, Key* second, const char* elements, std::int64_t count, DType dtype,
                     bool descending);

  /// The inverse, for real dtypes. The runs are apart, or the same memory if the sizes are equal.
  void (*decode)(char* elements, const Key* keys, std::int64_t count, DType dtype, bool descending);

  /// The bounds of at least one key.
  KeyBounds<Key> (*bounds)(const Key* keys, std::int64_t count);

  /// Writes `words[i]` from `keys[i]` for `i` in [begin, end).
  void (*pack)(std::int64_t* words, const Key* keys, std::int64_t begin, std::int64_t end,
               WordFormat format);
  void (*pack_narrow)(std::int32_t* words, const Key* keys, std::int64_t begin, std::int64_t end,
                      WordFormat format);

  /// Keeps the bits `mask` of words as wide as `Key`. The runs are apart or the same memory.
  void (*unpack)(std::int64_t* positions, const Key* words, std::int64_t count, Key mask);
};

struct SortKeyKernels : KeyKernels<std::int32_t>, KeyKernels<std::int64_t> {
  /// Gives the zeros and NaNs among decoded floats the bits of those in `original`, in order.
  void (*restore_zeros_and_nans)(char* decoded, const char* original, std::int64_t count,
                                 DType dtype);
};

STRIDEWISE_KERNEL_TABLE(SortKeyKernels, sort_key_kernels)

template <class Key>
const KeyKernels<Key>& key_kernels() {
  return sort_key_kernels();
}

}  // namespace stridewise::kernels
