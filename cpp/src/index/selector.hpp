// A key planned against an array with data: all that a gather or a scatter starts from.
#pragma once

#include "index/mask.hpp"
#include "index/plan.hpp"
#include "kernels/moving/offsets.hpp"

namespace stridewise {

/// One array of integers in a key.
struct IndexArray {
  Tensor indices;  ///< With axes of length 1 appended, so that it broadcasts to the result.
  kernels::IndexedAxis target;
  int axis;      ///< Of the user's array, for messages.
  bool is_used;  ///< See `Plan::uses_indices`.
};

class Selector {
 public:
  /// `array` and `key` must outlive it.
  Selector(const Tensor& array, const Key& key, Indexing indexing);

  const Tensor& array() const { return array_; }
  const Plan<int64_t>& plan() const { return plan_; }
  const Shape& shape() const { return plan_.view.shape; }

  /// The address to which the view's strides and the indices' offsets are added.
  char* base() const;

  /// The key's only array, if that is a mask that makes the result's first axis; else null. Its
  /// offsets can then be used as they are found.
  const MaskScan* leading_mask() const;

  /// The bytes of all that follows the result's first axis, if that is dense in the array; else 0.
  int64_t dense_row_bytes() const;

  /// The key's arrays. Each mask becomes one vector of offsets. Call it before `base`.
  const SmallVector<IndexArray, 2>& index_arrays();

  /// Throws IndexError for the first index that is out of bounds, if there is one.
  void check_bounds();

  /// Whether the key has one array, long and in bounds, whose indices rise as those of `nonzero`
  /// do. No item then repeats. Other indices are told apart at a glance.
  bool has_ascending_indices();

 private:
  IndexArray offsets_of_mask(const MaskScan& scan, const Placement& placement);

  const Tensor& array_;
  const Key& key_;
  SmallVector<MaskScan, 1> masks_;
  Plan<int64_t> plan_;
  SmallVector<IndexArray, 2> index_arrays_;
};

/// The planner, compiled once for arrays with data.
Plan<int64_t> plan_index(const Layout& source, const Key& key, Indexing indexing,
                         CountMask<int64_t> count_mask);

/// Throws IndexError for the first of these indices that is outside an axis of this size.
void check_bounds(const Tensor& indices, int64_t size, int axis);

/// The array that is the whole of a key, or null.
inline const Tensor* sole_array(const Key& key) {
  return key.size() == 1 && key[0].kind() == IndexKind::array ? &key[0].array() : nullptr;
}

/// `key`, with copies of those of its arrays that share memory with `target`.
Key separated_from(const Tensor& target, const Key& key);

}  // namespace stridewise
