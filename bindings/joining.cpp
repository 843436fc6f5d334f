// Joining, repeating and reversing.
#include "stridewise/joining.hpp"

#include "define.hpp"

namespace stridewise::python {

void bind_joining(py::module_ module) {
  using Axis = std::optional<std::int64_t>;
  define_reporting(module, "concatenate", "cast", concatenate);
  define_reporting(module, "stack", "cast", stack);
  define_derived(module, "repeat",
                 static_cast<Tensor (*)(const Tensor&, std::int64_t, Axis)>(repeat));
  define_derived(module, "repeat_each",
                 static_cast<Tensor (*)(const Tensor&, const Tensor&, Axis)>(repeat));
  define_derived(module, "flip", flip);
}

}  // namespace stridewise::python
