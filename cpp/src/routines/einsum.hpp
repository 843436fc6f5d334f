// Einstein summation, as a sequence of matrix products.
#pragma once

#include <algorithm>
#include <tuple>

#include "routines/contractions.hpp"
#include "routines/subscripts.hpp"

namespace stridewise::routines {

/// An array with a different label on each axis.
template <class Array>
struct Factor {
  /// The diagonal wherever a label repeats.
  static Factor of(const Array& array, Labels labels) {
    for (int second = 0; second < labels.size(); ++second) {
      const int label = labels[second];
      const int first = position_of(label, labels);
      if (first == second) continue;
      if (array.shape(first) != array.shape(second)) {
        fail<ValueError>({"the axes with subscript ", spell(label), " have different lengths, ",
                          array.shape(first), " and ", array.shape(second)});
      }
      labels.erase(second);
      labels.erase(first);
      labels.push_back(label);
      return of(diagonal_view(array, first, second), labels);
    }
    return {array, labels};
  }

  Axes axes_of(const Labels& chosen) const {
    Axes axes;
    for (const int label : chosen) axes.push_back(position_of(label, labels));
    return axes;
  }

  /// A view with the axes in the given order, and one of length 1 for each new label. Where
  /// nothing moves it is the array itself, unless the caller `needs_view`.
  Array arranged(const Labels& order, bool needs_view = false) const {
    if (order == labels && !needs_view) return array;
    Array view = transpose(array, axes_of(among(order, labels)));
    if (order.size() == labels.size()) return view;
    KeyFor<Array> key;
    for (const int label : order) {
      position_of(label, labels) < 0 ? key.emplace_back(newaxis) : key.emplace_back(Range<Array>{});
    }
    return get_item(view, key);
  }

  /// Summed over the axes whose labels are not needed.
  Factor summed_to(const Labels& needed) const {
    const Axes axes = axes_of(without(labels, needed));
    if (axes.empty()) return *this;
    return {plain(sum(array, axes, {.dtype = array.dtype()})), among(labels, needed)};
  }

  Array array;
  Labels labels;
};

template <class Array>
Factor<Array> multiply_factors(Factor<Array> a, Factor<Array> b, const Labels& needed) {
  a = a.summed_to(joined(needed, b.labels));
  b = b.summed_to(joined(needed, a.labels));
  const Labels shared = among(a.labels, b.labels);
  const Labels summed = without(shared, needed);
  const Labels right = without(b.labels, shared);
  if (summed.empty()) {
    const Labels all = joined(a.labels, right);
    return {plain(a.arranged(all) * b.arranged(all)), all};
  }
  const Labels stacked = among(shared, needed);
  const Labels left = without(a.labels, shared);
  return {contract(a.arranged(joined(stacked, left, summed)),
                   b.arranged(joined(stacked, summed, right)), summed.size(), stacked.size()),
          joined(stacked, left, right)};
}

/// The factors that are still to be multiplied.
template <class Array>
class Summation {
 public:
  Summation(const std::vector<Array>& operands, const Subscripts& subscripts)
      : output_(subscripts.output) {
    for (std::size_t i = 0; i < operands.size(); ++i) {
      factors_.push_back(Factor<Array>::of(operands[i], subscripts.inputs[i]));
    }
    for (const Factor<Array>& factor : factors_) note_lengths(factor);
    for (Factor<Array>& factor : factors_) drop_broadcast_axes(factor);
  }

  /// Each step of `path` names factors whose product then comes last. After those it chooses pairs.
  Array evaluate(const std::vector<Axes>& path) {
    const bool is_alone = factors_.size() == 1;
    for (std::size_t step = 0; factors_.size() > 1; ++step) {
      multiply(step < path.size() ? path[step] : best_pair());
    }
    return factors_[0].summed_to(output_).arranged(output_, is_alone);
  }

 private:
  void note_lengths(const Factor<Array>& factor) {
    const auto& shape = factor.array.shape();
    for (int axis = 0; axis < shape.size(); ++axis) {
      const int label = factor.labels[axis];
      if (position_of(label, labels_) < 0) {
        labels_.push_back(label);
        lengths_.push_back(shape[axis]);
      } else if (LengthOf<Array>& known = length_of(label); known == 1) {
        known = shape[axis];
      } else if (shape[axis] != known && shape[axis] != 1 && known != 1) {
        fail<ValueError>({"operands could not be broadcast together: subscript ", spell(label),
                          " has lengths ", known, " and ", shape[axis]});
      }
    }
  }

  LengthOf<Array>& length_of(int label) { return lengths_[position_of(label, labels_)]; }

  /// A factor that is the same all along a label need not have that label.
  void drop_broadcast_axes(Factor<Array>& factor) {
    const auto& shape = factor.array.shape();
    Labels dropped;
    for (int axis = 0; axis < shape.size(); ++axis) {
      const int label = factor.labels[axis];
      if (shape[axis] == 1 && !(length_of(label) == 1)) dropped.push_back(label);
    }
    if (dropped.empty()) return;
    factor = {squeeze(factor.array, factor.axes_of(dropped)), without(factor.labels, dropped)};
  }

  /// The labels of the output and of the factors other than two.
  Labels needed(int first = -1, int second = -1) const {
    Labels labels = output_;
    for (int i = 0; i < factors_.size(); ++i) {
      if (i != first && i != second) labels = joined(labels, without(factors_[i].labels, labels));
    }
    return labels;
  }

  double typical_size(const Labels& labels) {
    double size = 1;
    for (const int label : labels) size *= typical(length_of(label));
    return size;
  }

  /// The two factors whose product frees the most memory. Outer products come last.
  Axes best_pair() {
    Axes best{0, 1};
    std::pair<bool, double> least(true, __builtin_inf());
    for (int i = 0; i < factors_.size() && factors_.size() > 2; ++i) {
      for (int j = i + 1; j < factors_.size(); ++j) {
        const Labels& a = factors_[i].labels;
        const Labels& b = factors_[j].labels;
        const double kept = typical_size(among(needed(i, j), joined(a, b)));
        const std::pair growth(among(a, b).empty(), kept - typical_size(a) - typical_size(b));
        if (growth < least) std::tie(least, best) = std::pair(growth, Axes{i, j});
      }
    }
    return best;
  }

  void multiply(const Axes& step) {
    SmallVector<int> chosen;
    for (int i = factors_.size() - 1; i >= 0; --i) {
      if (std::find(step.begin(), step.end(), i) != step.end()) chosen.push_back(i);
    }
    if (step.empty() || chosen.size() != step.size()) {
      fail<ValueError>({"the path's step ", step, " does not fit ", factors_.size(), " operands"});
    }
    Factor<Array> product = take_out(chosen[0]);
    for (int i = 1; i < chosen.size(); ++i) {
      Factor<Array> factor = take_out(chosen[i]);
      product = multiply_factors(std::move(factor), std::move(product), needed());
    }
    factors_.push_back(std::move(product));
  }

  Factor<Array> take_out(int position) {
    Factor<Array> factor = std::move(factors_[position]);
    factors_.erase(position);
    return factor;
  }

  SmallVector<Factor<Array>, 2> factors_;
  Labels output_;
  Labels labels_;
  ShapeOf<Array> lengths_;  ///< Of `labels_`.
};

/// For operands of one dtype.
template <class Array>
Array einsum(std::string_view subscripts, const std::vector<Array>& operands,
             const std::vector<Axes>& path) {
  Shape ranks;
  for (const Array& operand : operands) ranks.push_back(operand.ndim());
  return Summation<Array>(operands, parse_subscripts(subscripts, ranks)).evaluate(path);
}

}  // namespace stridewise::routines
