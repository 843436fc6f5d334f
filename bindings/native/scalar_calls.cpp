#include "native/scalar_calls.hpp"

#include <cstring>

#include "kernels/elementwise/cast.hpp"
#include "native/errors.hpp"
#include "native/numbers.hpp"
#include "native/numpy_operands.hpp"
#include "ops/elementwise.hpp"

namespace stridewise::python {
namespace {

/// Stores a Python number that takes `dtype` without a warning, and says whether it does.
bool try_store_number(PyObject* number, DType dtype, char* element) {
  if (dtype == DType::float64 && PyFloat_CheckExact(number)) {
    const double value = PyFloat_AS_DOUBLE(number);
    std::memcpy(element, &value, sizeof value);
    return true;
  }
  const Scalar value = to_scalar(number);
  if (!takes_dtype(value, dtype)) return false;
  const bool may_overflow = is_inexact(dtype);
  if (may_overflow) take_float_flags();
  value.store(dtype, element);
  return !may_overflow || !take_float_flags();
}

template <class T>
bool is_normal(const char* element) {
  T value;
  std::memcpy(&value, element, sizeof value);
  return __builtin_isnormal(value);
}

/// Whether a result shows that nothing went wrong. Asking the processor takes longer than the loop.
bool is_beyond_doubt(DType dtype, const char* result) {
  return dtype == DType::float64 ? is_normal<double>(result)
                                 : dtype == DType::float32 && is_normal<float>(result);
}

/// `runs` holds the inputs, all of `dtype`, and has room for the result.
template <int Inputs>
Reference run_on_elements(Operation operation, DType dtype, char* (&runs)[Inputs + 1]) {
  const kernels::OperationInfo& info = kernels::operation_info(operation);
  const kernels::Loop* loop = unchecked_loop(info, dtype);
  if (!loop) return {};
  Reference result = new_scalar(loop->dtypes[Inputs]);
  runs[Inputs] = element_of(result.get());
  (*loop)(runs, 1, Inputs == 2);
  if (info.has(kernels::traits::quiet) || is_beyond_doubt(loop->dtypes[Inputs], runs[Inputs])) {
    return result;
  }
  if (!take_float_flags()) return result;
  (*loop)(runs, 1, Inputs == 2);  // The flags may have been older ones.
  if (const int flags = take_float_flags()) report_float_errors(flags, info.name);
  return result;
}

/// A scalar's element. A Python number has none.
bool read_element(PyObject* object, Element& element) {
  if (is_plain_number(object)) return true;
  element = element_in(object);
  return element.data;
}

}  // namespace

Reference try_on_scalars(Operation operation, PyObject* input) {
  alignas(16) char number[16];
  Element element = PyFloat_CheckExact(input) ? Element{number, DType::float64} : element_in(input);
  if (!element || (element.data == number && !try_store_number(input, element.dtype, number))) {
    return {};
  }
  char* runs[] = {element.data, nullptr};
  return run_on_elements<1>(operation, element.dtype, runs);
}

Reference try_on_scalars(Operation operation, PyObject* left, PyObject* right) {
  Element a, b;
  if (!read_element(left, a) || !read_element(right, b)) return {};
  DType dtype = a ? a.dtype : b ? b.dtype : DType::float64;
  if (a && b && a.dtype != b.dtype) {
    dtype = promote_types(a.dtype, b.dtype);
    // Signed and unsigned integers of 64 bits have loops of their own.
    if (is_integer(a.dtype) && is_integer(b.dtype) && !is_integer(dtype)) return {};
  } else if (!a && !b && !PyFloat_CheckExact(left) && !PyFloat_CheckExact(right)) {
    return {};
  }
  alignas(16) char converted[2][16];
  const auto prepare = [dtype](PyObject* input, Element element, char* room) -> char* {
    if (!element) return try_store_number(input, dtype, room) ? room : nullptr;
    if (element.dtype == dtype) return element.data;
    kernels::cast_loop(element.dtype, dtype)(room, element.data, 1);
    return room;
  };
  char* runs[] = {prepare(left, a, converted[0]), prepare(right, b, converted[1]), nullptr};
  return runs[0] && runs[1] ? run_on_elements<2>(operation, dtype, runs) : Reference();
}

}  // namespace stridewise::python
