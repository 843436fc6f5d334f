// Binds each primitive from its declaration: see core/primitive.hpp.
#include "index/nonzero.hpp"
#include "linalg/primitives.hpp"
#include "loop/allocation.hpp"
#include "ops/bincount.hpp"
#include "ops/bit_packing.hpp"
#include "ops/interp.hpp"
#include "ops/joining/primitives.hpp"
#include "ops/nn/primitives.hpp"
#include "ops/random/primitives.hpp"
#include "ops/reduce/primitives.hpp"
#include "ops/sort/primitives.hpp"
#include "ops/views.hpp"
#include "option_casters.hpp"
#include "rules/casters.hpp"

namespace stridewise::python {
namespace {

/// Where only a `Symbolic` is a length, plain integers in a sequence are axes.
template <class T>
constexpr Parameter inferred_parameter = parameter_of<T>;
template <>
constexpr Parameter inferred_parameter<Axes>{ParameterKind::axes};
template <>
constexpr Parameter inferred_parameter<std::optional<Axes>>{ParameterKind::axes, true};

py::object to_specs(const Spec<Symbolic>& spec) {
  return py::make_tuple(spec.layout.shape, spec.layout.strides, spec.dtype);
}

template <std::size_t Count>
py::object to_specs(const SpecsOf<Described, Count>& specs) {
  py::list each;
  for (const Spec<Symbolic>& spec : specs) each.append(to_specs(spec));
  return each;
}

template <class Inferred>
auto to_specs(const Inferred& inferred) -> decltype(to_specs(inferred.spec())) {
  return to_specs(inferred.spec());
}

template <class Result, class... Arguments>
void add_infer(const py::object& primitive, const Declaration& declared,
               Result (*infer)(Arguments...)) {
  const Parameter parameters[] = {inferred_parameter<std::decay_t<Arguments>>...};
  primitive.attr("parameters") = describe_parameters(declared.parameters, parameters);
  primitive.attr("infer") = make_primitive(
      {.name = declared.name, .parameters = nullptr},
      bound([infer](Arguments... arguments) { return to_specs(infer(arguments...)); }));
  primitive.attr("is_random") = declared.is_random;
  primitive.attr("warns_of_cast") = declared.warns_of_cast;
}

template <class Result, class... Arguments>
constexpr bool gives_tuple(Result (* /*run*/)(Arguments...)) {
  return !std::is_same_v<Result, Tensor>;
}

template <class Dim>
DType first_dtype(const Spec<Dim>& spec) {
  return spec.dtype;
}
template <class Dim, std::size_t Count>
DType first_dtype(const std::array<Spec<Dim>, Count>& specs) {
  return specs[0].dtype;
}

/// Before a kernel of the package, the engine checks the call and finds the first result's dtype.
template <class Result, class... Arguments>
auto checking(Result (*infer)(Arguments...)) {
  return [infer](Arguments... arguments) { return first_dtype(infer(arguments...)); };
}

template <class Declared>
py::object add_declared(const py::module_& module) {
  py::object primitive;
  if constexpr (requires { Declared::run; }) {
    primitive = add_primitive(module, Declared::declared, bound(+Declared::run));
    primitive.attr("gives_tuple") = gives_tuple(+Declared::run);
  } else {
    constexpr auto infer = &Declared::template infer<Tensor>;
    primitive = add_primitive(module, Declared::declared, bound(checking(infer)));
    primitive.attr("gives_tuple") =
        !std::is_same_v<typename decltype(std::function(infer))::result_type, Spec<int64_t>>;
  }
  add_infer(primitive, Declared::declared, &Declared::template infer<Described>);
  return primitive;
}

template <class... Each>
void add_all(const py::module_& module, py::list& all, Primitives<Each...> /*list*/) {
  (all.append(add_declared<Each>(module)), ...);
}

template <class... Lists>
py::list add_lists(const py::module_& module) {
  py::list all;
  (add_all(module, all, Lists{}), ...);
  return all;
}

}  // namespace

void bind_declared(const py::module_& module) {
  module.attr("declared") =
      add_lists<AllocationPrimitives, ViewPrimitives, NonzeroPrimitives, ReductionPrimitives,
                SortingPrimitives, InterpPrimitives, BincountPrimitives, BitPackingPrimitives,
                JoiningPrimitives, NnPrimitives, random::RandomPrimitives,
                linalg::LinalgPrimitives>(module);
}

}  // namespace stridewise::python
