#include "ops/bit_packing.hpp"

#include <cstring>

#include "kernels/moving/bits.hpp"
#include "loop/parallel.hpp"
#include "ops/fill_rows.hpp"

namespace stridewise {
namespace {

constexpr int64_t packed_byte_work = 9;

void pack_row(char* packed, const char* truths, int64_t length, bool is_first_highest) {
  const auto pack = kernels::bit_kernels().pack;
  const int64_t whole = length / 8;
  parallel_for(whole, packed_byte_work, [=](int64_t begin, int64_t end) {
    pack(packed + begin, truths + 8 * begin, end - begin, is_first_highest);
  });
  if (length % 8 == 0) return;
  char padded[8] = {};
  std::memcpy(padded, truths + 8 * whole, length % 8);
  pack(packed + whole, padded, 1, is_first_highest);
}

}  // namespace

Tensor packbits(const Tensor& a, int64_t axis, BitOrder order) {
  const int along = normalize_axis(axis, a.ndim());
  return fill_rows(allocate(PackBits::infer(a, axis, order)), along, [&](char* packed) {
    const Tensor truths =
        ascontiguousarray(swapaxes(a, along, -1), a.itemsize() == 1 ? a.dtype() : DType::bool_);
    // Rows of whole bytes are one long row.
    const int64_t length = a.shape()[along] % 8 == 0 ? a.size() : a.shape()[along];
    parallel_for(a.size() / length, length + 128, [&](int64_t begin, int64_t end) {
      for (int64_t row = begin; row < end; ++row) {
        pack_row(packed + row * count_steps(length, 8), truths.bytes() + row * length, length,
                 order == BitOrder::big);
      }
    });
  });
}

Tensor unpackbits(const Tensor& a, int64_t axis, BitOrder order) {
  const int along = normalize_axis(axis, a.ndim());
  return fill_rows(allocate(UnpackBits::infer(a, axis, order)), along, [&](char* truths) {
    const Tensor packed = ascontiguousarray(swapaxes(a, along, -1));
    parallel_for(a.size(), packed_byte_work, [&](int64_t begin, int64_t end) {
      kernels::bit_kernels().unpack(truths + 8 * begin, packed.bytes() + begin, end - begin,
                                    order == BitOrder::big);
    });
  });
}

}  // namespace stridewise
