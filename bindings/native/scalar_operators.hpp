// The plainest operators on scalars, compiled for each dtype. In a loop over elements, finding and
// calling an inner loop would take as long as all that NumPy does.
#pragma once

#include <limits>

#include "kernels/elementwise/table.hpp"
#include "kernels/functors/bitwise.hpp"
#include "kernels/functors/comparison.hpp"
#include "kernels/functors/division.hpp"
#include "native/numpy_operands.hpp"
#include "native/scalars.hpp"

namespace stridewise::python {

/// Reads a scalar of type `T`, or a Python number that becomes one without a warning.
template <class T>
[[gnu::always_inline]] inline bool read_operand(PyObject* object, T& value) {
  constexpr int number = static_cast<int>(dtype_of<T>);
  if (Py_TYPE(object) == registry.scalar_types[number] ||
      Py_TYPE(object) == numpy_scalar_types[number]) {
    std::memcpy(&value, element_of(object), sizeof value);
    return true;
  }
  if constexpr (std::is_floating_point_v<T>) {
    if (PyFloat_CheckExact(object)) {
      value = static_cast<T>(PyFloat_AS_DOUBLE(object));
      return sizeof(T) == 8 || __builtin_isnormal(value) || PyFloat_AS_DOUBLE(object) == 0;
    }
  }
  if (!PyLong_CheckExact(object)) return false;
  int overflow = 0;
  const std::int64_t integer = PyLong_AsLongLongAndOverflow(object, &overflow);
  value = static_cast<T>(integer);
  if constexpr (std::is_integral_v<T>) {
    return !overflow && std::cmp_equal(value, integer);
  } else {
    constexpr std::int64_t exact = std::int64_t{1} << std::numeric_limits<T>::digits;
    return !overflow && integer > -exact && integer < exact;
  }
}

template <class Functor, class T>
PyObject* apply_to_scalars(PyObject* left, PyObject* right) {
  T a, b;
  if (!read_operand(left, a) || !read_operand(right, b)) return nullptr;
  if constexpr (requires { Functor::flags(a, b); }) {
    if (Functor::flags(a, b)) return nullptr;
  }
  const auto result = Functor::apply(a, b);
  using Result = std::remove_const_t<decltype(result)>;
  if constexpr (std::is_floating_point_v<Result>) {
    if (!__builtin_isnormal(result)) return nullptr;  // It may need a warning.
  }
  PyObject* const scalar = take_scalar(dtype_of<Result>);
  std::memcpy(element_of(scalar), &result, sizeof result);
  return scalar;
}

/// The result for one of our scalars beside such an operand, or else null. `DTypes` has a bit for
/// each dtype that the functor takes.
template <class Functor, unsigned DTypes>
PyObject* try_functor(PyObject* left, PyObject* right) {
  PyObject* const scalar = is_exact_scalar(left) ? left : is_exact_scalar(right) ? right : nullptr;
  if (!scalar) return nullptr;
  return visit_dtype(tensor_of(scalar).dtype(), [=]<class T>() -> PyObject* {
    if constexpr (std::is_arithmetic_v<T> && !std::is_same_v<T, bool> &&
                  (DTypes >> static_cast<int>(dtype_of<T>) & 1)) {
      return apply_to_scalars<Functor, T>(left, right);
    }
    return nullptr;
  });
}

template <Operation Which>
PyObject* try_plain_operator(PyObject* left, PyObject* right) {
  using namespace kernels::baseline;
  using namespace kernels::dtypes;
  using enum Operation;
  if constexpr (Which == add) return try_functor<Add, reals>(left, right);
  if constexpr (Which == subtract) return try_functor<Subtract, reals>(left, right);
  if constexpr (Which == multiply) return try_functor<Multiply, reals>(left, right);
  if constexpr (Which == divide) return try_functor<Divide, floats>(left, right);
  if constexpr (Which == floor_divide) return try_functor<FloorDivide, integers>(left, right);
  if constexpr (Which == remainder) return try_functor<Remainder, integers>(left, right);
  if constexpr (Which == left_shift) return try_functor<LeftShift, integers>(left, right);
  if constexpr (Which == right_shift) return try_functor<RightShift, integers>(left, right);
  if constexpr (Which == bitwise_and) return try_functor<BitwiseAnd, integers>(left, right);
  if constexpr (Which == bitwise_or) return try_functor<BitwiseOr, integers>(left, right);
  if constexpr (Which == bitwise_xor) return try_functor<BitwiseXor, integers>(left, right);
  if constexpr (Which == less) return try_functor<Less, reals>(left, right);
  if constexpr (Which == less_equal) return try_functor<LessEqual, reals>(left, right);
  if constexpr (Which == equal) return try_functor<Equal, reals>(left, right);
  if constexpr (Which == not_equal) return try_functor<NotEqual, reals>(left, right);
  if constexpr (Which == greater) return try_functor<Greater, reals>(left, right);
  if constexpr (Which == greater_equal) return try_functor<GreaterEqual, reals>(left, right);
  return nullptr;
}

}  // namespace stridewise::python
