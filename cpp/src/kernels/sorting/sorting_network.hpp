// Sorts up to 16 or 32 vectors of keys in registers, without a branch.
//
// The vectors are the rows of a matrix that is sorted column after column, because most steps then
// compare whole rows and need no shuffle. A transposition at the end gives the order of memory.
#pragma once

#include <utility>

#include "kernels/sorting/key_vector.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {

template <class Key>
class SortingNetwork {
 public:
  using Row = KeyVector<Key>;
  static constexpr int width = key_lanes<Key>;
  /// AVX-512 has the registers for 32 rows, which its wide keys need to make 256.
  static constexpr int max_rows = vector_bytes == 64 && sizeof(Key) == 8 ? 32 : 16;
  static constexpr int capacity = max_rows * width;

  /// Sorts at most `capacity` keys.
  static void sort(Key* keys, int count) {
    if (count > 16 * width) return sort_memory<max_rows>(keys, count);
    if (count > 8 * width) return sort_memory<16>(keys, count);
    if (count > 4 * width) return sort_memory<8>(keys, count);
    if (count > 2 * width) return sort_memory<4>(keys, count);
    if (count > width) return sort_memory<2>(keys, count);
    if (count > 1) sort_memory<1>(keys, count);
  }

  /// Sorts the lanes of one vector.
  static STRIDEWISE_INLINE Row sorted_lanes(Row row) {
    merge_columns<1, 2>(&row);
    return row;
  }

 private:
  static constexpr std::make_integer_sequence<int, width> each_lane{};

  static STRIDEWISE_INLINE void order(Row& a, Row& b) {
    const Row low = lesser(a, b);
    // A three-way xor runs on more of Intel's ports than a 512-bit maximum does, and in scalar code
    // it keeps the compiler from branching.
    b = width > 1 && vector_bytes < 64 && sizeof(Key) == 4 ? greater(a, b) : a ^ b ^ low;
    a = low;
  }

  template <int Mask, int... Lanes>
  static STRIDEWISE_INLINE Row swap_lanes(Row row, std::integer_sequence<int, Lanes...>) {
    return shuffle<(Lanes ^ Mask)...>(row, row);
  }

  /// The greater key in the lanes whose number has `Bit`, and the lesser in the others.
  template <int Bit, int... Lanes>
  static STRIDEWISE_INLINE Row pick(Row a, Row b, std::integer_sequence<int, Lanes...>) {
#if defined(__AVX512F__)
    constexpr unsigned mask = ((Lanes & Bit ? 1U << Lanes : 0) | ...);
    constexpr int xor_of_all = 0x96;
    const auto low = __m512i(lesser(a, b));
    if constexpr (sizeof(Key) == 4) {
      return Row(_mm512_mask_ternarylogic_epi32(low, mask, __m512i(a), __m512i(b), xor_of_all));
    } else {
      return Row(_mm512_mask_ternarylogic_epi64(low, mask, __m512i(a), __m512i(b), xor_of_all));
    }
#else
    if constexpr (sizeof(Key) == 8) {  // There is no minimum of these, so compare only once.
      return a ^ ((a ^ b) & ((a > b) ^ Row{(Lanes & Bit ? -1 : 0)...}));
    } else {
      return shuffle<(Lanes & Bit ? Lanes + width : Lanes)...>(lesser(a, b), greater(a, b));
    }
#endif
  }

  template <int First, int... Lanes>
  static STRIDEWISE_INLINE Row interleave(Row a, Row b, std::integer_sequence<int, Lanes...>) {
    return shuffle<(First + Lanes / 2 + Lanes % 2 * width)...>(a, b);
  }

  /// Batcher's odd-even merge of the two sorted halves of `Rows` rows, `Step` apart.
  template <int Rows, int Step>
  static STRIDEWISE_INLINE void merge_rows(Row* rows) {
    if constexpr (Rows == 2) {
      order(rows[0], rows[Step]);
    } else {
      merge_rows<Rows / 2, 2 * Step>(rows);
      merge_rows<Rows / 2, 2 * Step>(rows + Step);
#pragma GCC unroll 32
      for (int i = Step; i < (Rows - 1) * Step; i += 2 * Step) order(rows[i], rows[i + Step]);
    }
  }

  template <int Rows>
  static STRIDEWISE_INLINE void sort_columns(Row* rows) {
    if constexpr (Rows > 1) {
      sort_columns<Rows / 2>(rows);
      sort_columns<Rows / 2>(rows + Rows / 2);
      merge_rows<Rows, 1>(rows);
    }
  }

  /// The steps of a bitonic merge between lanes `Distance` apart and closer.
  template <int Distance>
  static STRIDEWISE_INLINE Row finish_lanes(Row row) {
    if constexpr (Distance == 0) {
      return row;
    } else {
      const Row partner = swap_lanes<Distance>(row, each_lane);
      return finish_lanes<Distance / 2>(pick<Distance>(row, partner, each_lane));
    }
  }

  /// The steps of a bitonic merge between rows.
  template <int Rows>
  static STRIDEWISE_INLINE void finish_rows(Row* rows) {
    if constexpr (Rows > 1) {
#pragma GCC unroll 32
      for (int i = 0; i < Rows / 2; ++i) order(rows[i], rows[i + Rows / 2]);
      finish_rows<Rows / 2>(rows);
      finish_rows<Rows / 2>(rows + Rows / 2);
    }
  }

  /// Merges sorted groups of `Columns / 2` columns in pairs, and so on up to the whole matrix.
  template <int Rows, int Columns>
  static STRIDEWISE_INLINE void merge_columns(Row* rows) {
    if constexpr (Columns <= width) {
#pragma GCC unroll 32
      for (int i = 0; i < (Rows + 1) / 2; ++i) {
        const Row mirrored = swap_lanes<Columns - 1>(rows[Rows - 1 - i], each_lane);
        const Row picked = pick<Columns / 2>(rows[i], mirrored, each_lane);
        const Row rest = swap_lanes<Columns - 1>(rows[i] ^ mirrored ^ picked, each_lane);
        rows[Rows - 1 - i] = finish_lanes<Columns / 4>(rest);
        rows[i] = finish_lanes<Columns / 4>(picked);
      }
      finish_rows<Rows>(rows);
      merge_columns<Rows, 2 * Columns>(rows);
    }
  }

  /// Each perfect shuffle moves one bit of the row's number into the lane's.
  template <int Rows, int Left = Rows>
  static STRIDEWISE_INLINE void transpose(Row* rows) {
    Row mixed[Rows];
#pragma GCC unroll 32
    for (int i = 0; i < Rows; i += 2) {
      mixed[i] = interleave<0>(rows[i / 2], rows[(i + Rows) / 2], each_lane);
      mixed[i + 1] = interleave<width / 2>(rows[i / 2], rows[(i + Rows) / 2], each_lane);
    }
#pragma GCC unroll 32
    for (int i = 0; i < Rows; ++i) rows[i] = mixed[i];
    if constexpr (Left > 2) transpose<Rows, Left / 2>(rows);
  }

  /// The keys fill more than half of the rows.
  template <int Rows>
  [[gnu::noinline]] static void sort_memory(Key* keys, int count) {
    Row rows[Rows];
#pragma GCC unroll 32
    for (int i = 0; i < Rows; ++i) {
      const int at = i * width;
      rows[i] = i < Rows / 2 ? load<Row>(keys + at) : load_first(keys + at, count - at);
    }
    sort_columns<Rows>(rows);
    merge_columns<Rows, 2>(rows);
    if constexpr (width > 1 && Rows > 1) transpose<Rows>(rows);
#pragma GCC unroll 32
    for (int i = 0; i < Rows; ++i) {
      const int at = i * width;
      i < Rows / 2 ? store(keys + at, rows[i]) : store_first(keys + at, rows[i], count - at);
    }
  }
};

}  // namespace stridewise::kernels::STRIDEWISE_TARGET
