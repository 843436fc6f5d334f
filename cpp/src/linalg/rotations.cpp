#include "linalg/rotations.hpp"

#include "core/dimension.hpp"
#include "linalg/vector_products.hpp"
#include "loop/parallel.hpp"

namespace stridewise::linalg {
namespace {

using kernels::rotated_rows;

/// A strip of so many columns, and one more for each sweep, stays in the L1 cache.
constexpr int64_t window = 64;
/// Shorter rotations are not worth a call of the vector loop, or a look for Ctrl-C.
constexpr int64_t min_long_rotation = 16;

void rotate_plainly(const Block<double> x, const Block<double> y, double c, double s) {
  for (int64_t i = 0; i < x.rows; ++i) {
    const double first = x(i, 0);
    x(i, 0) = c * first + s * y(i, 0);
    y(i, 0) = c * y(i, 0) - s * first;
  }
}

/// Written in parts: `std::complex` takes three times as long, since it looks out for NaNs.
void rotate_plainly(const Block<ComplexDouble> x, const Block<ComplexDouble> y, ComplexDouble c,
                    ComplexDouble s) {
  using Parts [[gnu::vector_size(16), gnu::aligned(8), gnu::may_alias]] = double;
  const Parts c_turn{-c.imag(), c.imag()};
  const Parts s_turn{-s.imag(), s.imag()};
  for (int64_t i = 0; i < x.rows; ++i) {
    Parts& first = reinterpret_cast<Parts&>(x(i, 0));
    Parts& second = reinterpret_cast<Parts&>(y(i, 0));
    const Parts a = first;
    const Parts b = second;
    const Parts a_swapped{a[1], a[0]};
    const Parts b_swapped{b[1], b[0]};
    first = (c.real() * a + c_turn * a_swapped) + (s.real() * b - s_turn * b_swapped);
    second = (c.real() * b - c_turn * b_swapped) - (s.real() * a + s_turn * a_swapped);
  }
}

}  // namespace

template <class T>
void rotate(const Block<T>& x, const Block<T>& y, T c, T s) {
  if (x.rows >= min_long_rotation) {
    poll_interrupt();
    if (x.row_step == 1 && y.row_step == 1) {
      return column_loops<T>().rotate(columns_of<T>({x.data, x.rows, 2, 1, y.data - x.data}),
                                      reinterpret_cast<double*>(&c), reinterpret_cast<double*>(&s));
    }
  }
  rotate_plainly(x, y, c, s);
}

template void rotate(const Block<double>&, const Block<double>&, double, double);
template void rotate(const Block<ComplexDouble>&, const Block<ComplexDouble>&, ComplexDouble,
                     ComplexDouble);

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
