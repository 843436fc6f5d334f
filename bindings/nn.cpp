// Operations of neural networks.
#include "stridewise/nn.hpp"

#include "define.hpp"

namespace stridewise::python {

void bind_nn(py::module_ module) {
  define(module, "index_select", index_select);
  define(module, "reflection_pad2d", reflection_pad2d);
  define(module, "adaptive_avg_pool2d", adaptive_avg_pool2d);
  define(module, "adaptive_avg_pool3d", adaptive_avg_pool3d);
}

}  // namespace stridewise::python
