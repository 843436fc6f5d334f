// The index planner: the one place that knows what a key means. It is generic in the array type, so
// that it plans for arrays without data too.
#pragma once

#include <span>

#include "core/function_ref.hpp"
#include "index/basic.hpp"

namespace stridewise {

/// Which axes one item of a key takes from the array, and which axes of the result it spans.
struct Placement {
  int first_axis;
  int axes;
  int first_result_axis;
  int result_axes;
};

/// `result[r] = array[view(r) + offsets of the key's arrays at r]`: a strided view, and at most one
/// gather or scatter. Each array of the key broadcasts over the result axes of its placement; a
/// mask counts as the vector of its true positions.
template <class Dim>
struct Plan {
  /// The result's shape, with the array's strides: zero along the axes that the key's arrays make.
  BasicLayout<Dim> view;
  SmallVector<Placement, 6> placements;
  Placement rest = {};  ///< The axes that no item takes, as if an Ellipsis ended the key.
  bool has_arrays = false;

  /// Those of the items, and then `rest`.
  SmallVector<Placement, 6> all_placements() const {
    SmallVector<Placement, 6> all = placements;
    all.push_back(rest);
    return all;
  }

  /// Whether the indices of the array `key[item]` must be in bounds. NumPy looks at none that
  /// broadcasting against an empty index leaves unused.
  bool uses_indices(int item, int ndim) const {
    const Placement& placement = placements[item];
    for (int i = 0; ndim > 0 && i < placement.result_axes; ++i) {
      if (!(view.shape[placement.first_result_axis + i] > 0)) return false;
    }
    return true;
  }
};

/// Whether a key whose result has `ndim` axes names one element, and not an array without axes.
template <class Items>
bool selects_element(const Items& key, int ndim) {
  for (int i = 0; ndim == 0 && i < std::ssize(key); ++i) {
    if (key[i].kind() == IndexKind::ellipsis) return false;
  }
  return ndim == 0;
}

/// Whether a key gathers or scatters, and so gives no view.
template <class Items>
bool has_arrays(const Items& key) {
  for (const auto& item : key) {
    if (item.kind() == IndexKind::array) return true;
  }
  return false;
}

/// Gives the number of true elements of the mask `key[item]`, whose axes start at `first_axis`.
template <class Dim>
using CountMask = FunctionRef<Dim(int item, int first_axis)>;

template <class Array>
class Planner {
 public:
  using Dim = typename Array::Dim;
  using Item = BasicIndex<Array>;

  Planner(const BasicLayout<Dim>& source, std::span<const Item> key, Indexing indexing)
      : source_(source), key_(key), indexing_(indexing) {}

  Plan<Dim> plan(CountMask<Dim> count_mask) const {
    Plan<Dim> plan;
    plan.view.offset = source_.offset;
    plan.has_arrays = has_arrays(key_);
    const int spare_axes = parse();
    SmallVector<SmallVector<Dim>, 2> joint_shapes;
    int axis = 0;
    for (int i = 0; i < std::ssize(key_); ++i) {
      const Item& item = key_[i];
      const int axes = item.kind() == IndexKind::ellipsis ? spare_axes : axes_taken(item);
      const int first_result_axis = plan.view.ndim();
      if (item.kind() != IndexKind::array) {
        apply_basic(plan.view, item, axis, axes);
      } else if (SmallVector<Dim> shape = index_shape(i, axis, count_mask); is_joint(item)) {
        joint_shapes.push_back(std::move(shape));
      } else {
        for (const Dim& length : shape) plan.view.add_axis(length, 0);
      }
      plan.placements.push_back(
          {axis, axes, first_result_axis, plan.view.ndim() - first_result_axis});
      axis += axes;
    }
    const int left = source_.ndim() - axis;
    keep_axes(plan.view, axis, left);
    if (!joint_shapes.empty()) insert_joint_axes(plan, broadcast_indices(joint_shapes));
    plan.rest = {axis, left, plan.view.ndim() - left, left};
    if (plan.view.ndim() > max_ndim) {
      fail<IndexError>({"number of dimensions must be within [0, ", max_ndim,
                        "], indexing result would have ", plan.view.ndim()});
    }
    return plan;
  }

 private:
  static int axes_taken(const Item& item) {
    if (item.is_mask()) return item.array().ndim();
    return item.kind() == IndexKind::new_axis || item.kind() == IndexKind::ellipsis ? 0 : 1;
  }

  /// Checks what can be checked without lengths, and returns the axes that an Ellipsis stands for.
  int parse() const {
    int64_t taken = 0;
    int arrays = 0;
    bool has_ellipsis = false;
    for (const Item& item : key_) {
      taken += axes_taken(item);
      if (item.kind() == IndexKind::ellipsis && std::exchange(has_ellipsis, true)) {
        fail<IndexError>({"an index can only have a single ellipsis ('...')"});
      }
      if (item.kind() != IndexKind::array) continue;
      if (++arrays == max_ndim)
        fail<IndexError>({"too many index arrays: a key holds at most ", max_ndim - 1});
      if (is_inexact(item.array().dtype())) {
        fail<IndexError>({"arrays used as indices must be of integer (or boolean) type, not ",
                          item.array().dtype()});
      }
    }
    if (taken > source_.ndim()) {
      fail<IndexError>({"too many indices for array: array is ", source_.ndim(),
                        "-dimensional, but ", taken, " were indexed"});
    }
    return source_.ndim() - static_cast<int>(taken);
  }

  void keep_axes(BasicLayout<Dim>& view, int first, int count) const {
    for (int axis = first; axis < first + count; ++axis) {
      view.add_axis(source_.shape[axis], source_.strides[axis]);
    }
  }

  void apply_basic(BasicLayout<Dim>& view, const Item& item, int axis, int axes) const {
    switch (item.kind()) {
      case IndexKind::integer:
        view.offset = view.offset + checked_position(item.integer(), source_.shape[axis], axis) *
                                        source_.strides[axis];
        return;
      case IndexKind::slice:
        return add_sliced_axis(view, item.slice(), source_.shape[axis], source_.strides[axis]);
      case IndexKind::new_axis: return view.add_axis(1, 0);
      default: return keep_axes(view, axis, axes);
    }
  }

  SmallVector<Dim> index_shape(int item, int first_axis, CountMask<Dim> count_mask) const {
    const Array& array = key_[item].array();
    if (!key_[item].is_mask()) return array.shape();
    for (int i = 0; i < array.ndim(); ++i) {
      const Dim& size = source_.shape[first_axis + i];
      // NumPy lets an empty axis of a mask stand for an axis of any length.
      if (array.shape()[i] != size && array.shape()[i] != 0) {
        fail<IndexError>({"boolean index did not match indexed array along axis ", first_axis + i,
                          "; size of axis is ", size, " but size of corresponding boolean axis is ",
                          array.shape()[i]});
      }
    }
    return {count_mask(item, first_axis)};
  }

  /// Whether an item is among those that broadcast together. Beside arrays, an integer is.
  bool is_joint(const Item& item) const {
    if (item.kind() != IndexKind::array && item.kind() != IndexKind::integer) return false;
    return indexing_ == Indexing::numpy || (indexing_ == Indexing::pointwise && !item.is_mask());
  }

  static SmallVector<Dim> broadcast_indices(const SmallVector<SmallVector<Dim>, 2>& shapes) {
    SmallVector<Dim> joint = shapes[0];
    for (int i = 1; i < shapes.size(); ++i) {
      if (try_broadcast(joint, shapes[i])) continue;
      std::string listed;
      for (const SmallVector<Dim>& shape : shapes) listed.append(" ").append(to_text(shape));
      fail<IndexError>(
          {"shape mismatch: indexing arrays could not be broadcast together with shapes", listed});
    }
    return joint;
  }

  /// The joint axes stand where their items do if those are neighbours in the key, and else first.
  /// Any other item parts them, even an Ellipsis that stands for no axis.
  void insert_joint_axes(Plan<Dim>& plan, const SmallVector<Dim>& joint) const {
    int first = -1;
    int count = 0;
    bool stay_in_place = indexing_ == Indexing::numpy;
    for (int i = 0; i < std::ssize(key_); ++i) {
      if (!is_joint(key_[i])) continue;
      if (first < 0) first = i;
      stay_in_place = stay_in_place && i == first + count++;
    }
    const int place = stay_in_place ? plan.placements[first].first_result_axis : 0;
    for (int i = 0; i < joint.size(); ++i) {
      plan.view.shape.insert(place + i, joint[i]);
      plan.view.strides.insert(place + i, 0);
    }
    for (int i = 0; i < std::ssize(key_); ++i) {
      Placement& placement = plan.placements[i];
      if (is_joint(key_[i])) {
        placement.first_result_axis = place;
        placement.result_axes = joint.size();
      } else if (!stay_in_place || i > first) {
        placement.first_result_axis += joint.size();
      }
    }
  }

  const BasicLayout<Dim>& source_;
  std::span<const Item> key_;
  Indexing indexing_;
};

/// A view drops an array's extra leading axes of length 1, but refuses nested lists that have them.
template <class Dim>
void check_list_depth(const SmallVector<Dim>& list, const Plan<Dim>& plan) {
  if (!plan.has_arrays && list.size() > plan.view.ndim() && list[0] == 1) {
    fail<ValueError>({"setting an array element with a sequence: a list of shape ", list,
                      " is deeper than the target of shape ", plan.view.shape});
  }
}

/// Checks that a value of shape `value` may be assigned through a planned key.
template <class Array, class Dim>
void check_assignable(const SmallVector<Dim>& value, std::span<const BasicIndex<Array>> key,
                      const Plan<Dim>& plan) {
  if (key.size() == 1 && key[0].is_mask() && plan.view.ndim() == 1 && value.size() > 1) {
    fail<TypeError>({"assignment through a mask of every axis takes a 0 or 1-dimensional value, ",
                     "not one of shape ", value});
  }
  if (selects_element(key, plan.view.ndim()) && !value.empty()) {
    fail<ValueError>({"setting an array element with a sequence, of shape ", value});
  }
  if (plan.has_arrays && !may_fill(value, plan.view.shape)) {
    // Spelled without spaces, as programs that read NumPy's message expect.
    std::string shapes[] = {to_text(value), to_text(plan.view.shape)};
    for (std::string& shape : shapes) std::erase(shape, ' ');
    fail<ValueError>({"shape mismatch: value array of shape ", shapes[0],
                      " could not be broadcast to indexing result of shape ", shapes[1]});
  }
  check_assignable(value, plan.view.shape);
}

}  // namespace stridewise
