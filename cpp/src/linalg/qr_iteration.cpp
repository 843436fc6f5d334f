#include "linalg/qr_iteration.hpp"

#include <algorithm>

namespace stridewise::linalg {
namespace {

/// Two or three sweeps for each value are usual.
constexpr int64_t max_sweeps_per_value = 40;
/// A smaller coupling is dropped, since a sweep dies out where the product of two underflows.
constexpr double negligible = 0x1p-480;

/// Rows `first` to `last` of a matrix, which nothing couples to the others.
struct Section {
  double* d;
  double* e;
  int64_t first;
  int64_t last;
};

/// Calls `sweep` on the last section that is not yet diagonal, until there is none.
template <class IsCoupled, class Sweep>
bool iterate(Diagonals& matrix, const IsCoupled& is_coupled, const Sweep& sweep) {
  const auto size = static_cast<int64_t>(matrix.main.size());
  double* d = matrix.main.data();
  double* e = matrix.beside.data();
  int64_t sweeps = 0;
  for (int64_t last = size - 1; last > 0;) {
    int64_t first = last;
    while (first > 0 && std::abs(e[first - 1]) > negligible &&
           is_coupled(d + first - 1, e[first - 1]))
      --first;
    if (first > 0) e[first - 1] = 0;
    if (first == last) {
      --last;
    } else if (++sweeps > max_sweeps_per_value * size) {
      return false;
    } else {
      sweep(Section{d, e, first, last});
    }
  }
  return true;
}

template <class Key>
void find_order(Diagonals& matrix, const Key& key) {
  for (std::size_t i = 0; i < matrix.order.size(); ++i) matrix.order[i] = static_cast<int64_t>(i);
  std::sort(matrix.order.begin(), matrix.order.end(), [&](int64_t i, int64_t j) {
    return std::pair(key(matrix.main[i]), i) < std::pair(key(matrix.main[j]), j);
  });
}

/// Shifts by the eigenvalue of the last 2 by 2 corner that is nearer to the last element.
void sweep_tridiagonal(const Section& section, Rotation* rotations) {
  const auto [d, e, first, last] = section;
  const double corner = e[last - 1];
  const double half = (d[last - 1] - d[last]) / 2;
  const double tangent =
      corner / (half + std::copysign(std::sqrt(half * half + corner * corner), half));
  if (first + 1 == last) {
    double unused;
    rotations[first] = make_rotation(1, tangent, unused);
    d[first] += tangent * corner;
    d[last] -= tangent * corner;
    e[first] = 0;
    return;
  }
  double x = d[first] - (d[last] - tangent * corner);
  double bulge = e[first];
  for (int64_t k = first; k < last; ++k) {
    double length;
    const auto [c, s] = rotations[k] = make_rotation(x, bulge, length);
    if (k > first) e[k - 1] = length;
    const double change = s * (d[k + 1] - d[k]) + 2 * c * e[k];
    d[k] += s * change;
    d[k + 1] -= s * change;
    x = e[k] = c * change - e[k];
    if (k + 1 == last) break;
    bulge = s * e[k + 1];
    e[k + 1] *= c;
  }
}

/// Golub and Kahan's sweep, shifted by the smaller singular value of the last 2 by 2 corner.
void sweep_with_shift(const Section& section, Rotation* left, Rotation* right) {
  const auto [d, e, first, last] = section;
  const double upper = std::abs(d[last - 1]);
  const double lower = std::abs(d[last]);
  double sum;
  double difference;
  make_rotation(upper + lower, e[last - 1], sum);
  make_rotation(upper - lower, e[last - 1], difference);
  const double shift = upper * (2 * lower / (sum + difference));

  double x = (d[first] - shift) * ((d[first] + shift) / d[first]);
  double bulge = e[first];
  for (int64_t k = first; k < last; ++k) {
    double length;
    const Rotation r = right[k] = make_rotation(x, bulge, length);
    if (k > first) e[k - 1] = length;
    const double beside = r.c * e[k] - r.s * d[k];
    const double next = r.c * d[k + 1];
    const Rotation l = left[k] = make_rotation(r.c * d[k] + r.s * e[k], r.s * d[k + 1], d[k]);
    x = e[k] = l.c * beside + l.s * next;
    d[k + 1] = l.c * next - l.s * beside;
    if (k + 1 == last) break;
    bulge = l.s * e[k + 1];
    e[k + 1] *= l.c;
  }
}

/// Demmel and Kahan's sweep. It subtracts nothing, so that small values keep their digits, and it
/// moves a zero on the diagonal to the end.
void sweep_without_shift(const Section& section, Rotation* left, Rotation* right) {
  const auto [d, e, first, last] = section;
  Rotation r{1, 0};
  Rotation l{1, 0};
  for (int64_t k = first; k < last; ++k) {
    double length;
    r = right[k] = make_rotation(r.c * d[k], e[k], length);
    if (k > first) e[k - 1] = l.s * length;
    l = left[k] = make_rotation(l.c * length, r.s * d[k + 1], d[k]);
  }
  e[last - 1] = l.s * r.c * d[last];
  d[last] *= l.c * r.c;
}

/// Drops a coupling that hardly changes any singular value, or else sweeps.
void step_bidiagonal(const Section& section, Rotations& u, Rotations& v) {
  constexpr double tolerance = 0x1p-49;
  // Beyond this ratio of the values, a shift would cost the smallest too many of its digits.
  constexpr double max_shifted_spread = 0x1p20;
  const auto [d, e, first, last] = section;
  if (std::abs(e[last - 1]) <= tolerance * std::abs(d[last])) {
    e[last - 1] = 0;
    return;
  }
  // About the smallest singular value of the rows so far.
  double bound = std::abs(d[first]);
  double smallest = bound;
  double largest = bound;
  for (int64_t k = first; k < last; ++k) {
    if (std::abs(e[k]) <= tolerance * bound) {
      e[k] = 0;
      return;
    }
    bound = std::abs(d[k + 1]) * (bound / (bound + std::abs(e[k])));
    smallest = std::min(smallest, bound);
    largest = std::max({largest, std::abs(e[k]), std::abs(d[k + 1])});
  }
  const auto sweep =
      largest < max_shifted_spread * smallest ? sweep_with_shift : sweep_without_shift;
  sweep(section, u.add_sweep(first, last), v.add_sweep(first, last));
}

}  // namespace

bool diagonalize_tridiagonal(Diagonals& t, Rotations& z) {
  z.reset();
  const bool has_converged = iterate(
      t, [](const double* d, double e) { return e * e > 0x1p-106 * std::abs(d[0] * d[1]); },
      [&](const Section& section) {
        sweep_tridiagonal(section, z.add_sweep(section.first, section.last));
      });
  z.finish();
  if (has_converged) find_order(t, [](double value) { return value; });
  return has_converged;
}

bool diagonalize_bidiagonal(Diagonals& b, Rotations& u, Rotations& v) {
  u.reset();
  v.reset();
  const bool has_converged = iterate(
      b, [](const double*, double) { return true; },
      [&](const Section& section) { step_bidiagonal(section, u, v); });
  u.finish();
  v.finish();
  if (has_converged) find_order(b, [](double value) { return -std::abs(value); });
  return has_converged;
}

}  // namespace stridewise::linalg
