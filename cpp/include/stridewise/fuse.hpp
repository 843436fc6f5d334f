// Several operations as one pass over memory, with the bits that they give one by one.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "stridewise/expression.hpp"
#include "stridewise/operators.hpp"

namespace stridewise {
namespace detail {

/// An array as an `Expression`, and anything else as it is.
template <class T>
decltype(auto) as_argument(const FusedCall& call, const T& given) {
  if constexpr (ArrayExpression<T>) {
    return call.argument(given);
  } else {
    return (given);
  }
}

/// A `Tensor`, whatever `T` is.
template <class T>
using Computed = Tensor;

/// A pair or tuple of expressions as one of arrays.
template <template <class...> class Tuple, class... T, std::size_t... I>
Tuple<Computed<T>...> compute_each(Tuple<T...>&& results, std::index_sequence<I...>) {
  const Expression wanted[] = {Expression(get<I>(results))...};
  compute_together(wanted);
  return {wanted[I].get()...};
}

}  // namespace detail

/// What `fuse` returns. It is quickest on small arrays when it is kept and called again, with the
/// same shapes and numbers. It holds no array between calls, and several threads may call it at
/// once.
template <class Function>
class Fused {
 public:
  /// See `fuse`.
  explicit Fused(Function function) : function_(std::move(function)) {}

  /// The function's result as a `Tensor`, or as a pair or tuple of them. Called from another fused
  /// function, with its expressions, it becomes a part of that one.
  template <class... Arguments>
  auto operator()(const Arguments&... arguments) const {
    detail::FusedCall call(memo_);
    auto result = function_(detail::as_argument(call, arguments)...);
    using Result = decltype(result);
    if constexpr ((std::is_same_v<Arguments, Expression> || ...)) {
      return result;
    } else if constexpr (std::is_same_v<Result, Expression>) {
      return call.finish(result);
    } else if constexpr (std::is_convertible_v<Result, Tensor>) {
      return Tensor(result);
    } else {
      static_assert(
          requires { std::tuple_size<Result>::value; },
          "a fused function returns an array, or a std::pair or std::tuple of arrays");
      return detail::compute_each(std::move(result),
                                  std::make_index_sequence<std::tuple_size<Result>::value>());
    }
  }

 private:
  Function function_;
  mutable detail::MemoSlot memo_;
};

/// `fuse([](auto x, auto y) { return (x * 2 + y) * y; })` is a function of arrays that makes no
/// temporary ones. Each call runs `function` with an `Expression` for each array, and with the
/// other arguments as they are, so it may branch, loop and use what it captured. It must not write
/// to an array that it has read.
template <class Function>
Fused<Function> fuse(Function function) {
  return Fused<Function>(std::move(function));
}

}  // namespace stridewise
