#include "linalg/rotations.hpp"

#include "core/dimension.hpp"
#include "linalg/vector_products.hpp"
#include "loop/parallel.hpp"

namespace stridewise::linalg {
namespace {

using kernels::rotated_rows;

/// A strip of so many columns, and one more for each sweep, stays in the L1 cache.
constexpr int64_t window = 64;

}  // namespace

Rotations::Rotations(int64_t size, bool is_wanted)
    : size_(size),
      strip_count_(is_wanted ? count_steps(size, rotated_rows) : 0),
      strips_(rotated_rows, strip_count_ * size),
      rotations_(Storage::allocate(max_sweeps * size * int64_t{sizeof(Rotation)})) {}

void Rotations::reset() {
  sweep_count_ = 0;
  if (strip_count_ == 0) return;
  set_zero(strips_);
  for (int64_t k = 0; k < size_; ++k) strip(k / rotated_rows)(k % rotated_rows, k) = 1;
}

Rotation* Rotations::rotations_of(int64_t sweep) const {
  return reinterpret_cast<Rotation*>(rotations_.data()) + sweep * size_;
}

Rotation* Rotations::add_sweep(int64_t first, int64_t last) {
  if (sweep_count_ == max_sweeps) {
    finish();
    poll_interrupt();
  }
  sweeps_[sweep_count_] = {first, last};
  return rotations_of(sweep_count_++);
}

void Rotations::finish() {
  int64_t rotations = 0;
  for (int64_t i = 0; i < sweep_count_; ++i) rotations += sweeps_[i].last - sweeps_[i].first;
  parallel_for(strip_count_, rotations * rotated_rows * int64_t{sizeof(double)},
               [&](int64_t begin, int64_t end) {
                 for (int64_t i = begin; i < end; ++i) apply_sweeps(strip(i));
               });
  sweep_count_ = 0;
}

/// All sweeps advance together, each a column behind the one before, whose results it needs.
void Rotations::apply_sweeps(const Block<double>& strip) const {
  for (int64_t start = 0; start < size_ + sweep_count_; start += window) {
    for (int64_t i = 0; i < sweep_count_; ++i) {
      const int64_t first = larger(start - i, sweeps_[i].first);
      const int64_t last = smaller(start - i + window, sweeps_[i].last);
      if (first >= last) continue;
      kernels::column_kernels().rotate_neighbours(
          columns_of(strip.part(0, first, strip.rows, last - first + 1)), rotations_of(i) + first);
    }
  }
}

}  // namespace stridewise::linalg
