// Arrays whose elements are computed only when they are needed, so that several operations can
// share one pass over memory. They are what the function given to `fuse` works with.
#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <type_traits>

#include "stridewise/indexing.hpp"
#include "stridewise/operation.hpp"
#include "stridewise/reductions.hpp"
#include "stridewise/tensor.hpp"

namespace stridewise {
namespace detail {
struct Node;
class Memo;
}  // namespace detail

/// An array with a dtype and a shape, and perhaps no elements yet. Operators, elementwise
/// functions, `astype`, gathers and the reductions below only note what is to be done. Any other
/// function gets it as a `Tensor`, which computes it, and so does a qualified call: write `exp(x)`,
/// not `stridewise::exp(x)`. It must stay on one thread.
class Expression : detail::by_argument::FindsOverloads {
 public:
  /// An array that is there already. Its elements are read when a result is computed.
  explicit Expression(const Tensor& array);
  Expression(const Expression& other) noexcept;
  /// Assignment rebinds a named handle, as that of a `Tensor` does.
  Expression& operator=(const Expression& other) & noexcept;
  /// The same for a result that was computed, as in `x = matmul(x, weights)`.
  Expression& operator=(const Tensor& array) & { return *this = Expression(array); }
  ~Expression();

  /// The type of the elements.
  DType dtype() const noexcept;
  /// The length of each axis.
  const Shape& shape() const noexcept;
  /// The length of one axis; negative ones count from the end. Throws AxisError.
  std::int64_t shape(std::int64_t axis) const;
  /// An axis is an integer.
  void shape(detail::Real auto axis_must_be_an_integer) const = delete;
  /// The number of axes.
  int ndim() const noexcept { return shape().size(); }
  /// The number of elements.
  std::int64_t size() const noexcept;

  /// The elements, which are computed once.
  const Tensor& get() const;
  /// The same for a call such as `matmul(x, weights)`.
  operator Tensor() const { return get(); }
  /// The same for a call such as `divmod(x, 7)`.
  operator Operand() const { return get(); }

  /// `a[items...]`. A gather by arrays of integers joins the pass that uses it.
  template <class... Items>
  Expression operator()(const Items&... items) const;

 private:
  friend struct detail::Node;
  explicit Expression(detail::Node* node) noexcept : node_(node) {}

  detail::Node* node_;
};

namespace detail {

/// An expression, an array or a scalar. It refers to the first two, so it is for parameters only.
struct Argument {
  Argument(const Expression& given) noexcept : expression(&given) {}
  Argument(const Tensor& given) noexcept : operand(given) {}
  template <class T>
    requires std::is_constructible_v<Scalar, T>
  Argument(T given) noexcept : operand(given) {}

  const Expression* expression = nullptr;
  Operand operand = false;
};

/// Whether these are inputs of an operation, and one of them is an expression.
template <class... T>
concept Deferrable =
    (std::is_same_v<T, Expression> || ...) && (std::is_convertible_v<const T&, Argument> && ...);

/// `apply`, for later.
Expression defer(Operation operation, std::initializer_list<Argument> inputs);

/// `table[indices...]` for arrays, for later.
Expression defer_gather(const Expression& table, std::initializer_list<Argument> indices);

/// `reduce`, for later.
Expression defer_reduction(Operation operation, const Expression& a, const ReducedAxes& axes,
                           const ReduceOptions& options);

/// Computes several expressions, in one pass where their shapes allow it.
void compute_together(std::span<const Expression> wanted);

/// Where a fused function keeps the plan of its last call. A copy starts without one.
class MemoSlot {
 public:
  MemoSlot() = default;
  MemoSlot(const MemoSlot&) noexcept {}
  MemoSlot& operator=(const MemoSlot&) noexcept { return *this; }  // NOLINT(*-self-assignment)
  ~MemoSlot();

 private:
  friend class FusedCall;
  Memo* memo_ = nullptr;
  bool was_called_ = false;
};

/// One call of a fused function. It takes the plan out of the slot, so calls at once share nothing.
class FusedCall {
 public:
  explicit FusedCall(MemoSlot& slot);
  FusedCall(const FusedCall&) = delete;
  FusedCall& operator=(const FusedCall&) = delete;
  ~FusedCall();

  /// What the function gets for an array.
  Expression argument(const Tensor& array) const;
  /// The elements of the function's only result.
  Tensor finish(const Expression& result);

 private:
  MemoSlot& slot_;
  Memo* memo_;
  bool is_kept_ = false;
};

}  // namespace detail

template <class... Items>
Expression Expression::operator()(const Items&... items) const {
  if constexpr (((std::is_same_v<Items, Expression> || std::is_same_v<Items, Tensor>) && ...)) {
    return detail::defer_gather(*this, {items...});
  } else {
    return Expression(get()(items...));
  }
}

namespace detail::by_argument {

// The functions of elementwise.hpp that have one result.
#define STRIDEWISE_DEFERRED(name, operation, inputs)               \
  template <class... T>                                            \
    requires(sizeof...(T) == (inputs) && detail::Deferrable<T...>) \
  Expression name(const T&... x) {                                 \
    return detail::defer(Operation::operation, {x...});            \
  }
#define STRIDEWISE_DEFERRED_unary(name) STRIDEWISE_DEFERRED(name, name, 1)
#define STRIDEWISE_DEFERRED_binary(name) STRIDEWISE_DEFERRED(name, name, 2)
#define STRIDEWISE_DEFERRED_ternary(name) STRIDEWISE_DEFERRED(name, name, 3)
#define STRIDEWISE_DEFERRED_unary_pair(name)
#define STRIDEWISE_DEFERRED_binary_pair(name)
#define STRIDEWISE_OPERATION(name, functor, arity, ...) STRIDEWISE_DEFERRED_##arity(name)
#include "stridewise/operations.def"
STRIDEWISE_DEFERRED(abs, absolute, 1)
STRIDEWISE_DEFERRED(pow, power, 2)
#undef STRIDEWISE_DEFERRED
#undef STRIDEWISE_DEFERRED_unary
#undef STRIDEWISE_DEFERRED_binary
#undef STRIDEWISE_DEFERRED_ternary
#undef STRIDEWISE_DEFERRED_unary_pair
#undef STRIDEWISE_DEFERRED_binary_pair

/// `astype`, for later.
Expression astype(const Expression& a, DType dtype);

/// `mean`, for later.
Expression mean(const Expression& a, const ReducedAxes& axes = {}, const MeanOptions& options = {});

// The reductions that can take their elements as a pass computes them.
#define STRIDEWISE_REDUCTION(name, operation)                               \
  inline Expression name(const Expression& a, const ReducedAxes& axes = {}, \
                         const ReduceOptions& options = {}) {               \
    return detail::defer_reduction(Operation::operation, a, axes, options); \
  }
STRIDEWISE_REDUCTION(sum, add)
STRIDEWISE_REDUCTION(min, minimum)
STRIDEWISE_REDUCTION(max, maximum)
STRIDEWISE_REDUCTION(all, logical_and)
STRIDEWISE_REDUCTION(any, logical_or)
#undef STRIDEWISE_REDUCTION

}  // namespace detail::by_argument

// The operators of operators.hpp, but for `+=` and the like: an expression is never written to.
#define STRIDEWISE_UNARY(symbol, name)                     \
  inline Expression operator symbol(const Expression& x) { \
    return detail::defer(Operation::name, {x});            \
  }
#define STRIDEWISE_BINARY(symbol, name)                    \
  template <class T1, class T2>                            \
    requires detail::Deferrable<T1, T2>                    \
  Expression operator symbol(const T1& x1, const T2& x2) { \
    return detail::defer(Operation::name, {x1, x2});       \
  }
#define STRIDEWISE_ARITHMETIC STRIDEWISE_BINARY
#include "stridewise/operators.def"

}  // namespace stridewise
