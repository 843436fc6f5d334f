// On a small array, a Python function's own frame costs more than the engine's work. So the package
// wraps its commonest functions in a `Shortcut`, which hands calls with plain arguments straight to
// the engine's function of the same meaning.
//
// The Python function remains the definition. It gives the signature and the defaults, and gets
// every call that an attempt declines or that the engine refuses, so it words all errors too.
#pragma once

#include <span>
#include <tuple>

#include "core/float_flags.hpp"
#include "shortcuts/parameters.hpp"

namespace stridewise::python {

/// The values of the parameters that an attempt names, and those of `*args`.
struct BoundArguments {
  static constexpr int capacity = 5;
  PyObject* named[capacity];
  Rest rest;
};

/// A way to serve some calls of one function.
struct Attempt {
  const char* function;    ///< Its `__qualname__`.
  const char* parameters;  ///< Those that it reads, between spaces. The others must be at default.
  bool takes_rest;
  /// The result, or null to decline. If it declines or throws, it must have written nothing.
  Reference (*run)(const BoundArguments& arguments);
  /// Whether a call with only this array returns it unchanged, as a conversion does. Such a call
  /// takes less time than binding its arguments would.
  bool (*keeps)(const Tensor& a) = nullptr;
};

template <class Body, class Call = decltype(&Body::operator())>
struct ReadingParameters;

template <class Body, class... Parameters>
struct ReadingParameters<Body, Reference (Body::*)(Parameters...) const> {
  static constexpr bool takes_rest = (std::is_same_v<Parameters, Rest> || ...);

  static Reference run(const BoundArguments& arguments) {
    int position = 0;
    const auto read = [&]<class T>(T& value) {
      if constexpr (std::is_same_v<T, Rest>) {
        value = arguments.rest;
        return true;
      } else {
        return read_plain(arguments.named[position++], value);
      }
    };
    std::tuple<std::decay_t<Parameters>...> values;
    return std::apply(
        [&](auto&... each) { return (read(each) && ...) ? Body{}(each...) : Reference(); }, values);
  }
};

/// An attempt that runs the lambda `Body` if each argument is plain for its parameter's type.
template <class Body>
constexpr Attempt attempt(const char* function, const char* parameters, Body,
                          decltype(Attempt::keeps) keeps = nullptr) {
  return {function, parameters, ReadingParameters<Body>::takes_rest, ReadingParameters<Body>::run,
          keeps};
}

/// For work of several steps. The Python function does it again if one of them has to warn.
template <class Work>
Reference unless_flagged(const Work& work) {
  take_float_flags();
  Reference result = work();
  return take_float_flags() ? Reference() : std::move(result);
}

/// The attempts of each file in this folder.
std::span<const Attempt> creation_attempts();
std::span<const Attempt> element_attempts();
std::span<const Attempt> view_attempts();
std::span<const Attempt> computing_attempts();
std::span<const Attempt> fused_attempts();
std::span<const Attempt> product_attempts();
std::span<const Attempt> protocol_attempts();
std::span<const Attempt> random_attempts();

/// What the attempt of `matmul` gives.
Reference try_matmul(PyObject* left, PyObject* right);

/// The result of a function's attempt, if it has one that takes the call. The values of `keywords`
/// follow those `given` in memory.
Reference try_shortcut(PyObject* function, Rest given, PyObject* keywords);

/// Adds `Shortcut`, and the types of the public functions, which also offer a call to arguments of
/// other libraries: `Function`, and `StaticFunction` for one that never becomes a method.
void add_shortcut_types(PyObject* module);

}  // namespace stridewise::python
