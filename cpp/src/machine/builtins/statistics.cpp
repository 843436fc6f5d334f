// Histograms and medians.
#include <cmath>

#include "core/dimension.hpp"
#include "loop/parallel.hpp"
#include "machine/builtins/builtin.hpp"
#include "stridewise/creation.hpp"
#include "stridewise/elementwise.hpp"
#include "stridewise/reductions.hpp"
#include "stridewise/statistics.hpp"
#include "stridewise/values.hpp"

namespace stridewise::machine {
namespace {

/// Each part of the values is counted by itself, so that threads share no bin.
constexpr int64_t max_histogram_parts = 4;
constexpr int64_t max_histogram_bins = 1 << 16;
constexpr int64_t binning_work = 96;

template <class T>
T* data_of(const Tensor& a) {
  return reinterpret_cast<T*>(a.bytes());
}

/// Adds each value's weight to its bin. The edges are evenly spaced but rounded, and have the last
/// word.
template <class Total, class Weight>
Tensor count_in_bins(const Tensor& values, const Tensor& edges, const Weight& weight_of) {
  const int64_t bins = edges.size() - 1;
  const double* const edge = data_of<double>(edges);
  const double scale = static_cast<double>(bins) / (edge[bins] - edge[0]);
  const int64_t share = count_steps(values.size(), max_histogram_parts);
  const Tensor parts = zeros({max_histogram_parts, bins}, dtype_of<Total>);
  parallel_for(max_histogram_parts, share * binning_work, [&](int64_t begin, int64_t end) {
    const double* const x = data_of<double>(values);
    for (int64_t part = begin; part < end; ++part) {
      Total* const totals = data_of<Total>(parts) + part * bins;
      for (int64_t i = part * share, last = smaller(i + share, values.size()); i < last; ++i) {
        int64_t bin = larger(smaller(static_cast<int64_t>((x[i] - edge[0]) * scale), bins - 1), 0);
        if (x[i] < edge[bin] && bin > 0) [[unlikely]] {
          --bin;
        } else if (x[i] >= edge[bin + 1] && bin + 1 < bins) [[unlikely]] {
          ++bin;
        }
        totals[bin] += weight_of(i);
      }
    }
  });
  return sum(parts, 0);
}

bool is_dense_doubles(const Tensor& a) {
  return a.dtype() == DType::float64 && a.is_contiguous() && a.size() > 0;
}

/// Of doubles, in equal bins from the least to the greatest.
Value histogram(Call& call) {
  const Tensor& values = call.tensor(0);
  const int64_t bins = call.integer(1, 10);
  const Tensor* weights = call.has(4) ? &call.tensor(4) : nullptr;
  if (!call || call.has(2) || call.has(3) || call.family != Family::numpy ||
      !is_dense_doubles(values) || bins < 1 || bins > max_histogram_bins ||
      (weights && !(is_dense_doubles(*weights) && weights->shape() == values.shape()))) {
    return {};
  }
  const auto least = min(values).item<double>();
  const auto greatest = max(values).item<double>();
  const double width = (greatest - least) / static_cast<double>(bins);
  // A guess is then at most one bin off.
  if (!std::isnormal(width) || width < std::fmax(std::fabs(least), std::fabs(greatest)) * 0x1p-40)
    return {};
  Tensor edges = linspace(least, greatest, bins + 1);
  Value totals = unless_flagged(call.pending, call.family, [&] {
    if (!weights) return count_in_bins<int64_t>(values, edges, [](int64_t) { return 1; });
    return count_in_bins<double>(values, edges,
                                 [each = data_of<double>(*weights)](int64_t i) { return each[i]; });
  });
  if (!totals) return {};
  call.pending.elements += 8 * values.size();
  Value result = make<Tuple>();
  result.as<Tuple>().items = {totals, seeming_view(call.result(std::move(edges)))};
  return result;
}

Value middle(Call& call) {
  const Tensor& a = call.tensor(0);
  const std::optional<int64_t> axis = call.axis(1);
  if (!call || call.family != Family::numpy || a.size() == 0 || a.ndim() > 2 ||
      !has_scalars(a.dtype()) || a.dtype() == DType::bool_ || is_complex(a.dtype()) ||
      (is_inexact(a.dtype()) && !all(isfinite(a)).item<bool>())) {
    return {};
  }
  call.pending.elements += 8 * a.size();
  return unless_flagged(call.pending, call.family,
                        [&] { return median(a, axis ? ReducedAxes(*axis) : all_axes); });
}

constexpr Builtin table[] = {
    {"histogram", Builtin::function, 1, {"", "bins", "range", "density", "weights"}, histogram},
    {"median", Builtin::function, 1, {"", "axis"}, middle},
};

}  // namespace

std::span<const Builtin> statistics_builtins() { return table; }

}  // namespace stridewise::machine
