#include "kernels/sorting/search_tree.hpp"

#include "kernels/sorting/key_vector.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {
namespace {

using std::int64_t;

/// Going down a lower tree costs no more than looking near the last rank.
constexpr int min_skipped_height = 3;

template <class Key>
STRIDEWISE_INLINE int64_t count_below(const Key* node, Key needle) {
#if defined(__AVX512F__)
  const auto needles = __m512i(splat<Vector<Key>>(needle));
  return __builtin_popcountll(sizeof(Key) == 4
                                  ? _mm512_cmpgt_epi32_mask(needles, load<__m512i>(node))
                                  : _mm512_cmpgt_epi64_mask(needles, load<__m512i>(node)));
#elif defined(__AVX2__)
  const auto front = __m256i(load<Vector<Key>>(node) < needle);
  const auto back = __m256i(load<Vector<Key>>(node + lanes<Key>) < needle);
  const unsigned bits = _mm256_movemask_epi8(_mm256_packs_epi32(front, back));
  return __builtin_popcount(bits) / (sizeof(Key) / 2);
#else
  // Only in unsorted keys can the needle be above a node's last one, so that needs no look.
  int64_t below = 0;
#pragma GCC unroll 4
  for (int64_t half = keys_per_node<Key> / 2; half > 0; half /= 2) {
    below += half * (node[below + half - 1] < needle);
  }
  return below;
#endif
}

/// Takes `Count` needles down the tree side by side, so that their loads overlap.
template <int Count, class Key>
STRIDEWISE_INLINE void descend(int64_t* ranks, const Key* needles, const SearchTree<Key>& tree) {
  int64_t places[Count] = {};
  for (int level = tree.height - 1; level >= 0; --level) {
    const Key* keys = tree.levels[level];
#pragma GCC unroll 8
    for (int i = 0; i < Count; ++i) {
      places[i] *= keys_per_node<Key>;
      places[i] += count_below(keys + places[i], needles[i]);
    }
  }
#pragma GCC unroll 8
  for (int i = 0; i < Count; ++i) ranks[i] = places[i];
}

/// Ranks `Count` needles without the tree if all lie among the two nodes' worth of keys from
/// `start` on, as ascending needles do when `start` is the rank of the one before.
template <int Count, class Key>
STRIDEWISE_INLINE bool rank_nearby(int64_t* ranks, const Key* needles, int64_t start,
                                   const SearchTree<Key>& tree) {
  constexpr int64_t width = keys_per_node<Key>;
  if (start < 1 || start + 2 * width > tree.size) return false;
  const Key* keys = tree.levels[0];
  const Key low = keys[start - 1];
  const Key middle = keys[start + width - 1];
  const Key high = keys[start + 2 * width - 1];
  using Unsigned = std::make_unsigned_t<Key>;
  const auto is_near = [&](Key needle) {
    return Unsigned(high) - Unsigned(needle) < Unsigned(high) - Unsigned(low);
  };
  if (!is_near(needles[Count - 1])) return false;
  bool are_near = true;
#pragma GCC unroll 8
  for (int i = 0; i < Count; ++i) {
    are_near &= is_near(needles[i]);
    const int64_t first = start + width * (middle < needles[i]);
    ranks[i] = first + count_below(keys + first, needles[i]);
  }
  return are_near;
}

template <class Key>
bool are_ascending(const Key* needles, int64_t count) {
  for (int64_t i = 1; i < count; ++i) {
    if (needles[i] < needles[i - 1]) return false;
  }
  return true;
}

template <class Key>
void count_smaller(int64_t* ranks, const Key* needles, int64_t count, const SearchTree<Key>& tree) {
  constexpr int group = 8;
  int64_t i = 0;
  // Waiting for the rank before would only hold up needles that are far apart.
  const bool may_be_near =
      tree.height >= min_skipped_height && are_ascending(needles, lesser<int64_t>(count, group));
  for (; i + group <= count; i += group) {
    if (may_be_near && i > 0 && rank_nearby<group>(ranks + i, needles + i, ranks[i - 1], tree))
      continue;
    descend<group>(ranks + i, needles + i, tree);
  }
  for (; i < count; ++i) descend<1>(ranks + i, needles + i, tree);
}

template <class Key>
void rank(int64_t* ranks, const Key* needles, int64_t count, const SearchTree<Key>& tree,
          bool or_equal) {
  if (!or_equal) return count_smaller(ranks, needles, count, tree);
  constexpr int64_t batch = 256;
  const int64_t size = tree.size;
  for (; count > 0; count -= batch, ranks += batch, needles += batch) {
    const int64_t length = lesser(count, batch);
    Key successors[batch];
    for (int64_t i = 0; i < length; ++i) successors[i] = lesser(needles[i], last_key<Key> - 1) + 1;
    count_smaller(ranks, successors, length, tree);
    for (int64_t i = 0; i < length; ++i) ranks[i] = needles[i] == last_key<Key> ? size : ranks[i];
  }
}

}  // namespace

const SearchKernels& search_kernels() {
  static constexpr SearchKernels table{{rank<std::int32_t>}, {rank<int64_t>}};
  return table;
}

}  // namespace stridewise::kernels::STRIDEWISE_TARGET
