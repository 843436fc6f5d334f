// Shortcuts for functions that are several elementwise operations, which then take one pass.
#include "routines/fused.hpp"

#include <algorithm>

#include "loop/overlap.hpp"
#include "shortcuts/shortcut.hpp"
#include "stridewise/numerics.hpp"

namespace stridewise::python {
namespace {

namespace fused = routines::fused;

bool is_single_or_double(DType dtype) { return dtype == DType::float32 || dtype == DType::float64; }

bool has_floats(const Plain& a) {
  return is_single_or_double(a->dtype()) && a->ndim() > 0 && a->size() > 0;
}

template <class Work>
Reference computed_if(bool is_plain, const Work& work) {
  return is_plain ? unless_flagged([&] { return scalar_or_array(work()); }) : Reference();
}

Reference weighted_mean(const Plain& a, const ReducedAxes& axes, const Plain& weights,
                        bool keepdims) {
  if (!has_floats(a) || weights->dtype() != a->dtype() || !(weights->shape() == a->shape()))
    return {};
  return unless_flagged([&] {
    const Tensor total = sum(*weights, axes, {.keepdims = keepdims});
    if (count_nonzero(total).item<int64_t>() < total.size()) return Reference();
    return scalar_or_array(fused::sum_of_products(*a, *weights, axes, keepdims) / total);
  });
}

Reference gradient_of(const Plain& a, Rest spacings) {
  double step = 1;
  if (!has_floats(a) || !a->is_contiguous() || spacings.size() > 1 ||
      (spacings.size() == 1 && !read_plain(spacings[0], step)) ||
      std::ranges::min(a->shape()) < 3) {
    return {};
  }
  return unless_flagged([&] {
    SmallVector<Tensor, 2> each;
    for (int axis = 0; axis < a->ndim(); ++axis) each.push_back(fused::slopes(*a, step, axis));
    return each.size() == 1 ? wrap(std::move(each[0])) : wrap_each(std::move(each));
  });
}

constexpr Attempt fusing[] = {
    attempt("isclose", "a b rtol atol",
            [](const Plain& a, const Plain& b, double rtol, double atol) {
              return computed_if(has_floats(a) && has_floats(b),
                                 [&] { return fused::are_close(*a, *b, rtol, atol); });
            }),
    attempt("allclose", "a b rtol atol",
            [](const Plain& a, const Plain& b, double rtol, double atol) {
              if (!has_floats(a) || !has_floats(b)) return Reference();
              return unless_flagged([&] {
                const bool holds = fused::are_all_close(*a, *b, rtol, atol).item<bool>();
                return Reference::borrow(holds ? Py_True : Py_False);
              });
            }),
    attempt("nan_to_num", "x",
            [](const Plain& a) {
              return computed_if(has_floats(a), [&] { return fused::made_finite(*a); });
            }),
    attempt("round", "a decimals",
            [](const PlainOrScalar& a, int64_t decimals) {
              return computed_if(is_single_or_double(a->dtype()),
                                 [&] { return round(*a, decimals); });
            }),
    attempt("polyval", "p x",
            [](const PlainSource& p, const Plain& x) {
              // The order of `zeros_like(x)` decides the result's, and differs for a broadcast
              // view.
              if (!has_floats(x) || may_overlap_itself(*x)) return Reference();
              const Tensor coefficients = p.tensor();
              return computed_if(coefficients.ndim() == 1 && coefficients.size() > 0,
                                 [&] { return fused::polynomial_at(coefficients, *x); });
            }),
    attempt("nansum", "a axis keepdims",
            [](const Plain& a, const ReducedAxes& axes, bool keepdims) {
              return computed_if(has_floats(a),
                                 [&] { return fused::sum_of_numbers(*a, axes, keepdims); });
            }),
    attempt("average", "a axis weights keepdims",
            [](const Plain& a, const ReducedAxes& axes, const Plain& weights, bool keepdims) {
              return weighted_mean(a, axes, weights, keepdims);
            }),
    attempt("trapezoid", "y dx axis",
            [](const Plain& a, double step, int64_t axis) {
              return computed_if(has_floats(a), [&] {
                return fused::area_under(*a, step, normalize_axis(axis, a->ndim()));
              });
            }),
    attempt("gradient", "f",
            [](const Plain& a, Rest spacings) { return gradient_of(a, spacings); }),
};

}  // namespace

std::span<const Attempt> fused_attempts() { return fusing; }

}  // namespace stridewise::python
