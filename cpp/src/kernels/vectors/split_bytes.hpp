// NEON cannot compress a vector by a mask, but it picks any bytes by a table of positions.
#pragma once

#include "kernels/vectors/vector.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {

/// For each set of `Lanes` bits, the bytes of the lanes whose bit is set, and then of the others.
template <int Lanes, int LaneBytes>
struct SplitBytes {
  constexpr SplitBytes() {
    for (unsigned bits = 0; bits < 1U << Lanes; ++bits) {
      int place = 0;
      for (unsigned side = 0; side < 2; ++side) {
        for (int byte = 0; byte < Lanes * LaneBytes; ++byte) {
          if ((bits >> byte / LaneBytes & 1) != side) positions[bits][place++] = byte;
        }
      }
      counts[bits] = __builtin_popcount(bits);
    }
  }

  alignas(16) std::uint8_t positions[1 << Lanes][Lanes * LaneBytes] = {};
  /// The set bits. AArch64 would count them in a vector register, there and back.
  std::uint8_t counts[1 << Lanes] = {};
};

template <int Lanes, int LaneBytes>
inline constexpr SplitBytes<Lanes, LaneBytes> split_bytes;

}  // namespace stridewise::kernels::STRIDEWISE_TARGET
