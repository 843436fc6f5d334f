// The pending operations over one shape: their chain, and the arrays that it keeps alive.
#pragma once

#include "machine/host.hpp"

namespace stridewise::machine {

struct Group {
  /// The step with the elements of an array that is prepared, cast if need be.
  int step_of(Array& array);
  int step_of(Array& array, DType dtype);

  /// A new array that stands for a step.
  Value make_pending(int step, Layout layout, Family family);

  /// Keeps an array that the chain reads or writes alive.
  void hold(Array& array);
  /// Whether it keeps much memory alive that nothing else needs.
  bool hoards() const;

  fuse::Chain chain;  ///< Until it runs, its outputs are the stores into existing arrays.
  std::vector<Origin> origins;
  bool may_fail = false;  ///< It gathers by indices that have not been checked.
  std::vector<Value> held;
  int64_t held_bytes = 0;
  /// Its pending arrays. Those that nothing else refers to are skipped.
  std::vector<Value> results;
};

/// Whether an array is the pending selection of a mask, whose length is not yet known.
inline bool is_selection(const Array& array) {
  return array.group && array.group->chain.steps[array.step].mask >= 0;
}

}  // namespace stridewise::machine
