#include "loop/overlap.hpp"

#include "core/shape_rules.hpp"
#include "loop/parallel.hpp"

namespace stridewise {
namespace {

/// Decides whether a distance is a sum of multiples `step * k`, each with `0 <= k <= most`.
class StepSum {
 public:
  explicit StepSum(int64_t max_tries) : tries_left_(max_tries) {}

  void add_steps_of(const Tensor& a) {
    for (int axis = 0; axis < a.ndim(); ++axis) {
      add(static_cast<int64_t>(magnitude(a.strides()[axis])), a.shape()[axis] - 1);
    }
    add(1, a.itemsize() - 1);
  }

  bool may_reach(int64_t distance) {
    int64_t reach = 0;
    int64_t divisor = 0;
    for (int i = terms_.size() - 1; i >= 0; --i) {
      terms_[i].reach_of_smaller = reach;
      reach += terms_[i].step * terms_[i].most;
      for (int64_t rest = terms_[i].step; rest != 0;) divisor = std::exchange(rest, divisor % rest);
      terms_[i].common_divisor = divisor;
    }
    return search(0, distance);
  }

 private:
  struct Term {
    int64_t step;
    int64_t most;
    int64_t reach_of_smaller;
    int64_t common_divisor;
  };

  void add(int64_t step, int64_t most) {
    if (step == 0 || most == 0) return;
    int place = 0;
    while (place < terms_.size() && terms_[place].step > step) ++place;
    if (place < terms_.size() && terms_[place].step == step) {
      terms_[place].most += most;
    } else {
      terms_.insert(place, {step, most, 0, 0});
    }
  }

  bool search(int level, int64_t distance) {
    if (level == terms_.size()) return distance == 0;
    const Term& term = terms_[level];
    if (distance % term.common_divisor != 0) return false;
    const int64_t least = count_steps(distance - term.reach_of_smaller, term.step);
    for (int64_t k = smaller(term.most, distance / term.step); k >= least; --k) {
      if (--tries_left_ < 0 || search(level + 1, distance - k * term.step)) return true;
      if (tries_left_ % 65536 == 0) poll_interrupt();
    }
    return false;
  }

  SmallVector<Term, 8> terms_;  // largest step first
  int64_t tries_left_;
};

}  // namespace

AddressRange address_range(const Tensor& a) {
  const auto start = reinterpret_cast<std::intptr_t>(a.bytes());
  AddressRange range{start, start + a.itemsize()};
  for (int axis = 0; axis < a.ndim(); ++axis) {
    if (a.shape()[axis] == 0) return {0, 0};
    const int64_t reach = a.strides()[axis] * (a.shape()[axis] - 1);
    (reach < 0 ? range.begin : range.end) += reach;
  }
  return range;
}

bool extents_overlap(const Tensor& a, const Tensor& b) {
  if (a.storage() != b.storage() && !a.storage().is_borrowed() && !b.storage().is_borrowed()) {
    return false;
  }
  const AddressRange first = address_range(a);
  const AddressRange second = address_range(b);
  return first.begin < second.end && second.begin < first.end;
}

bool elements_overlap(const Tensor& a, const Tensor& b, int64_t max_steps) {
  if (!extents_overlap(a, b)) return false;
  // A common byte lies some steps above the first byte of `a` and some below the last of `b`.
  StepSum steps(max_steps);
  steps.add_steps_of(a);
  steps.add_steps_of(b);
  return steps.may_reach(address_range(b).end - 1 - address_range(a).begin);
}

bool may_overlap_itself(const Tensor& a) {
  if (a.is_contiguous()) return false;
  const AxisOrder axes = memory_order(a.layout());
  std::uint64_t covered = a.itemsize();
  for (int i = a.ndim() - 1; i >= 0; --i) {
    const int64_t length = a.shape()[axes[i]];
    const std::uint64_t stride = magnitude(a.strides()[axes[i]]);
    if (length > 1 && stride < covered) return true;
    covered += stride * (length - 1);
  }
  return false;
}

bool must_copy_before_writing(const Tensor& input, const Tensor& output) {
  if (!extents_overlap(input, output)) return false;
  bool same_elements = input.bytes() == output.bytes() && input.itemsize() == output.itemsize();
  const int ndim = output.ndim();
  for (int axis = 0; same_elements && axis < ndim; ++axis) {
    same_elements = broadcast_stride(input.layout(), axis, ndim) ==
                    broadcast_stride(output.layout(), axis, ndim);
  }
  return same_elements ? may_overlap_itself(output) : elements_overlap(input, output);
}

}  // namespace stridewise
