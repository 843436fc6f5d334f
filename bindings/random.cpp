// Random arrays. Each function takes a stream, as a pair of its key and its number.
#include "stridewise/random.hpp"

#include "define.hpp"
#include "native/streams.hpp"

namespace stridewise::python {

inline random::Stream to_stream(PyObject* object) {
  const auto [key, number] = py::cast<std::pair<std::uint64_t, std::uint64_t>>(py::handle(object));
  return {key, number};
}

}  // namespace stridewise::python

template <>
struct pybind11::detail::type_caster<stridewise::random::Stream>
    : stridewise::python::ThrowingCaster<stridewise::random::Stream,
                                         stridewise::python::to_stream> {};

namespace stridewise::python {

void bind_random(py::module_ module) {
  define(module, "next_stream", [](py::handle streams) {
    const random::Stream stream = next_stream(streams.ptr());
    return std::pair(stream.key, stream.number);
  });
  define(module, "uniform", random::uniform);
  define(module, "normal", random::normal);
  define(module, "exponential", random::exponential);
  define(module, "integers", random::integers);
  define(module, "integers_up_to", random::integers_up_to);
  define(module, "permutation", random::permutation);
  define(module, "bernoulli", random::bernoulli);
}

}  // namespace stridewise::python
