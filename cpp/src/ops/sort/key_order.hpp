// Finds the positions that sort or partition keys.
//
// Each key is packed with its position into one int64 word, so that the vector sort of plain words
// is also a stable indirect sort. Where a key does not fit, its leading bits do, and the few runs
// that tie in those are ordered afterwards.
#pragma once

#include <cstdint>

#include "ops/sort/key_sort.hpp"

namespace stridewise {

/// A row of keys. `second` breaks ties, unless it is null.
template <class Key>
struct KeyRow {
  const Key* first;
  const Key* second;
  std::int64_t count;
};

/// Writes the positions from 0 to `count - 1`, or those backwards.
void write_range(std::int64_t* positions, std::int64_t count, bool falls = false);

/// Writes the first `wanted` positions in stable sorted order, at least one. `positions` has room
/// for the whole row.
template <class Key>
void order_keys(std::int64_t* positions, KeyRow<Key> row, std::int64_t wanted);

/// Writes the positions that partition the row around each of `ranks`.
template <class Key>
void partition_keys(std::int64_t* positions, KeyRow<Key> row, Ranks ranks);

}  // namespace stridewise
