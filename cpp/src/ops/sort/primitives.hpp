// The primitives that sort, select and search.
#pragma once

#include "core/primitive.hpp"
#include "loop/allocation.hpp"
#include "ops/checked_elements.hpp"
#include "stridewise/sorting.hpp"

namespace stridewise {

struct Sort {
  static constexpr Declaration declared{.name = "sorting.sort", .parameters = "a axis descending"};
  static constexpr auto run = sort;

  template <class Array>
  static SpecOf<Array> infer(const Array& a, int64_t axis, Direction) {
    normalize_axis(axis, a.ndim());
    return EmptyLike::infer(a, {}, Order::keep);
  }
};

struct ArgSort {
  static constexpr Declaration declared{.name = "sorting.argsort",
                                        .parameters = "a axis descending"};
  static constexpr auto run = argsort;

  template <class Array>
  static SpecOf<Array> infer(const Array& a, int64_t axis, Direction) {
    normalize_axis(axis, a.ndim());
    return dense_spec(a.shape(), DType::int64);
  }
};

struct ArgTopK {
  static constexpr Declaration declared{.name = "sorting.argtop_k",
                                        .parameters = "a k axis descending"};
  static constexpr auto run = argtop_k;

  template <class Array>
  static SpecOf<Array> infer(const Array& a, const LengthOf<Array>& k, int64_t axis, Direction) {
    ShapeOf<Array> shape = a.shape();
    LengthOf<Array>& length = shape[normalize_axis(axis, a.ndim())];
    if (k < 0 || length < k) {
      fail<ValueError>({"k must be from 0 to the length of the axis, ", length, ", not ", k});
    }
    length = k;
    return dense_spec(shape, DType::int64);
  }
};

/// For each element of `kth`. An empty array takes any.
template <class Array>
void check_rank(const Array& a, int64_t rank, int axis) {
  const LengthOf<Array>& length = a.shape()[axis];
  if ((0 - length > rank || length <= rank) && a.size() > 0) {
    fail<ValueError>({"kth ", rank, " is out of bounds for axis ", axis, " with size ", length});
  }
}

template <class Array>
void check_kth(const Array& a, const Array& kth, int64_t given_axis) {
  const int axis = normalize_axis(given_axis, a.ndim());
  if (kth.dtype() == DType::bool_) fail<ValueError>({"kth must be an integer, not a bool"});
  if (!is_integer(kth.dtype())) fail<TypeError>({"kth must be an integer, not ", kth.dtype()});
  if (kth.ndim() > 1) fail<ValueError>({"kth has at most 1 dimension, but got ", kth.ndim()});
  for_each_integer(elements_to_check(kth), [&](int64_t rank) { check_rank(a, rank, axis); });
}

struct Partition {
  static constexpr Declaration declared{.name = "sorting.partition", .parameters = "a kth axis"};
  static Tensor run(const Tensor& a, const Tensor& kth, int64_t axis) {
    return partition(a, kth, axis);
  }

  template <class Array>
  static SpecOf<Array> infer(const Array& a, const Array& kth, int64_t axis) {
    check_kth(a, kth, axis);
    return Sort::infer(a, axis, {});
  }
};

struct ArgPartition {
  static constexpr Declaration declared{.name = "sorting.argpartition", .parameters = "a kth axis"};
  static Tensor run(const Tensor& a, const Tensor& kth, int64_t axis) {
    return argpartition(a, kth, axis);
  }

  template <class Array>
  static SpecOf<Array> infer(const Array& a, const Array& kth, int64_t axis) {
    check_kth(a, kth, axis);
    return ArgSort::infer(a, axis, {});
  }
};

struct SearchSorted {
  static constexpr Declaration declared{.name = "sorting.searchsorted",
                                        .parameters = "a values right sorter"};
  static Tensor run(const Tensor& a, const Tensor& values, Side side,
                    const std::optional<Tensor>& sorter) {
    return searchsorted(a, values, side, sorter);
  }

  template <class Array>
  static SpecOf<Array> infer(const Array& a, const Array& values, Side,
                             const std::optional<Array>& sorter) {
    if (a.ndim() != 1) {
      fail<ValueError>({"searchsorted searches a 1-dimensional array, but got shape ", a.shape()});
    }
    if (sorter && (sorter->ndim() != 1 || !is_integer(sorter->dtype()))) {
      fail<TypeError>({"sorter must be a vector of integers, but got ", sorter->dtype(),
                       " of shape ", sorter->shape()});
    }
    if (sorter && sorter->size() != a.size()) {
      fail<ValueError>({"sorter has ", sorter->size(), " elements, but the array has ", a.size()});
    }
    return dense_spec(values.shape(), DType::int64);
  }
};

using SortingPrimitives = Primitives<Sort, ArgSort, ArgTopK, Partition, ArgPartition, SearchSorted>;

}  // namespace stridewise
