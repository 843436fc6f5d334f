#include "kernels/sorting/sort_keys.hpp"

#include "kernels/vectors/element.hpp"
#include "kernels/vectors/float_bits.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {
namespace {

using std::int32_t;
using std::int64_t;

template <class T>
using KeyOf = std::conditional_t<itemsize(real_dtype(dtype_of<T>)) == 8, int64_t, int32_t>;

template <class T>
struct FloatKeys : FloatBits<T> {
  using Float = FloatBits<T>;
  using Key = KeyOf<T>;

  /// `flip` has all bits set for a descending order, and none otherwise.
  static STRIDEWISE_INLINE Key to_key(Key bits, Key flip) {
    const Key size = Float::size(bits);
    const Key key = (bits ^ flip) < 0 ? -size : size;
    return size > Float::infinity ? Float::nan : key;
  }

  static STRIDEWISE_INLINE Key from_key(Key key, Key flip) {
    const Key size = key < 0 ? -key : key;
    return size | (((key == 0) | (key == Float::nan)) ? 0 : (key ^ flip) & Float::sign);
  }
};

/// What is xored with an integer to give its key.
template <class T>
STRIDEWISE_INLINE KeyOf<T> integer_mask(KeyOf<T> flip) {
  constexpr bool needs_bias = std::is_unsigned_v<T> && sizeof(T) >= 4;
  constexpr KeyOf<T> top_bit = std::numeric_limits<KeyOf<T>>::min();
  return needs_bias ? flip ^ top_bit : flip;
}

/// NumPy's order: numbers without NaN, those with it in the imaginary part, in the real, in both.
template <class Part, class Key>
void encode_complex(Key* keys, Key* second, const char* elements, int64_t count, Key flip) {
  using Float = FloatKeys<Part>;
  STRIDEWISE_INDEPENDENT
  for (int64_t i = 0; i < count; ++i) {
    const Key re = Float::to_key(read<Key>(elements, 2 * i), flip);
    const Key im = Float::to_key(read<Key>(elements, 2 * i + 1), flip);
    keys[i] = re == Float::nan ? re + 1 : im == Float::nan ? im : re;
    second[i] = im == Float::nan ? re : im;
  }
}

template <class T, class Key>
Encoding encode_floats(Key* keys, const char* elements, int64_t count, Key flip) {
  using Float = FloatKeys<T>;
  Key changed_bits = 0;
  Key lost_bits = 0;
  STRIDEWISE_INDEPENDENT
  for (int64_t i = 0; i < count; ++i) {
    const Key bits = read<typename Float::Stored>(elements, i);
    const Key key = Float::to_key(bits, flip);
    keys[i] = key;
    changed_bits |= bits ^ key;
    lost_bits |= (bits ^ key) & -Key((key == 0) | (key == Float::nan));
  }
  if (lost_bits) return Encoding::lossy;
  return changed_bits ? Encoding::reversible : Encoding::verbatim;
}

template <class Key>
Encoding encode(Key* keys, Key* second, const char* elements, int64_t count, DType dtype,
                bool descending) {
  const Key flip = descending ? -1 : 0;
  return visit_dtype(dtype, [=]<class T>() {
    if constexpr (!std::is_same_v<KeyOf<T>, Key>) {
      return Encoding::lossy;
    } else if constexpr (ComplexNumber<T>) {
      encode_complex<typename T::value_type>(keys, second, elements, count, flip);
      return Encoding::lossy;
    } else if constexpr (is_inexact(dtype_of<T>)) {
      return encode_floats<T>(keys, elements, count, flip);
    } else {
      const Key mask = integer_mask<T>(flip);
      STRIDEWISE_INDEPENDENT
      for (int64_t i = 0; i < count; ++i) keys[i] = static_cast<Key>(read<T>(elements, i)) ^ mask;
      return mask ? Encoding::reversible : Encoding::verbatim;
    }
  });
}

template <class T, class Key>
void decode_as(char* elements, const Key* keys, int64_t count, Key flip) {
  STRIDEWISE_INDEPENDENT
  for (int64_t i = 0; i < count; ++i) {
    if constexpr (is_inexact(dtype_of<T>)) {
      using Float = FloatKeys<T>;
      write(elements, i, static_cast<typename Float::Stored>(Float::from_key(keys[i], flip)));
    } else {
      write(elements, i, static_cast<T>(keys[i] ^ integer_mask<T>(flip)));
    }
  }
}

template <class Key>
void decode(char* elements, const Key* keys, int64_t count, DType dtype, bool descending) {
  visit_dtype(dtype, [=]<class T>() {
    if constexpr (std::is_same_v<KeyOf<T>, Key> && !ComplexNumber<T>) {
      decode_as<T, Key>(elements, keys, count, descending ? -1 : 0);
    }
  });
}

template <class T>
void restore_as(char* decoded, const char* original, int64_t count) {
  using Float = FloatKeys<T>;
  using Bits = typename Float::Stored;
  int64_t next_zero = 0;
  int64_t next_nan = 0;
  const auto replace_next = [=](int64_t& next, KeyOf<T> placeholder, Bits bits) {
    while (next < count && read<Bits>(decoded, next) != placeholder) ++next;
    if (next < count) write(decoded, next++, bits);
  };
  for (int64_t i = 0; i < count; ++i) {
    const Bits bits = read<Bits>(original, i);
    const KeyOf<T> size = Float::size(bits);
    if (size == 0) replace_next(next_zero, 0, bits);
    if (size > Float::infinity) replace_next(next_nan, Float::nan, bits);
  }
}

void restore_zeros_and_nans(char* decoded, const char* original, int64_t count, DType dtype) {
  visit_dtype(dtype, [=]<class T>() {
    if constexpr (kind(dtype_of<T>) == Kind::floating) restore_as<T>(decoded, original, count);
  });
}

template <class Key>
KeyBounds<Key> bounds(const Key* keys, int64_t count) {
  const Key first = keys[0];
  Key low = first;
  Key high = first;
  Key varying_bits = 0;
  for (int64_t i = 0; i < count; ++i) {
    low = keys[i] < low ? keys[i] : low;
    high = keys[i] > high ? keys[i] : high;
    varying_bits |= keys[i] ^ first;
  }
  return {low, high, varying_bits};
}

template <class Word, class Key>
void pack(Word* words, const Key* keys, int64_t begin, int64_t end, WordFormat format) {
  using Unsigned = std::make_unsigned_t<Key>;
  auto position = static_cast<Word>(begin);
  STRIDEWISE_INDEPENDENT
  for (int64_t i = begin; i < end; ++i, ++position) {
    const Unsigned distance = static_cast<Unsigned>(keys[i]) - static_cast<Unsigned>(format.low);
    words[i] = static_cast<Word>(distance >> format.shift) << format.position_bits | position;
  }
}

template <class Word>
void unpack(int64_t* positions, const Word* words, int64_t count, Word mask) {
  STRIDEWISE_INDEPENDENT
  for (int64_t i = 0; i < count; ++i) positions[i] = words[i] & mask;
}

template <class Key>
constexpr KeyKernels<Key> kernels_for{encode<Key>,        decode<Key>,        bounds<Key>,
                                      pack<int64_t, Key>, pack<int32_t, Key>, unpack<Key>};

}  // namespace

const SortKeyKernels& sort_key_kernels() {
  static constexpr SortKeyKernels table{kernels_for<int32_t>, kernels_for<int64_t>,
                                        restore_zeros_and_nans};
  return table;
}

}  // namespace stridewise::kernels::STRIDEWISE_TARGET
