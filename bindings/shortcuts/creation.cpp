// Shortcuts for conversions, new arrays and dtypes.
#include "stridewise/creation.hpp"

#include "core/tensor.hpp"
#include "native/number_lists.hpp"
#include "native/numpy_operands.hpp"
#include "ops/elementwise_rules.hpp"
#include "routines/vocabulary.hpp"
#include "shortcuts/shortcut.hpp"
#include "stridewise/values.hpp"
#include "stridewise/views.hpp"

namespace stridewise::python {
namespace {

using MaybeDType = std::optional<DType>;

Reference converted(PyObject* source, MaybeDType dtype, bool copies) {
  if (!is_array(source)) return wrap(PlainSource{source}.tensor(dtype));
  const DType own = tensor_of(source).dtype();
  if (!copies && dtype.value_or(own) == own && !is_scalar(source)) return Reference::borrow(source);
  return wrap(cast_reporting(Pinned(source).tensor(), dtype.value_or(own), Order::keep));
}

constexpr auto converting = [](const PlainSource& a, MaybeDType dtype) {
  return converted(a.object, dtype, false);
};

bool is_any(const Tensor&) { return true; }
bool is_dense(const Tensor& a) { return a.ndim() > 0 && a.is_contiguous(); }

Reference filled(Tensor&& a, const Scalar& value) {
  // The package casts such a number as it would cast an array, with other warnings.
  if (is_complex(value.dtype()) || (is_inexact(value.dtype()) && !is_inexact(a.dtype()))) return {};
  assign(a, element_reporting(value, a.dtype()));
  return wrap(std::move(a));
}

template <int Value>
constexpr auto filling_like =
    [](const Plain& a, MaybeDType dtype) { return filled(empty_like(*a, dtype), Value); };

Reference diagonal_matrix(const Tensor& values) {
  Tensor matrix = full({values.size(), values.size()}, 0, values.dtype());
  assign(routines::diagonal_view(matrix, 0, 1), values);
  return wrap(std::move(matrix));
}

constexpr auto naming = [](DType dtype) { return Reference::borrow(dtype_object(dtype)); };

Reference common_dtype(Rest given) {
  SmallVector<InputType, 4> types;
  SmallVector<Scalar, 4> numbers;
  for (PyObject* each : given) {
    if (is_plain_number(each)) {
      numbers.push_back(to_scalar(each));
    } else if (PlainOrScalar a; read_plain(each, a)) {
      types.push_back({a->dtype()});
    } else if (const MaybeDType dtype = known_dtype(each)) {
      types.push_back({*dtype});
    } else {
      return {};
    }
  }
  for (const Scalar& number : numbers) types.push_back({number.dtype(), &number});
  return Reference::borrow(dtype_object(promoted_type({types.begin(), types.end()})));
}

constexpr Attempt creating[] = {
    attempt(
        "array", "object dtype",
        [](const PlainSource& a, MaybeDType dtype) { return converted(a.object, dtype, true); }),
    attempt("asarray", "a dtype", converting, is_any),
    attempt("asanyarray", "a dtype", converting, is_any),
    attempt(
        "ascontiguousarray", "a dtype",
        [](const Plain& a, MaybeDType dtype) {
          if (!is_dense(*a)) return Reference();
          const DType wanted = dtype.value_or(a->dtype());
          return wanted == a->dtype() ? Reference::borrow(a.object())
                                      : wrap(cast_reporting(*a, wanted, Order::c));
        },
        is_dense),
    attempt("isscalar", "element",
            [](PyObject* given) {
              if (is_plain_number(given) || element_in(given)) return Reference::borrow(Py_True);
              return is_exact_array(given) ? Reference::borrow(Py_False) : Reference();
            }),
    attempt("fromiter", "iter dtype",
            [](PyObject* items, DType dtype) {
              std::optional<Tensor> a = try_read_numbers(items, dtype);
              return a && a->ndim() == 1 ? wrap(std::move(*a)) : Reference();
            }),
    attempt("copy", "a", [](const PlainSource& a) { return converted(a.object, {}, true); }),
    attempt("ndarray.copy", "self", [](const Plain& a) { return wrap(copy(*a)); }),
    attempt("Members.astype", "self dtype copy",
            [](const Plain& a, DType dtype, bool copies) {
              return converted(a.object(), dtype, copies);
            }),
    attempt("empty", "shape dtype",
            [](const Shape& shape, DType dtype) { return wrap(empty(shape, dtype)); }),
    attempt("zeros", "shape dtype",
            [](const Shape& shape, DType dtype) { return wrap(zeros(shape, dtype)); }),
    attempt("ones", "shape dtype",
            [](const Shape& shape, DType dtype) { return wrap(ones(shape, dtype)); }),
    attempt("full", "shape fill_value dtype",
            [](const Shape& shape, const PlainNumber& fill, MaybeDType dtype) {
              return filled(empty(shape, dtype.value_or(fill.value.dtype())), fill.value);
            }),
    attempt("empty_like", "prototype dtype",
            [](const Plain& a, MaybeDType dtype) { return wrap(empty_like(*a, dtype)); }),
    attempt("zeros_like", "a dtype", filling_like<0>),
    attempt("ones_like", "a dtype", filling_like<1>),
    attempt("full_like", "a fill_value dtype",
            [](const Plain& a, const PlainNumber& fill, MaybeDType dtype) {
              return filled(empty_like(*a, dtype), fill.value);
            }),
    attempt("arange", "start stop step dtype",
            [](const PlainNumber& first, const std::optional<PlainNumber>& second,
               const PlainNumber& step, MaybeDType dtype) {
              const auto fits = [](const Scalar& bound) { return bound.fits(bound.dtype()); };
              if (!fits(first.value) || (second && !fits(second->value))) return Reference();
              return wrap(second ? arange(first.value, second->value, step.value, dtype)
                                 : arange(0, first.value, step.value, dtype));
            }),
    attempt("eye", "N M k dtype",
            [](int64_t rows, std::optional<int64_t> columns, int64_t offset, DType dtype) {
              return wrap(eye(rows, columns, offset, dtype));
            }),
    attempt("diag", "v",
            [](const Plain& a) {
              if (a->ndim() == 1) return diagonal_matrix(*a);
              return a->ndim() == 2 ? a.derived(diagonal(*a)) : Reference();
            }),
    attempt("generic.__new__", "cls value",
            [](DType dtype, const PlainNumber& number) {
              return scalar_or_array(element_reporting(number.value, dtype));
            }),
    attempt("as_dtype", "given", naming),
    attempt("native_dtype", "given", naming),
    attempt("result_type", "", [](Rest given) { return common_dtype(given); }),
};

}  // namespace

std::span<const Attempt> creation_attempts() { return creating; }

}  // namespace stridewise::python
