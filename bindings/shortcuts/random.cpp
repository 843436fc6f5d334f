// Shortcuts for the commonest random draws.
#include "stridewise/random.hpp"

#include "native/streams.hpp"
#include "shortcuts/shortcut.hpp"
#include "stridewise/creation.hpp"
#include "stridewise/take.hpp"

namespace stridewise::python {
namespace {

using Size = std::optional<Shape>;
using Sampler = Tensor (*)(random::Stream, const Shape&, DType, double, double);

/// None for a generator that gives NumPy's numbers.
Reference streams_of(PyObject* generator) {
  static PyObject* const attribute = PyUnicode_InternFromString("_streams");
  return Reference::steal(PyObject_GetAttr(generator, attribute));
}

/// A draw from a `Generator` or a `RandomState`; without a size, a Python number.
Reference drawn(PyObject* generator, Sampler sample, const Size& size, DType dtype = DType::float64,
                double first = 0, double second = 1) {
  const Reference streams = streams_of(generator);
  if (streams.get() == Py_None) return {};
  Tensor samples = sample(next_stream(streams.get()), size ? *size : Shape(), dtype, first, second);
  return size ? wrap(std::move(samples)) : to_number(samples.bytes(), dtype);
}

template <Sampler Sample>
constexpr auto drawing = [](PyObject* self, const Size& size) { return drawn(self, Sample, size); };

template <Sampler Sample>
constexpr auto drawing_as =
    [](PyObject* self, const Size& size, DType dtype) { return drawn(self, Sample, size, dtype); };

template <Sampler Sample>
constexpr auto drawing_unpacked = [](PyObject* self, Rest lengths) {
  Size size;
  if (!lengths.empty() && !read_each(lengths, size.emplace())) return Reference();
  return drawn(self, Sample, size);
};

constexpr auto drawing_uniform = [](PyObject* self, double low, double high, const Size& size) {
  return low <= high ? drawn(self, random::uniform, size, DType::float64, low, high) : Reference();
};

constexpr auto drawing_normal = [](PyObject* self, double mean, double scale, const Size& size) {
  return drawn(self, random::normal, size, DType::float64, mean, scale);
};

constexpr auto shuffling = [](PyObject* self, const Plain& a) {
  const Reference streams = streams_of(self);
  if (streams.get() == Py_None || a->ndim() == 0 || !a->is_writable()) return Reference();
  assign(*a, take(*a, random::permutation(next_stream(streams.get()), a->shape()[0]), 0));
  return none();
};

/// Without a size, `Generator` gives a scalar and `RandomState` an int.
template <bool GivesInt>
constexpr auto drawing_integers =
    [](PyObject* self, int64_t first, std::optional<int64_t> second, const Size& size) {
      const int64_t low = second ? first : 0;
      const int64_t high = second.value_or(first);
      const Reference streams = streams_of(self);
      if (streams.get() == Py_None || high <= low) return Reference();
      Tensor samples =
          random::integers(next_stream(streams.get()), size ? *size : Shape(), low, high - 1);
      if (size) return wrap(std::move(samples));
      return GivesInt ? to_number(samples.bytes(), samples.dtype()) : wrap_scalar(samples);
    };

constexpr Attempt sampling[] = {
    attempt("Generator.integers", "self low high size", drawing_integers<false>),
    attempt("RandomState.randint", "self low high size", drawing_integers<true>),
    attempt("Generator.shuffle", "self x", shuffling),
    attempt("RandomState.shuffle", "self x", shuffling),
    attempt("Generator.random", "self size dtype", drawing_as<random::uniform>),
    attempt("Generator.standard_normal", "self size dtype", drawing_as<random::normal>),
    attempt("Generator.uniform", "self low high size", drawing_uniform),
    attempt("Generator.normal", "self loc scale size", drawing_normal),
    attempt("RandomState.rand", "self", drawing_unpacked<random::uniform>),
    attempt("RandomState.randn", "self", drawing_unpacked<random::normal>),
    attempt("RandomState.random", "self size", drawing<random::uniform>),
    attempt("RandomState.uniform", "self low high size", drawing_uniform),
    attempt("RandomState.normal", "self loc scale size", drawing_normal),
};

}  // namespace

std::span<const Attempt> random_attempts() { return sampling; }

}  // namespace stridewise::python
