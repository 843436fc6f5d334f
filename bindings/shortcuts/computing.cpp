// Shortcuts for reductions, sorting, searching and rearranging.
#include <algorithm>

#include "native/errors.hpp"
#include "native/ufunc.hpp"
#include "routines/take.hpp"
#include "shortcuts/shortcut.hpp"
#include "stridewise/arranging.hpp"
#include "stridewise/creation.hpp"
#include "stridewise/sorting.hpp"
#include "stridewise/statistics.hpp"
#include "stridewise/views.hpp"

namespace stridewise::python {
namespace {

using MaybeAxis = std::optional<std::int64_t>;

Reference reduced(Operation operation, const Tensor& a, const ReducedAxes& axes,
                  std::optional<DType> dtype, bool keepdims) {
  if (dtype && is_complex(a.dtype())) return {};  // The cast may need a warning.
  return scalar_or_array(reporting_float_errors(
      "reduce", [&] { return reduce(operation, a, axes, {dtype, keepdims}); }));
}

Reference accumulated(Operation operation, const Tensor& a, std::int64_t axis) {
  return wrap(reporting_float_errors("accumulate", [&] { return accumulate(operation, a, axis); }));
}

template <Operation Which>
constexpr auto reducing = [](const Plain& a, const ReducedAxes& axes, bool keepdims) {
  return reduced(Which, *a, axes, {}, keepdims);
};

template <Operation Which>
constexpr auto reducing_as =
    [](const Plain& a, const ReducedAxes& axes, std::optional<DType> dtype, bool keepdims) {
      return reduced(Which, *a, axes, dtype, keepdims);
    };

template <Operation Which>
constexpr auto running = [](const Plain& a, MaybeAxis axis) {
  if (axis || a->ndim() == 1) return accumulated(Which, *a, axis.value_or(0));
  return accumulated(Which, ravel(*a), 0);
};

template <auto Find>
constexpr auto finding = [](const Plain& a, MaybeAxis axis, bool keepdims) {
  return scalar_or_array(Find(*a, axis, keepdims));
};

/// With a NaN among the points, the Python function leaves the search to NumPy.
Reference interpolated(const Tensor& x, const Tensor& points, const Tensor& values) {
  constexpr int64_t max_scanned_points = 4096;
  if (points.dtype() != DType::float64 || points.size() > max_scanned_points ||
      is_complex(values.dtype()))
    return {};
  const Tensor dense = ascontiguousarray(points);
  const std::span all(reinterpret_cast<const double*>(dense.bytes()), dense.size());
  if (std::ranges::any_of(all, [](double point) { return point != point; })) return {};
  return scalar_or_array(interp(x, dense, values));
}

constexpr Attempt computing[] = {
    attempt("interp", "x xp fp",
            [](const PlainSource& x, const Plain& points, const Plain& values) {
              return interpolated(x.tensor(), *points, *values);
            }),
    attempt("sum", "a axis dtype keepdims", reducing_as<Operation::add>),
    attempt("prod", "a axis dtype keepdims", reducing_as<Operation::multiply>),
    attempt("min", "a axis keepdims", reducing<Operation::minimum>),
    attempt("max", "a axis keepdims", reducing<Operation::maximum>),
    attempt("all", "a axis keepdims", reducing<Operation::logical_and>),
    attempt("any", "a axis keepdims", reducing<Operation::logical_or>),
    attempt("reduce", "ufunc array axis keepdims",
            [](PyObject* ufunc, const Plain& a, const ReducedAxes& axes, bool keepdims) {
              return reduced(operation_of(ufunc), *a, axes, {}, keepdims);
            }),
    attempt("mean", "a axis keepdims",
            [](const Plain& a, const ReducedAxes& axes, bool keepdims) {
              if (a->size() == 0) return Reference();  // It may need a warning.
              return scalar_or_array(reporting_float_errors(
                  "reduce", [&] { return mean(*a, axes, {.keepdims = keepdims}); }));
            }),
    attempt("count_nonzero", "a axis keepdims",
            [](const Plain& a, const ReducedAxes& axes, bool keepdims) {
              return scalar_or_array(count_nonzero(*a, axes, keepdims));
            }),
    attempt("argmin", "a axis keepdims", finding<argmin>),
    attempt("argmax", "a axis keepdims", finding<argmax>),
    attempt("cumsum", "a axis", running<Operation::add>),
    attempt("cumprod", "a axis", running<Operation::multiply>),
    attempt("accumulate", "ufunc array axis",
            [](PyObject* ufunc, const Plain& a, std::int64_t axis) {
              return accumulated(operation_of(ufunc), *a, axis);
            }),
    attempt("sort", "a axis",
            [](const Plain& a, std::int64_t axis) { return wrap(sort(*a, axis)); }),
    attempt("Members.sort", "self axis",
            [](const Plain& a, std::int64_t axis) {
              assign(*a, sort(*a, axis));
              return none();
            }),
    attempt("argsort", "a axis",
            [](const Plain& a, std::int64_t axis) { return wrap(argsort(*a, axis)); }),
    attempt("lexsort", "keys axis",
            [](const std::vector<Tensor>& keys, std::int64_t axis) {
              return scalar_or_array(routines::lexsort(keys, axis));
            }),
    attempt("unique", "ar", [](const Plain& a) { return wrap(unique(*a)); }),
    attempt("tile", "A reps",
            [](const Plain& a, const Shape& counts) { return wrap(tile(*a, counts)); }),
    attempt("roll", "a shift axis",
            [](const Plain& a, const Shape& shifts, const ReducedAxes& axes) {
              return wrap(roll(*a, shifts, axes));
            }),
    attempt("tril", "m k", [](const Plain& a, std::int64_t k) { return wrap(tril(*a, k)); }),
    attempt("triu", "m k", [](const Plain& a, std::int64_t k) { return wrap(triu(*a, k)); }),
    attempt("searchsorted", "a v",
            [](const Plain& a, const PlainSource& values) {
              return scalar_or_array(searchsorted(*a, values.tensor()));
            }),
    attempt("bincount", "x weights minlength",
            [](const Plain& a, const std::optional<Plain>& weights, std::int64_t length) {
              return wrap(bincount(*a, weights ? std::optional(**weights) : std::nullopt, length));
            }),
};

}  // namespace

std::span<const Attempt> computing_attempts() { return computing; }

}  // namespace stridewise::python
