#pragma once

#include <algorithm>
#include <limits>

#include "core/function_ref.hpp"
#include "kernels/sorting/search_tree.hpp"
#include "ops/scratch.hpp"

namespace stridewise {

/// Builds and owns a `SearchTree`.
template <class Key>
class KeyTree {
 public:
  /// `write` puts `size` ascending keys where it is told.
  KeyTree(std::int64_t size, FunctionRef<void(Key*)> write) : keys_(capacity(size)) {
    Key* level = keys_.data();
    write(level);
    tree_.size = size;
    for (std::int64_t count = size;; count /= width) {
      tree_.levels[tree_.height++] = level;
      Key* next = level + (count / width + 1) * width;
      std::fill(level + count, next, std::numeric_limits<Key>::max());
      if (count < width) break;
      for (std::int64_t i = 0; i < count / width; ++i) next[i] = level[(i + 1) * width - 1];
      level = next;
    }
  }

  /// The key of a rank; after the last one, the largest `Key`.
  Key operator[](std::int64_t rank) const { return tree_.levels[0][rank]; }

  /// For each needle, the number of keys below it, or with `or_equal` of those up to it.
  void rank(std::int64_t* ranks, const Key* needles, std::int64_t count, bool or_equal) const {
    const kernels::TreeSearch<Key>& search = kernels::search_kernels();
    search.rank(ranks, needles, count, tree_, or_equal);
  }

 private:
  static constexpr std::int64_t width = kernels::keys_per_node<Key>;

  static std::int64_t capacity(std::int64_t count) {
    return (count / width + 1) * width + (count < width ? 0 : capacity(count / width));
  }

  Scratch<Key> keys_;
  kernels::SearchTree<Key> tree_{};
};

}  // namespace stridewise
