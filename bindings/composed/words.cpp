#include "composed/words.hpp"

namespace stridewise::python::composed {

// Calls the function that has the name of the one in which this stands.
#define STRIDEWISE_SAME_NAME(...)       \
  [&](const char* name) {               \
    static Word word{name};             \
    return invoke(word, {__VA_ARGS__}); \
  }(__func__)

Length smaller(const Length& a, const Length& b) { return Length(STRIDEWISE_SAME_NAME(a, b)); }

Length larger(const Length& a, const Length& b) { return Length(STRIDEWISE_SAME_NAME(a, b)); }

Length modulo(const Length& a, const Length& divisor) {
  return Length(operate(PyNumber_Remainder, a, divisor));
}

Length negative_modulo(const Length& a, const Length& divisor) { return modulo(0 - a, divisor); }

Length count_steps(const Length& distance, const Length& step) {
  return Length(operate(PyNumber_FloorDivide, distance + (step - 1), step));
}

std::int64_t known_value(const Length& length) {
  const Py_ssize_t value = PyNumber_AsSsize_t(STRIDEWISE_SAME_NAME(length).get(), nullptr);
  if (value == -1 && PyErr_Occurred()) throw ErrorAlreadySet{};
  return value;
}

double typical(const Length& length) {
  return static_cast<double>(known_value(Length(STRIDEWISE_SAME_NAME(length))));
}

Array cast(const Array& a, DType dtype) {
  const Tensor* own = a.tensor();
  return own && own->ndim() > 0 && own->dtype() == dtype ? a
                                                         : Array(STRIDEWISE_SAME_NAME(a, dtype));
}

Array reshape(const Array& a, const Lengths& shape) {
  static Word word{"reshape"};
  return Array(call_method(word, {a, shape}));
}

bool holds_anywhere(const Array& condition) {
  if (const Tensor* own = condition.tensor(); own && own->ndim() == 0) return own->item<bool>();
  return is_certain(PyBool_Check(condition.get()) ? Object(condition)
                                                  : STRIDEWISE_SAME_NAME(condition));
}

std::optional<Array> flat_view(const Array& a) {
  const Array view(STRIDEWISE_SAME_NAME(a));
  return view.get() == Py_None ? std::nullopt : std::optional(view);
}

bool is_finite_number(const Array& number) { return is_certain(STRIDEWISE_SAME_NAME(number)); }

Array sum(const Array& a, const ReducedAxes& axes, const ReduceOptions& options) {
  return Array(
      STRIDEWISE_SAME_NAME(a, axes.listed(), options.dtype, std::nullopt, options.keepdims));
}

Array min(const Array& a, const ReducedAxes& axes, const ReduceOptions& options) {
  return Array(
      STRIDEWISE_SAME_NAME(a, axes.listed(), std::nullopt, options.keepdims, options.initial));
}

Array max(const Array& a, const ReducedAxes& axes, const ReduceOptions& options) {
  return Array(
      STRIDEWISE_SAME_NAME(a, axes.listed(), std::nullopt, options.keepdims, options.initial));
}

Array all(const Array& a, const ReducedAxes& axes, const ReduceOptions& options) {
  return Array(STRIDEWISE_SAME_NAME(a, axes.listed(), std::nullopt, options.keepdims));
}

Array any(const Array& a, const ReducedAxes& axes, const ReduceOptions& options) {
  return Array(STRIDEWISE_SAME_NAME(a, axes.listed(), std::nullopt, options.keepdims));
}

Array mean(const Array& a, const ReducedAxes& axes, const MeanOptions& options) {
  return Array(
      STRIDEWISE_SAME_NAME(a, axes.listed(), options.dtype, std::nullopt, options.keepdims));
}

Array count_nonzero(const Array& a, const ReducedAxes& axes, bool keepdims) {
  return Array(STRIDEWISE_SAME_NAME(a, axes.listed(), keepdims));
}

Array sum_where(const Array& a, const ReducedAxes& axes, DType dtype, bool keepdims,
                const Array& mask) {
  return Array(STRIDEWISE_SAME_NAME(a, axes.listed(), dtype, keepdims, mask));
}

Array cumsum(const Array& a, std::optional<std::int64_t> axis, std::optional<DType> dtype) {
  return Array(STRIDEWISE_SAME_NAME(a, axis, dtype));
}

Array searchsorted(const Array& a, const Array& values, Side side) {
  return Array(STRIDEWISE_SAME_NAME(a, values, side == Side::left ? "left" : "right"));
}

#undef STRIDEWISE_SAME_NAME

}  // namespace stridewise::python::composed
