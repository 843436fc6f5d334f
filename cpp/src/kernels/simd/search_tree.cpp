#include "kernels/search_tree.hpp"

#include "kernels/key_vector.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {
namespace {

using std::int64_t;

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

template <class Key>
void count_smaller(int64_t* ranks, const Key* needles, int64_t count, const SearchTree<Key>& tree) {
  constexpr int group = 8;
  int64_t i = 0;
  for (; i + group <= count; i += group) descend<group>(ranks + i, needles + i, tree);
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
