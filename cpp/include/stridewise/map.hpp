// The caller's own function of numbers, applied to whole arrays.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <type_traits>
#include <utility>

#include "stridewise/operators.hpp"
#include "stridewise/tensor.hpp"

namespace stridewise {
namespace detail {

/// A function, and its loop over dense runs of any alignment: the inputs, and then a result that
/// meets none of them.
struct Kernel {
  const void* function;
  void (*loop)(const void* function, char* const* runs, std::int64_t count);
  const DType* dtypes;  ///< Of the runs.
};

/// Runs a kernel over inputs that broadcast together.
Tensor map_kernel(const Kernel& kernel, std::initializer_list<Operand> inputs);

/// Whether inputs promote to float32, and not to float64. Throws TypeError if to neither.
bool promote_to_float32(std::initializer_list<Operand> inputs);

/// Element `i` of a run.
template <class T>
T element_at(const char* run, std::int64_t i) noexcept {
  if constexpr (std::is_same_v<T, bool>) {
    return run[i] != 0;  // In an array, any byte but 0 is true.
  } else {
    T value;
    std::memcpy(static_cast<void*>(&value), run + i * std::int64_t{sizeof(T)}, sizeof(T));
    return value;
  }
}

/// The loop that calls a `Function` with elements of the types `T`.
template <class Function, class... T>
struct KernelOf {
  using Result = std::remove_cvref_t<std::invoke_result_t<const Function&, T...>>;
  static_assert(Element<Result> && (Element<T> && ...),
                "map needs a function from numbers to one number");

  template <std::size_t... I>
  static void loop(const Function& function, char* __restrict result, char* const* runs,
                   std::int64_t count, std::index_sequence<I...>) {
    const char* const inputs[] = {runs[I]...};
    const auto compute = [&](std::int64_t i) {
      const Result value = function(element_at<T>(inputs[I], i)...);
      std::memcpy(result + i * std::int64_t{sizeof(Result)}, &value, sizeof(Result));
    };
    // At -O2, GCC vectorizes only a loop that leaves no remainder and needs no check for overlap.
    constexpr std::int64_t block = 64;
    std::int64_t done = 0;
    for (; done + block <= count; done += block) {
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC ivdep
#endif
      for (std::int64_t i = 0; i < block; ++i) compute(done + i);
    }
    for (; done < count; ++done) compute(done);
  }

  static Tensor map(const Function& function, std::initializer_list<Operand> inputs) {
    constexpr DType dtypes[] = {dtype_of<T>..., dtype_of<Result>};
    const auto run = [](const void* erased, char* const* runs, std::int64_t count) {
      loop(*static_cast<const Function*>(erased), runs[sizeof...(T)], runs, count,
           std::index_sequence_for<T...>());
    };
    return map_kernel({&function, run, dtypes}, inputs);
  }
};

/// The `KernelOf` a function, from its own parameters. These are only for `decltype`.
template <class Function, class Result, class... T>
KernelOf<Function, std::remove_cvref_t<T>...> kernel_of(Result (*)(T...));
template <class Function, class Result, class Class, class... T>
KernelOf<Function, std::remove_cvref_t<T>...> kernel_of(Result (Class::*)(T...) const);

/// `T`, once for each `Input`.
template <class T, class Input>
using Repeated = T;

}  // namespace detail

/// `map([](float x, float y) { return x < y ? x : y * y; }, a, b)` calls a function for each
/// element of arrays and scalars that broadcast together, and returns a new array of its results.
///
/// Inputs are cast to the parameters' types, if `same_kind` casting allows it. For `auto`
/// parameters, name the type as in `map<int>(...)`, or else they are `float` or `double`, as the
/// inputs promote. Several threads may call the function at once, in any order. An exception from
/// it ends the work, and reaches the caller.
template <class T = void, class Function, class... Inputs>
  requires(sizeof...(Inputs) > 0 && (std::is_convertible_v<Inputs, Operand> && ...))
Tensor map(Function function, const Inputs&... inputs) {
  using detail::KernelOf;
  using detail::Repeated;
  if constexpr ((std::is_same_v<Inputs, Selection> || ...)) {
    return stridewise::map<T>(function, detail::read(inputs)...);
  } else if constexpr (!std::is_void_v<T>) {
    return KernelOf<Function, Repeated<T, Inputs>...>::map(function, {inputs...});
  } else if constexpr (std::is_pointer_v<Function>) {
    return decltype(detail::kernel_of<Function>(function))::map(function, {inputs...});
  } else if constexpr (requires { &Function::operator(); }) {
    static_assert(
        requires { detail::kernel_of<Function>(&Function::operator()); },
        "several threads call the function of map at once, so it cannot be mutable");
    return decltype(detail::kernel_of<Function>(&Function::operator()))::map(function, {inputs...});
  } else {
    return detail::promote_to_float32({inputs...}) ? stridewise::map<float>(function, inputs...)
                                                   : stridewise::map<double>(function, inputs...);
  }
}

}  // namespace stridewise
