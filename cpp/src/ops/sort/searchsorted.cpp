#include "ops/sort/searchsorted.hpp"

#include <algorithm>
#include <cstring>

#include "core/tensor.hpp"
#include "kernels/elementwise/cast.hpp"
#include "kernels/moving/offsets.hpp"
#include "kernels/sorting/quicksort.hpp"
#include "kernels/sorting/sort_keys.hpp"
#include "loop/parallel.hpp"
#include "ops/sort/key_sort.hpp"
#include "ops/sort/key_tree.hpp"
#include "ops/sort/primitives.hpp"
#include "stridewise/creation.hpp"
#include "stridewise/sorting.hpp"

namespace stridewise {
namespace {

constexpr int64_t batch_size = 256;
constexpr int64_t max_itemsize = 16;
/// Building a tree pays unless the array has more than this many elements per needle.
constexpr int64_t max_elements_per_needle = 32;
constexpr int64_t max_treeless_needles = 32;
/// From this many ascending needles per element on, it pays to search the needles for the elements.
constexpr int64_t min_needles_per_element = 16;
constexpr int64_t tree_search_work = 96;
constexpr int64_t bisection_work = 1024;

/// The keys of up to `batch_size` elements.
template <class Key>
struct Batch {
  /// Reads dense elements of dtype `stored` as keys of dtype `common`.
  void read(const char* elements, int64_t count, DType stored, DType common) {
    alignas(64) char converted[batch_size * max_itemsize];
    if (stored != common) {
      kernels::cast_loop(stored, common)(converted, elements, count);
      elements = converted;
    }
    kernels::key_kernels<Key>().encode(first, second, elements, count, common, false);
  }

  alignas(64) Key first[batch_size];
  alignas(64) Key second[batch_size];
};

/// The searched array. It is read only where it is probed, so that a few needles cost O(log(size)).
struct Haystack {
  const Tensor& elements;
  const int64_t* sorter;
  DType common;

  /// Reads the keys at `positions` of the sorted order, and overwrites those.
  template <class Key>
  void probe(Batch<Key>& keys, int64_t* positions, int64_t count) const {
    const int64_t size = elements.shape()[0];
    const int64_t stride = elements.strides()[0];
    for (int64_t i = 0; sorter && i < count; ++i) {
      positions[i] = __atomic_load_n(sorter + positions[i], __ATOMIC_RELAXED);
      if (positions[i] < 0 || positions[i] >= size) {
        fail<ValueError>({"sorter index ", positions[i], " is out of range for size ", size});
      }
    }
    for (int64_t i = 0; i < count; ++i) positions[i] *= stride;
    alignas(64) char gathered[batch_size * max_itemsize];
    kernels::offset_kernels().gather(gathered, elements.bytes(), positions, count,
                                     elements.itemsize());
    keys.read(gathered, count, elements.dtype(), common);
  }
};

/// Branchless binary searches in step, so that their cache misses overlap.
template <class Key>
void bisect(int64_t* ranks, const Batch<Key>& needles, int64_t count, const Haystack& haystack,
            bool or_equal) {
  const bool has_second = is_complex(haystack.common);
  Batch<Key> probed;
  int64_t positions[batch_size];
  std::fill_n(ranks, count, 0);
  for (int64_t candidates = haystack.elements.size() + 1; candidates > 1;) {
    const int64_t half = candidates / 2;
    for (int64_t i = 0; i < count; ++i) positions[i] = ranks[i] + half - 1;
    haystack.probe(probed, positions, count);
    for (int64_t i = 0; i < count; ++i) {
      bool wins_tie = or_equal;
      if (has_second) wins_tie = probed.second[i] < needles.second[i] + or_equal;
      const bool is_before =
          (probed.first[i] < needles.first[i]) | ((probed.first[i] == needles.first[i]) & wins_tie);
      ranks[i] += half * is_before;
    }
    candidates -= half;
  }
}

/// The same for an array and needles of one plain dtype, which need no keys. NaN comes last.
template <class T>
void bisect_elements(int64_t* ranks, const char* needles, int64_t count, const Tensor& a,
                     bool or_equal) {
  const auto at = [](const char* element) {
    T value;
    std::memcpy(&value, element, sizeof value);
    return value;
  };
  const auto is_less = [](T x, T y) {
    if constexpr (std::is_integral_v<T>)
      return x < y;
    else
      return static_cast<bool>(!__builtin_isgreaterequal(x, y) & (x == x));
  };
  const int64_t stride = a.strides()[0];
  std::fill_n(ranks, count, 0);
  for (int64_t candidates = a.size() + 1; candidates > 1; candidates -= candidates / 2) {
    const int64_t half = candidates / 2;
    const char* const probes = a.bytes() + (half - 1) * stride;
    for (int64_t i = 0; i < count; ++i) {
      const T probed = at(probes + ranks[i] * stride);
      const T needle = at(needles + i * sizeof(T));
      const bool is_before = or_equal ? !is_less(needle, probed) : is_less(probed, needle);
      ranks[i] += half & -int64_t{is_before};
    }
  }
}

template <class Key>
void read_all(Key* keys, const Haystack& haystack) {
  parallel_for(haystack.elements.size(), 4 * key_pass_work, [&](int64_t begin, int64_t end) {
    Batch<Key> batch;
    int64_t positions[batch_size];
    for (; begin < end; begin += batch_size) {
      const int64_t count = smaller(batch_size, end - begin);
      for (int64_t i = 0; i < count; ++i) positions[i] = begin + i;
      haystack.probe(batch, positions, count);
      std::copy_n(batch.first, count, keys + begin);
    }
  });
}

/// Ranks ascending needles that lie among few elements, as those of a fine grid do. Otherwise it
/// returns false.
template <class Key>
bool rank_close_needles(int64_t* ranks, const Key* needles, int64_t count, const KeyTree<Key>& tree,
                        bool or_equal) {
  if (count < min_needles_per_element) return false;
  const Key ends[] = {needles[0], needles[count - 1]};
  int64_t span[2];
  tree.rank(span, ends, 2, or_equal);
  if (span[1] < span[0] || span[1] - span[0] > count / min_needles_per_element) return false;
  const kernels::Trend trend = kernels::quicksort_steps<Key>().trend(needles, count);
  if (trend != kernels::Trend::rising && trend != kernels::Trend::never_falling) return false;
  const Key* const end = needles + count;
  for (int64_t rank = span[0]; rank < span[1]; ++rank) {
    const Key* next = or_equal ? std::lower_bound(needles, end, tree[rank])
                               : std::upper_bound(needles, end, tree[rank]);
    ranks = std::fill_n(ranks, next - needles, rank);
    needles = next;
  }
  std::fill_n(ranks, end - needles, span[1]);
  return true;
}

/// Writes `ranks`, or else hands them to `visit`.
template <class Key>
void search(int64_t* ranks, const Tensor& needles, const Haystack& haystack, bool or_equal,
            const RankVisitor* visit) {
  std::optional<KeyTree<Key>> tree;
  const DType dtype = haystack.elements.dtype();
  const bool is_plain = !haystack.sorter && dtype == needles.dtype() &&
                        (dtype == DType::float64 || dtype == DType::int64);
  if (!is_complex(haystack.common) && !(is_plain && needles.size() <= max_treeless_needles) &&
      haystack.elements.size() / max_elements_per_needle <= needles.size()) {
    tree.emplace(haystack.elements.size(), [&](Key* keys) { read_all(keys, haystack); });
  }
  const int64_t work = tree ? tree_search_work : bisection_work;
  parallel_for(needles.size(), work, [&](int64_t begin, int64_t end) {
    Batch<Key> batch;
    int64_t visited[batch_size];
    for (; begin < end; begin += batch_size) {
      const int64_t count = smaller(batch_size, end - begin);
      const char* const from = needles.bytes() + begin * needles.itemsize();
      if (tree || !is_plain) batch.read(from, count, needles.dtype(), haystack.common);
      int64_t* to = visit ? visited : ranks + begin;
      if (!tree && is_plain) {
        const auto run = dtype == DType::int64 ? bisect_elements<int64_t> : bisect_elements<double>;
        run(to, from, count, haystack.elements, or_equal);
      } else if (!tree) {
        bisect(to, batch, count, haystack, or_equal);
      } else if (!rank_close_needles(to, batch.first, count, *tree, or_equal)) {
        tree->rank(to, batch.first, count, or_equal);
      }
      if (visit) (*visit)(visited, begin, count);
    }
  });
}

}  // namespace

Tensor searchsorted(const Tensor& a, const Operand& values, Side side,
                    const std::optional<Tensor>& sorter) {
  const Tensor needles = ascontiguousarray(as_tensor(values, values.dtype()));
  Tensor ranks = allocate(SearchSorted::infer(a, needles, side, sorter));
  std::optional<Tensor> order;
  if (sorter) order = ascontiguousarray(*sorter, DType::int64);
  const Haystack haystack{a, order ? reinterpret_cast<const int64_t*>(order->bytes()) : nullptr,
                          promote_types(a.dtype(), needles.dtype())};
  const auto run = has_wide_keys(haystack.common) ? search<int64_t> : search<std::int32_t>;
  run(reinterpret_cast<int64_t*>(ranks.bytes()), needles, haystack, side == Side::right, nullptr);
  return ranks;
}

void visit_ranks(const Tensor& knots, const Tensor& needles, RankVisitor visit) {
  search<int64_t>(nullptr, needles, {knots, nullptr, DType::float64}, true, &visit);
}

}  // namespace stridewise
