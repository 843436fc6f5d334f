#include "stridewise/scalar.hpp"

#include <cstring>

#include "core/float_flags.hpp"
#include "core/half.hpp"
#include "core/message.hpp"

namespace stridewise {
namespace {

template <class... Parts>
void write(void* element, Parts... parts) {
  const std::common_type_t<Parts...> values[] = {parts...};
  std::memcpy(element, values, sizeof(values));
}

void write_rounded(void* element, DType dtype, double real, double imag) {
  switch (dtype) {
    case DType::float16: return write(element, to_float16(round_to_odd(real)));
    case DType::bfloat16: return write(element, to_bfloat16(static_cast<float>(real)));
    case DType::float32: return write(element, static_cast<float>(real));
    case DType::float64: return write(element, real);
    case DType::complex64:
      return write(element, static_cast<float>(real), static_cast<float>(imag));
    default: return write(element, real, imag);
  }
}

Scalar truncated(double value, DType dtype) {
  if (value != value) fail<ValueError>({"cannot convert float NaN to ", dtype});
  if (value >= -0x1p63 && value < 0x1p63) return static_cast<std::int64_t>(value);
  if (value >= 0 && value < 0x1p64) return static_cast<std::uint64_t>(value);
  return Scalar::huge_integer(value);
}

}  // namespace

DType Scalar::promote_with(DType other) const noexcept {
  switch (dtype_) {
    case DType::bool_: return other;
    case DType::float64: return is_inexact(other) ? other : dtype_;
    case DType::complex128:
      return is_inexact(other) ? promote_types(other, DType::complex64) : dtype_;
    default: return other == DType::bool_ ? DType::int64 : other;
  }
}

bool Scalar::fits(DType dtype) const noexcept {
  if (!is_integer(dtype) || !is_integer(dtype_)) return true;
  if (is_huge_) return false;
  if (dtype_ == DType::uint64) return dtype == DType::uint64;
  const int bits = 8 * itemsize(dtype);
  if (kind(dtype) == Kind::unsigned_integer) {
    return integer_ >= 0 && (bits == 64 || integer_ >> bits == 0);
  }
  return integer_ >> (bits - 1) == integer_ >> 63;
}

void Scalar::store_integer(DType dtype, void* element) const {
  if (dtype_ == DType::float64) return truncated(real_, dtype).store_integer(dtype, element);
  if (!fits(dtype)) {
    const std::string value = is_huge_                  ? to_text(real_)
                              : dtype_ == DType::uint64 ? to_text(std::uint64_t(integer_))
                                                        : to_text(integer_);
    fail<OverflowError>({"integer ", value, " out of bounds for ", dtype});
  }
  switch (itemsize(dtype)) {
    case 1: return write(element, static_cast<std::uint8_t>(integer_));
    case 2: return write(element, static_cast<std::uint16_t>(integer_));
    case 4: return write(element, static_cast<std::uint32_t>(integer_));
    default: return write(element, integer_);
  }
}

void Scalar::store(DType dtype, void* element) const {
  if (dtype == DType::bool_) return write(element, real_ != 0 || imag_ != 0);
  if (is_complex(dtype_) && !is_complex(dtype)) {
    fail<TypeError>({"cannot convert a complex number to ", dtype});
  }
  if (is_integer(dtype)) return store_integer(dtype, element);
  if (is_huge_ && __builtin_isinf(real_)) {
    fail<OverflowError>({"integer is too large to convert to ", dtype});
  }
  if (!may_underflow(real_, dtype) && !may_underflow(imag_, dtype))
    return write_rounded(element, dtype, real_, imag_);
  // As in NumPy, a number that is too small for its dtype raises no flag.
  int flags = take_float_flags();
  write_rounded(element, dtype, real_, imag_);
  flags |= take_float_flags() & ~underflow;
  if (flags) raise_float_flags(flags);
}

}  // namespace stridewise
