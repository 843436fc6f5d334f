#include "machine/values/elements.hpp"

#include <cmath>

#include "kernels/elementwise/cast.hpp"
#include "stridewise/runtime.hpp"

namespace stridewise::machine {

Scalar to_scalar(const Value& number) {
  switch (kind(dtype_of_number(number.tag))) {
    case Kind::boolean: return number.integer != 0;
    case Kind::unsigned_integer: return static_cast<std::uint64_t>(number.integer);
    case Kind::signed_integer: return number.integer;
    case Kind::floating: return number.real;
    default: return {number.real, number.imag};
  }
}

bool try_convert(const Value& number, DType dtype, char* element) {
  if (!is_number(number.tag)) return false;
  const DType own = dtype_of_number(number.tag);
  if (own == dtype) return store_element(number, dtype, element), true;
  if (is_complex(own) && !is_complex(dtype)) return false;
  if (is_integer(dtype)) {
    if (is_inexact(own) && !(std::fabs(number.real) < 0x1p63)) return false;
    const Scalar whole = is_inexact(own) ? static_cast<int64_t>(number.real) : to_scalar(number);
    if (!whole.fits(dtype)) return false;
    return whole.store(dtype, element), true;
  }
  // A long integer may be rounded once or, through a double, twice.
  constexpr int64_t exact = int64_t{1} << 53;
  if (is_integer(own) && real_dtype(dtype) != DType::float64 &&
      (number.integer > exact || number.integer < (own == DType::uint64 ? 0 : -exact))) {
    return false;
  }
  alignas(16) char natural[16];
  alignas(16) char converted[16];
  store_element(number, own, natural);
  const bool is_safe = dtype == DType::float64 || dtype == DType::complex128;
  if (!is_safe) take_float_flags();
  kernels::cast_loop(own, dtype)(converted, natural, 1);
  if (!is_safe && take_float_flags()) return false;
  std::memcpy(element, converted, itemsize(dtype));
  return true;
}

Value scalar_in(const Value& number, DType dtype, Family family) {
  alignas(16) char element[16];
  Value result;
  if (has_scalars(dtype) && try_convert(number, dtype, element) &&
      (!is_scalar(number.tag) || family_of(number.tag) == family)) {
    load_element(result, scalar_tag(family, dtype), element);
  }
  return result;
}

}  // namespace stridewise::machine
