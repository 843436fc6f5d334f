// Binds engine functions with positional arguments. pybind11's casters convert them, but its
// dispatcher, which costs as much as a small operation, is left out.
#pragma once

#include "parameters.hpp"

namespace stridewise::python {

/// A function of the engine behind the conversions of its arguments and its result.
struct Binding {
  virtual ~Binding() = default;
  /// `parent` is the array that the result is derived from, or null.
  virtual PyObject* call(PyObject* const* values, PyObject* parent) const = 0;
  [[noreturn]] void fail_argument(PyObject* value) const;

  Declaration declared{};
  std::vector<Parameter> parameters;
};

/// The plain function type of a pointer to a function, or of a lambda.
template <class Function>
struct SignatureOf : SignatureOf<decltype(&Function::operator())> {};

template <class Result, class... Arguments, bool IsNoexcept>
struct SignatureOf<Result (*)(Arguments...) noexcept(IsNoexcept)> {
  using Type = Result(Arguments...);
};

template <class Result, class Lambda, class... Arguments, bool IsNoexcept>
struct SignatureOf<Result (Lambda::*)(Arguments...) const noexcept(IsNoexcept)> {
  using Type = Result(Arguments...);
};

template <class Function, class Type = typename SignatureOf<Function>::Type>
struct BindingOf;

template <class Function, class Result, class... Arguments>
struct BindingOf<Function, Result(Arguments...)> final : Binding {
  explicit BindingOf(Function function) : function(function) {
    parameters = {parameter_of<std::decay_t<Arguments>>...};
  }

  PyObject* call(PyObject* const* values, PyObject* parent) const override {
    return call_with(values, parent, py::detail::make_caster<Arguments>()...);
  }

  PyObject* call_with(PyObject* const* values, PyObject* parent,
                      py::detail::make_caster<Arguments>&&... casters) const {
    ((casters.load(*values, true) ? void(++values) : fail_argument(*values)), ...);
    const auto run = [&] {
      return function(py::detail::cast_op<Arguments>(std::move(casters))...);
    };
    if constexpr (std::is_void_v<Result>) {
      run();
      Py_RETURN_NONE;
    } else {
      if (declared.reports_as) take_float_flags();
      Result result = run();
      if (const int flags = declared.reports_as ? take_float_flags() : 0)
        report_float_errors(flags, declared.reports_as);
      if constexpr (std::is_same_v<Result, Tensor>) {
        return (parent ? wrap_derived(std::move(result), parent) : wrap(std::move(result)))
            .release();
      } else {
        return py::detail::make_caster<Result>::cast(std::move(result),
                                                     py::return_value_policy::move, {})
            .ptr();
      }
    }
  }

  Function function;
};

template <class Function>
std::unique_ptr<Binding> bound(Function function) {
  return std::unique_ptr<Binding>(new BindingOf<Function>(function));
}

/// An object of the type `_engine.Primitive`. Without names of parameters, it is a plain function
/// that never looks for data.
py::object make_primitive(const Declaration& declared, std::unique_ptr<Binding> binding);

/// Puts it where its name says: `"sorting.sort"` is `sort` in the submodule `sorting` of `module`.
py::object add_primitive(const py::module_& module, const Declaration& declared,
                         std::unique_ptr<Binding> binding);

/// Binds a function that always needs data.
template <class Function>
void define(const py::module_& module, const char* name, Function function) {
  add_primitive(module, {.name = name, .parameters = nullptr}, bound(function));
}

/// Binds a primitive that has no `infer`, because it is about memory or may or may not be a view.
/// Its rule is in stridewise/_meta/rules. For the others, see declared.cpp.
template <class Function>
PyObject* define(const py::module_& module, const Declaration& declared, Function function) {
  return add_primitive(module, declared, bound(function)).ptr();
}

/// `parameters` as the package sees them: for each a name, a kind, and whether it may be None.
py::tuple describe_parameters(const char* names, std::span<const Parameter> parameters);

/// The type `_engine.Primitive`.
Reference make_primitive_type();

}  // namespace stridewise::python
