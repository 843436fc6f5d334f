// Sorts without comparing, where keys can take few values.
#pragma once

#include <cstdint>

#include "kernels/sorting/sort_keys.hpp"

namespace stridewise {

/// Writes the positions that sort keys stably. Each `(key - low) >> shift` is below `values`.
template <class Key>
void order_by_counting(std::int64_t* positions, const Key* keys, std::int64_t count,
                       kernels::WordFormat format, std::int64_t values);

/// Writes the sorted elements of bool, int8 or uint8.
void sort_bytes(char* to, const char* from, std::int64_t count, DType dtype, bool descending);

}  // namespace stridewise
