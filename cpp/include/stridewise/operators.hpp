// C++'s operators, with NumPy's meaning: `/` is true division, `%` takes the divisor's sign, and
// comparisons give arrays of bool. `!` is `logical_not`.
#pragma once

#include <type_traits>
#include <utility>

#include "stridewise/indexing.hpp"
#include "stridewise/operation.hpp"
#include "stridewise/tensor.hpp"

namespace stridewise {

/// A `Tensor` or a `Selection`.
template <class T>
concept ArrayExpression = std::is_same_v<std::remove_cvref_t<T>, Tensor> ||
                          std::is_same_v<std::remove_cvref_t<T>, Selection>;

/// An array or a scalar.
template <class T>
concept OperatorInput = ArrayExpression<T> || std::is_constructible_v<Scalar, T>;

namespace detail {

/// An operator's input, which knows whether its array is about to go.
class Input {
 public:
  Input(const Operand& operand) noexcept : operand_(operand) {}
  Input(const Tensor& named) noexcept : operand_(named) {}
  Input(Tensor&& temporary) noexcept : operand_(temporary), temporary_(&temporary) {}

  const Operand& operand() const noexcept { return operand_; }
  Tensor* temporary() const noexcept { return temporary_; }

 private:
  Operand operand_;
  Tensor* temporary_ = nullptr;
};

/// What to make an `Input` from.
template <class T>
decltype(auto) read(T&& input) {
  if constexpr (std::is_same_v<std::remove_cvref_t<T>, Selection>) {
    return input.get();
  } else if constexpr (ArrayExpression<T>) {
    return std::forward<T>(input);
  } else {
    return Operand(input);
  }
}

/// `apply`, which empties a temporary input and may put the result where its elements were.
Tensor evaluate(Operation operation, const Input& x);
Tensor evaluate(Operation operation, const Input& x1, const Input& x2);

/// `target = operation(target, value)`, in place.
void update(Operation operation, const Tensor& target, const Input& value);
void update(Operation operation, Selection& target, const Input& value);

}  // namespace detail

#define STRIDEWISE_UNARY(symbol, name)                                          \
  template <ArrayExpression T>                                                  \
  Tensor operator symbol(T&& x) {                                               \
    return detail::evaluate(Operation::name, detail::read(std::forward<T>(x))); \
  }

#define STRIDEWISE_BINARY(symbol, name)                                          \
  template <OperatorInput T1, OperatorInput T2>                                  \
    requires(ArrayExpression<T1> || ArrayExpression<T2>)                         \
  Tensor operator symbol(T1&& x1, T2&& x2) {                                     \
    return detail::evaluate(Operation::name, detail::read(std::forward<T1>(x1)), \
                            detail::read(std::forward<T2>(x2)));                 \
  }

// A temporary Tensor is no target: `a(index) += 1` would update a copy. Write `a.at(index) += 1`.
#define STRIDEWISE_ARITHMETIC(symbol, name)                                           \
  STRIDEWISE_BINARY(symbol, name)                                                     \
  template <ArrayExpression Target, OperatorInput T>                                  \
    requires(std::is_lvalue_reference_v<Target> || std::is_same_v<Target, Selection>) \
  Target&& operator symbol## = (Target && target, T && value) {                       \
    detail::update(Operation::name, target, detail::read(std::forward<T>(value)));    \
    return std::forward<Target>(target);                                              \
  }

#include "stridewise/operators.def"

/// Whether two arrays have the same shape and equal elements.
bool array_equal(const Tensor& a, const Tensor& b);

/// Whether `abs(a - b) <= atol + rtol * abs(b)` everywhere. Equal infinities are close; NaN is not.
bool allclose(const Operand& a, const Operand& b, double rtol = 1e-5, double atol = 1e-8);

}  // namespace stridewise
