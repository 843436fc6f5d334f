// Elementwise operations with NumPy's broadcasting and promotion.
#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <utility>

#include "stridewise/operation.hpp"
#include "stridewise/tensor.hpp"

namespace stridewise {

/// The keywords of a NumPy ufunc.
struct ApplyOptions {
  /// Where the result goes; null for a new array. It may overlap the inputs.
  const Tensor* out = nullptr;
  /// The same for the second result of `divmod`, `modf` and `frexp`.
  const Tensor* second_out = nullptr;
  /// A bool array: where it is false nothing is computed, and a new array holds zero.
  const Tensor* where = nullptr;
  /// The dtype to compute in.
  std::optional<DType> dtype = {};
  /// Which casts of inputs and outputs are allowed.
  Casting casting = Casting::same_kind;
  /// The order of a new array's elements.
  Order order = Order::keep;
};

/// The result of an operation that has one.
Tensor apply(Operation operation, std::span<const Operand> inputs,
             const ApplyOptions& options = {});

/// The same with a braced list: `apply(Operation::add, {a, 1}, {.out = &a})`.
inline Tensor apply(Operation operation, std::initializer_list<Operand> inputs,
                    const ApplyOptions& options = {}) {
  return apply(operation, std::span(inputs.begin(), inputs.size()), options);
}

/// The results of an operation that has two.
std::pair<Tensor, Tensor> apply_pair(Operation operation, std::span<const Operand> inputs,
                                     const ApplyOptions& options = {});

/// The dtype that operands promote to. Scalars count by their kind only.
DType result_type(std::span<const Operand> operands);

// One function per row of operations.def, which says what each does: `add(a, 1)`, `sqrt(a)`,
// `where(mask, a, 0)`, `divmod(a, 7)`.
#define STRIDEWISE_FUNCTION_unary(name) \
  inline Tensor name(const Operand& x) { return apply(Operation::name, {x}); }
#define STRIDEWISE_FUNCTION_binary(name)                     \
  inline Tensor name(const Operand& x1, const Operand& x2) { \
    return apply(Operation::name, {x1, x2});                 \
  }
#define STRIDEWISE_FUNCTION_ternary(name)                                       \
  inline Tensor name(const Operand& x1, const Operand& x2, const Operand& x3) { \
    return apply(Operation::name, {x1, x2, x3});                                \
  }
#define STRIDEWISE_FUNCTION_unary_pair(name)                \
  inline std::pair<Tensor, Tensor> name(const Operand& x) { \
    return apply_pair(Operation::name, std::span(&x, 1));   \
  }
#define STRIDEWISE_FUNCTION_binary_pair(name)                                   \
  inline std::pair<Tensor, Tensor> name(const Operand& x1, const Operand& x2) { \
    const Operand inputs[] = {x1, x2};                                          \
    return apply_pair(Operation::name, inputs);                                 \
  }
#define STRIDEWISE_OPERATION(name, functor, arity, ...) STRIDEWISE_FUNCTION_##arity(name)
#include "stridewise/operations.def"
#undef STRIDEWISE_FUNCTION_unary
#undef STRIDEWISE_FUNCTION_binary
#undef STRIDEWISE_FUNCTION_ternary
#undef STRIDEWISE_FUNCTION_unary_pair
#undef STRIDEWISE_FUNCTION_binary_pair

/// Another name for `absolute`.
inline Tensor abs(const Operand& x) { return absolute(x); }

/// Another name for `power`.
inline Tensor pow(const Operand& x1, const Operand& x2) { return power(x1, x2); }

}  // namespace stridewise
