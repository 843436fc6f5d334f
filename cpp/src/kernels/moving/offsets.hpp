// Loops that turn indices into byte offsets, and that move items by such offsets.
#pragma once

#include <cstdint>

#include "kernels/target.hpp"

namespace stridewise::kernels {

/// Whether an item has the size of some dtype, for which loops are specialized.
inline bool is_itemsize(std::int64_t bytes) { return bytes <= 16 && (bytes & (bytes - 1)) == 0; }

/// The axis that an index array selects from.
struct IndexedAxis {
  std::int64_t size;
  std::int64_t stride;
  std::int64_t wrap;  ///< What is added to a negative index: `size`, or 0 for unsigned indices.
};

/// A loop that keeps some offsets may write this many beyond those that it returns.
inline constexpr int mask_offsets_slack = 8;

/// Memory is dealt out page by page to `count` owners; these are the ones from `begin` to `end`.
struct Owners {
  std::int64_t begin;
  std::int64_t end;
  std::int64_t count;
};

struct OffsetKernels {
  /// `offsets[i] = base[i] + indices[i] * stride`, for dense int64 `indices`, each loaded once.
  /// `base` may be null, or `offsets`. Returns false if an index is out of bounds.
  bool (*index_offsets)(std::int64_t* offsets, const std::int64_t* base, const char* indices,
                        std::int64_t count, IndexedAxis axis);

  /// Whether dense int64 `indices` rise strictly, with none after the first negative.
  bool (*is_ascending)(const char* indices, std::int64_t count);

  /// Copies the items of `item_bytes` at `from + offsets[i]` to a dense run.
  void (*gather)(char* to, const char* from, const std::int64_t* offsets, std::int64_t count,
                 std::int64_t item_bytes);

  /// Copies the items at `from + i * from_step` to `to + offsets[i]`, in order.
  void (*scatter)(char* to, const std::int64_t* offsets, const char* from, std::int64_t from_step,
                  std::int64_t count, std::int64_t item_bytes);

  /// Keeps the `offsets[i]` from `base` that `owners` own, each beside `i * step`, and returns how
  /// many there are. Both outputs need `mask_offsets_slack`.
  std::int64_t (*owned_items)(std::int64_t* kept, std::int64_t* kept_steps, const char* base,
                              const std::int64_t* offsets, std::int64_t count, std::int64_t step,
                              Owners owners);

  /// `to[i] = table[indices[i]]` for byte indices and a dense table of 256 items.
  void (*look_up)(char* to, const char* table, const char* indices, std::int64_t count,
                  int itemsize);
};

STRIDEWISE_KERNEL_TABLE(OffsetKernels, offset_kernels)

}  // namespace stridewise::kernels
