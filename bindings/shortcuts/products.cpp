// Shortcuts for products, norms and convolutions.
#include "stridewise/products.hpp"

#include "core/tensor.hpp"
#include "linalg/matmul.hpp"
#include "linalg/real_product.hpp"
#include "native/errors.hpp"
#include "shortcuts/shortcut.hpp"
#include "stridewise/indexing.hpp"
#include "stridewise/linalg.hpp"

namespace stridewise::python {
namespace {

Reference multiplied(const Tensor& a, const Tensor& b) {
  if (alignas(8) char sum[8]; a.ndim() == 1 && b.ndim() == 1) {
    take_float_flags();
    if (linalg::try_short_dot(sum, a, b) && !take_float_flags())
      return copy_to_scalar(sum, a.dtype());
  }
  return scalar_or_array(reporting_float_errors("matmul", [&] { return matmul(a, b); }));
}

constexpr auto conjugating = [](const Plain& a, const Plain& b) {
  return unless_flagged([&] {
    const std::optional<Tensor> dot = try_conjugated_dot(*a, *b);
    return dot ? wrap_scalar(*dot) : Reference();
  });
};

Reference summed(Rest given) {
  if (given.size() < 2 || !PyUnicode_CheckExact(given[0]) || !PyUnicode_IS_ASCII(given[0]))
    return {};
  std::vector<Tensor> operands;
  operands.reserve(given.size() - 1);
  for (PyObject* operand : given.subspan(1)) {
    if (!is_exact_array(operand)) return {};
    operands.push_back(tensor_of(operand));
    if (operands.back().dtype() != operands[0].dtype()) return {};
  }
  const std::string_view subscripts(static_cast<const char*>(PyUnicode_DATA(given[0])),
                                    PyUnicode_GET_LENGTH(given[0]));
  return unless_flagged([&] {
    Tensor result = einsum(subscripts, operands);
    return result.ndim() == 0 ? wrap_scalar(result) : wrap_derived(std::move(result), given[1]);
  });
}

Reference convolved(const Tensor& a, const Tensor& v) {
  if (a.ndim() != 1 || v.ndim() != 1 || is_complex(a.dtype()) || is_complex(v.dtype())) return {};
  if (v.size() > a.size()) return convolved(v, a);
  return unless_flagged([&] { return wrap(correlate(a, v(Slice{.step = -1}), Overlap::full)); });
}

constexpr Attempt multiplying[] = {
    attempt("dot", "a b",
            [](const Plain& a, const Plain& b) {
              return b->ndim() <= 2 ? multiplied(*a, *b) : Reference();
            }),
    attempt("outer", "a b",
            [](const Plain& a, const Plain& b) {
              return wrap(reporting_float_errors("multiply", [&] { return outer(*a, *b); }));
            }),
    attempt("matmul", "x1 x2", [](const Plain& a, const Plain& b) { return multiplied(*a, *b); }),
    attempt("Members.__matmul__", "self other",
            [](const Plain& a, const Plain& b) { return multiplied(*a, *b); }),
    attempt("vdot", "a b", conjugating),
    attempt("vecdot", "x1 x2", conjugating),
    attempt("einsum", "", [](Rest given) { return summed(given); }),
    attempt("convolve", "a v", [](const Plain& a, const Plain& v) { return convolved(*a, *v); }),
    attempt("norm", "x axis keepdims",
            [](const Plain& a, const ReducedAxes& axes, bool keepdims) {
              return unless_flagged(
                  [&] { return scalar_or_array(linalg::norm(*a, {}, axes, keepdims)); });
            }),
};

}  // namespace

Reference try_matmul(PyObject* left, PyObject* right) {
  Plain a, b;
  return read_plain(left, a) && read_plain(right, b) ? multiplied(*a, *b) : Reference();
}

std::span<const Attempt> product_attempts() { return multiplying; }

}  // namespace stridewise::python
