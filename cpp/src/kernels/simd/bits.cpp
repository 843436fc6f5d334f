#include "kernels/moving/bits.hpp"

#include "kernels/vectors/truth_bits.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {
namespace {

void pack(char* packed, const char* truths, int64_t count, bool is_first_highest) {
  int64_t i = 0;
#if defined(__AVX512BW__)
  const auto in_order = __m512i(splat<Vector<uint64_t>>(0x0706050403020100) +
                                Vector<uint64_t>{0, 1, 0, 1, 0, 1, 0, 1} * (8 * every_byte));
  const __m512i order = in_order ^ _mm512_set1_epi8(is_first_highest ? 7 : 0);
  for (; i + 8 <= count; i += 8) {
    const __m512i bytes = _mm512_shuffle_epi8(load<__m512i>(truths + 8 * i), order);
    store<uint64_t>(packed + i, _mm512_test_epi8_mask(bytes, bytes));
  }
#endif
  // The product collects the eight bits in its top byte.
  const uint64_t collector = is_first_highest ? rising_bits : falling_bits;
  STRIDEWISE_INDEPENDENT
  for (; i < count; ++i) {
    packed[i] = static_cast<char>(as_truths(load<uint64_t>(truths + 8 * i)) * collector >> 56);
  }
}

void unpack(char* truths, const char* packed, int64_t count, bool is_first_highest) {
  const uint64_t selector = is_first_highest ? falling_bits : rising_bits;
  STRIDEWISE_INDEPENDENT
  for (int64_t i = 0; i < count; ++i) {
    store(truths + 8 * i, as_truths(static_cast<std::uint8_t>(packed[i]) * every_byte & selector));
  }
}

}  // namespace

const BitKernels& bit_kernels() {
  static constexpr BitKernels table{pack, unpack};
  return table;
}

}  // namespace stridewise::kernels::STRIDEWISE_TARGET
