// Searches a static tree of keys whose nodes are cache lines, so that a level costs one load and
// one vector comparison where a binary search has three or four dependent loads.
#pragma once

#include <cstdint>

#include "kernels/target.hpp"

namespace stridewise::kernels {

template <class Key>
inline constexpr std::int64_t keys_per_node = 64 / sizeof(Key);

/// `levels[0]` has the sorted keys, and each further level the last key of every node of the one
/// before, up to a single node. All are padded to whole nodes and end in the largest `Key`, which
/// keeps a search inside the tree even if the keys are not sorted.
template <class Key>
struct SearchTree {
  const Key* levels[22];
  int height;
  std::int64_t size;  ///< The number of keys without the padding.
};

template <class Key>
struct TreeSearch {
  /// For each needle, the number of keys below it, or with `or_equal` of those up to it.
  void (*rank)(std::int64_t* ranks, const Key* needles, std::int64_t count,
               const SearchTree<Key>& tree, bool or_equal);
};

struct SearchKernels : TreeSearch<std::int32_t>, TreeSearch<std::int64_t> {};

STRIDEWISE_KERNEL_TABLE(SearchKernels, search_kernels)

}  // namespace stridewise::kernels
