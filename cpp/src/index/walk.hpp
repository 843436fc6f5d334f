// Walks the elements that a key selects beside an array of values, in batches of offsets. No index
// array is expanded: each is resolved only along the axes on which it varies.
#pragma once

#include "index/selector.hpp"

namespace stridewise {

/// Item `i` lies at `array + offsets[i]`, and its value at `values + i * value_step`. An item is
/// `length` elements that are dense on both sides.
struct Batch {
  char* array;
  const int64_t* offsets;
  char* values;
  int64_t value_step;
  int64_t count;
  int64_t length;
};

/// Makes `values` a dense copy of the one row that all items share, as in `table[ids] = 0`, unless
/// that row is large.
bool try_expand_row(Tensor& values, const Shape& shape, const Strides& strides);

using VisitBatch = FunctionRef<void(const Batch&)>;

class Walk {
 public:
  /// `values` broadcasts to the selection, which must not be empty.
  Walk(Selector& selector, Tensor values);

  /// For reading: visits each item once, in any order. Throws IndexError.
  void in_any_order(VisitBatch visit) const;

  /// For writing: visits the repeats of an item in the key's order, and never at once. Throws
  /// IndexError, perhaps half way.
  void in_key_order(VisitBatch visit) const;

  /// Whether every item gets the same values.
  bool has_one_value() const;

  /// Gathers a byte-indexed table, if that is what the walk is, and says whether it was.
  bool try_look_up() const;

 private:
  class Locator;

  void fold_dense_rows();
  bool is_indexed(const LoopAxis& axis) const;
  int64_t item_work() const;
  bool misses_cache() const;
  void visit_tiles(int64_t begin, int64_t end, VisitBatch visit) const;
  void visit_by_owner(int owners, VisitBatch visit) const;

  const Tensor& array_;
  const SmallVector<IndexArray, 2>& indices_;
  Tensor values_;
  LoopNest nest_;
  int64_t length_ = 1;
  Tiling tiling_{};
};

}  // namespace stridewise
