#include "native/number_lists.hpp"

#include <span>

#include "core/float_flags.hpp"
#include "kernels/vectors/prefetch.hpp"
#include "stridewise/creation.hpp"

namespace stridewise::python {
namespace {

template <class T>
bool read_number(PyObject* object, T& value) {
  if constexpr (std::is_floating_point_v<T>) {
    if (PyFloat_CheckExact(object)) return value = static_cast<T>(PyFloat_AS_DOUBLE(object)), true;
  }
  if (!PyLong_CheckExact(object)) return false;
  int overflows = 0;
  const int64_t integer = PyLong_AsLongLongAndOverflow(object, &overflows);
  // As in NumPy, an int becomes a float32 by way of a double.
  value = static_cast<T>(static_cast<std::conditional_t<sizeof(T) == 8, T, double>>(integer));
  return !overflows;
}

template <class T>
bool read_numbers(PyObject* sequence, std::span<const int64_t> shape, T*& to) {
  constexpr int64_t items_ahead = 16;
  const int64_t length = shape[0];
  if (!is_plain_sequence(sequence) || Py_SIZE(sequence) != length) return false;
  PyObject* const* const items = PySequence_Fast_ITEMS(sequence);
  for (int64_t i = 0; i < length; ++i) {
    if (i + items_ahead < length) kernels::prefetch(items[i + items_ahead], 0);
    if (!(shape.size() == 1 ? read_number(items[i], *to++)
                            : read_numbers(items[i], shape.subspan(1), to))) {
      return false;
    }
  }
  return true;
}

template <class T>
std::optional<Tensor> read_as(PyObject* sequence, const Shape& shape) {
  Tensor a = empty(shape, dtype_of<T>);
  T* to = reinterpret_cast<T*>(a.bytes());
  if (sizeof(T) < 8) take_float_flags();
  const bool is_read = read_numbers(sequence, {shape.begin(), shape.end()}, to);
  const bool warns = sizeof(T) < 8 && take_float_flags();
  return is_read && !warns ? std::optional(std::move(a)) : std::nullopt;
}

}  // namespace

std::optional<Tensor> try_read_numbers(PyObject* sequence, std::optional<DType> dtype) {
  // The general reader looks for Ctrl-C, and words the errors of sizes that no memory holds.
  constexpr int64_t max_elements = int64_t{1} << 26;
  Shape shape;
  int64_t count = 1;
  PyObject* first = sequence;
  for (; is_plain_sequence(first); first = PySequence_Fast_GET_ITEM(first, 0)) {
    const int64_t length = Py_SIZE(first);
    if (length == 0 || length > max_elements || shape.size() == max_ndim) return {};
    count *= length;
    if (count > max_elements) return {};
    shape.push_back(length);
  }
  if (shape.empty() || !(PyFloat_CheckExact(first) || PyLong_CheckExact(first))) return {};
  switch (dtype.value_or(PyFloat_CheckExact(first) ? DType::float64 : DType::int64)) {
    case DType::int64: return read_as<int64_t>(sequence, shape);
    case DType::float32: return read_as<float>(sequence, shape);
    case DType::float64: return read_as<double>(sequence, shape);
    default: return {};
  }
}

}  // namespace stridewise::python
