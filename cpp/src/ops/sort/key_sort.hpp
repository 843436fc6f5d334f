// Sorts and selects among int32 or int64 keys, in place.
#pragma once

#include <cstdint>
#include <span>

#include "stridewise/dtype.hpp"

namespace stridewise {

/// The `parallel_for` work of sorting one key, and of one simple pass over it.
inline constexpr std::int64_t sort_work = 64;
inline constexpr std::int64_t key_pass_work = 8;

/// Ascending positions.
using Ranks = std::span<const std::int64_t>;

/// Whether the keys of a dtype are int64 rather than int32.
constexpr bool has_wide_keys(DType dtype) { return itemsize(real_dtype(dtype)) == 8; }

/// Sorts, on several threads if there are many keys.
template <class Key>
void sort_keys(Key* keys, std::int64_t count);

/// Partitions around each of `ranks`. The low bits `ignored` need not be put in order, but the keys
/// that differ only in them from the one at a rank end up side by side.
template <class Key>
void select_keys(Key* keys, std::int64_t count, Ranks ranks, Key ignored = 0);

}  // namespace stridewise
