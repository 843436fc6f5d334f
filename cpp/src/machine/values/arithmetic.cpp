#include "machine/values/arithmetic.hpp"

#include "kernels/functors/division.hpp"
#include "machine/program.hpp"
#include "machine/values/elements.hpp"
#include "machine/values/operands.hpp"
#include "stridewise/error.hpp"
#include "stridewise/runtime.hpp"

namespace stridewise::machine {
namespace {

using enum Operation;

/// Only a Python bool beside a Python number counts as an integer.
NumberRule rule_between(Tag a, Tag b) {
  if (!is_number(a) || !is_number(b) || (a == Tag::boolean && b == Tag::boolean)) return {};
  const DType left = dtype_of_number(a);
  const DType right = dtype_of_number(b);
  if (left > DType::float64 || right > DType::float64) return {};
  if (!is_scalar(a) && !is_scalar(b)) {
    if (a == Tag::real || b == Tag::real)
      return {NumberRule::doubles, Tag::real, Tag::boolean, Tag::real};
    return {NumberRule::integers, Tag::integer, Tag::boolean, Tag::real};
  }
  if (is_scalar(a) && is_scalar(b) && family_of(a) != family_of(b)) return {};
  const Family family = family_of(is_scalar(a) ? a : b);
  const auto beside = [](Tag plain, DType other) {
    return to_scalar(Value(plain)).promote_with(other);
  };
  const DType dtype = !is_scalar(a)   ? beside(a, right)
                      : !is_scalar(b) ? beside(b, left)
                                      : promote_types(left, right);
  if (left == DType::uint64 || right == DType::uint64 || dtype == DType::bool_) return {};
  const NumberRule::Width width = dtype == DType::float64   ? NumberRule::doubles
                                  : dtype == DType::float32 ? NumberRule::singles
                                  : is_integer(dtype)       ? NumberRule::integers
                                                            : NumberRule::none;
  return {width, scalar_tag(family, dtype), scalar_tag(family, DType::bool_),
          scalar_tag(family, DType::float64)};
}

bool has_complex_doubles(const Value& number) {
  return dtype_of_number(number.tag) == DType::complex128;
}

/// The sum, difference or product of Python's complex numbers and NumPy's scalars, whose products
/// are not fused as those of arrays are.
Value operate_on_complex(Operation operation, const Value& a, const Value& b) {
  const auto is_single = [](const Value& x) {
    return real_dtype(dtype_of_number(x.tag)) == DType::float32 ||
           dtype_of_number(x.tag) == DType::uint64;
  };
  if (is_single(a) || is_single(b)) return {};
  // A float64 is a float, so a Python complex on its left takes it for one.
  const bool is_plain =
      !is_scalar(a.tag) && (!is_scalar(b.tag) || dtype_of_number(b.tag) == DType::float64);
  const Complex<double> x{has_complex_doubles(a) ? a.real : as_double(a),
                          has_complex_doubles(a) ? a.imag : 0};
  Complex<double> y{has_complex_doubles(b) ? b.real : as_double(b),
                    has_complex_doubles(b) ? b.imag : 0};
  if (operation == power) {
    // Python squares by multiplying 1 with the square, which changes only zeros' signs.
    if (b.tag != Tag::integer || b.integer != 2) return {};
    y = x;
  }
  Complex<double> z{x.re * y.re - x.im * y.im, x.re * y.im + x.im * y.re};
  if (operation == add) z = {x.re + y.re, x.im + y.im};
  if (operation == subtract) z = {x.re - y.re, x.im - y.im};
  const bool is_mixed = !has_complex_doubles(a) || !has_complex_doubles(b);
  const bool minds_zeros = operation == power || (is_plain && is_mixed && mixes_complex_by_parts);
  const auto is_silent = [&](double part) {
    return std::isnormal(part) || (part == 0 && !minds_zeros);
  };
  if (!is_silent(z.re) || !is_silent(z.im)) return {};
  for (const double left : {x.re, x.im}) {
    for (const double right : {y.re, y.im}) {
      const bool underflows = left != 0 && right != 0 && !std::isnormal(left * right);
      if (underflows && operation != add && operation != subtract) return {};
    }
  }
  const Tag tag = is_plain ? Tag::complex : scalar_tag(Family::numpy, DType::complex128);
  return Value::of_real(tag, z.re, z.im);
}

/// Whether NumPy's scalars warn of an overflow that its loops do not notice.
bool may_overflow(Operation operation, const Value& a, const Value& b, const Value& result) {
  if (!is_integer(dtype_of_number(result.tag))) return false;
  if (operation != add && operation != subtract && operation != multiply) return operation == power;
  if (dtype_of_number(result.tag) != DType::uint64) return true;
  const auto x = static_cast<std::uint64_t>(a.integer);
  const auto y = static_cast<std::uint64_t>(b.integer);
  std::uint64_t exact = 0;
  return operation == add        ? __builtin_add_overflow(x, y, &exact)
         : operation == subtract ? x < y
                                 : __builtin_mul_overflow(x, y, &exact);
}

/// For a uint64 beside another or beside a Python integer, as in hashes, if nothing overflows.
Value operate_on_unsigned(Operation operation, const Value& a, const Value& b) {
  const Tag tag = is_scalar(a.tag) ? a.tag : b.tag;
  const auto fits = [&](const Value& x) {
    return x.tag == tag || (x.tag == Tag::integer && x.integer >= 0);
  };
  if (dtype_of_number(tag) != DType::uint64 || !fits(a) || !fits(b)) return {};
  const auto x = static_cast<std::uint64_t>(a.integer);
  const auto y = static_cast<std::uint64_t>(b.integer);
  const auto result = [&](std::uint64_t bits) { return Value(tag, static_cast<int64_t>(bits)); };
  std::uint64_t exact = 0;
  switch (operation) {
    case add: return __builtin_add_overflow(x, y, &exact) ? Value() : result(exact);
    case subtract: return x < y ? Value() : result(x - y);
    case multiply: return __builtin_mul_overflow(x, y, &exact) ? Value() : result(exact);
    case floor_divide: return y == 0 ? Value() : result(x / y);
    case remainder: return y == 0 ? Value() : result(x % y);
    case bitwise_and: return result(x & y);
    case bitwise_or: return result(x | y);
    case bitwise_xor: return result(x ^ y);
    case left_shift: return result(y < 64 ? x << y : 0);
    case right_shift: return result(y < 64 ? x >> y : 0);
    default: return {};
  }
}

bool is_of(const Value& number, Family family) {
  return is_scalar(number.tag) && family_of(number.tag) == family;
}

}  // namespace

NumberRules::NumberRules() noexcept {
  for (int a = 0; a < tag_count; ++a) {
    for (int b = 0; b < tag_count; ++b) pairs[a][b] = rule_between(Tag(a), Tag(b));
    if (!is_among(Tag(a), index_tags)) continue;
    const DType dtype = dtype_of_number(Tag(a));
    const bool is_signed = kind(dtype) == Kind::signed_integer;
    highest[a] = static_cast<int64_t>(UINT64_MAX >> (64 - 8 * itemsize(dtype) + is_signed));
    lowest[a] = is_signed ? -highest[a] - 1 : 0;
  }
}

const NumberRules number_rules;
bool mixes_complex_by_parts = false;

bool try_integer_power(int64_t base, int64_t exponent, int64_t& result) {
  if (exponent < 0) return false;
  for (result = 1;; exponent /= 2) {
    if (exponent % 2 && __builtin_mul_overflow(result, base, &result)) return false;
    if (exponent < 2) return true;
    if (__builtin_mul_overflow(base, base, &base)) return false;
  }
}

double floored(Operation operation, double x, double y) {
  if (!std::isnormal(y) || !(std::isnormal(x / y) || x == 0)) return __builtin_nan("");
  const auto [quotient, rest] = kernels::baseline::float_divmod(x, y);
  return operation == floor_divide ? quotient : rest;
}

Value operate_on_numbers(Operation operation, const Value& a, const Value& b) {
  Value result;
  bool holds = false;
  switch (operation) {
#define STRIDEWISE_CASE(name) \
  case Operation::name: try_arithmetic<Operation::name>(a, b, result); break;
    STRIDEWISE_MACHINE_ARITHMETIC(STRIDEWISE_CASE)
#undef STRIDEWISE_CASE
#define STRIDEWISE_CASE(name)                          \
  case Operation::name:                                \
    if (try_comparison<Operation::name>(a, b, holds))  \
      result.set_integer(rule_for(a, b).truth, holds); \
    break;
    STRIDEWISE_COMPARISONS(STRIDEWISE_CASE)
#undef STRIDEWISE_CASE
    default: break;
  }
  return result ? result : operate(operation, a, b);
}

Value apply_to_numbers(Operation operation, std::span<const Value* const> inputs, Family family) {
  Operands operands;
  try {
    if (!operands.resolve(operation, inputs)) return {};
  } catch (const Error&) {
    return {};
  }
  const kernels::Loop& loop = *operands.loop;
  const DType dtype = loop.dtypes[loop.inputs];
  if (!has_scalars(dtype)) return {};
  alignas(16) char element[16];
  char* runs[kernels::max_operands] = {operands.elements[0], operands.elements[1],
                                       operands.elements[2]};
  runs[loop.inputs] = element;
  take_float_flags();
  loop(runs, 1, true);
  Value result;
  if (!take_float_flags() || operands.is_quiet)
    load_element(result, scalar_tag(family, dtype), element);
  return result;
}

Value operate(Operation operation, const Value& a, const Value& b) {
  if (Value result = operate_on_unsigned(operation, a, b)) return result;
  const bool is_ours = is_of(a, Family::stridewise) || is_of(b, Family::stridewise);
  const bool is_numpys = is_of(a, Family::numpy) || is_of(b, Family::numpy);
  if (is_ours && is_numpys) return {};
  if (is_complex(dtype_of_number(a.tag)) || is_complex(dtype_of_number(b.tag))) {
    if (is_ours && !is_scalar(a.tag)) return {};
    const bool is_simple =
        operation == add || operation == subtract || operation == multiply || operation == power;
    if (!is_ours) return is_simple ? operate_on_complex(operation, a, b) : Value();
  }
  if (!is_ours && !is_numpys) {
    if (a.tag != Tag::boolean || b.tag != Tag::boolean) return {};
    if (operation == bitwise_and) return Value::of_truth(a.integer & b.integer);
    if (operation == bitwise_or) return Value::of_truth(a.integer | b.integer);
    if (operation == bitwise_xor || operation == not_equal)
      return Value::of_truth(a.integer != b.integer);
    return operation == equal ? Value::of_truth(a.integer == b.integer) : Value();
  }
  // The power of NumPy's scalars is the C library's, which has its own special cases.
  if (is_numpys && operation == power) return {};
  const Value* const inputs[] = {&a, &b};
  Value result = apply_to_numbers(operation, inputs, is_ours ? Family::stridewise : Family::numpy);
  if (!result || is_ours || is_comparison(operation)) return result;
  return may_overflow(operation, a, b, result) ? Value() : result;
}

Value operate(Operation operation, const Value& a) {
  const DType dtype = dtype_of_number(a.tag);
  if (operation == absolute && dtype == DType::complex128 && !is_of(a, Family::stridewise)) {
    const double size = std::hypot(a.real, a.imag);
    const Tag tag = is_scalar(a.tag) ? scalar_tag(Family::numpy, DType::float64) : Tag::real;
    return std::isnormal(size) || size == 0 ? Value::of_real(tag, size) : Value();
  }
  if (is_inexact(dtype) && operation != invert && (operation != absolute || !is_complex(dtype))) {
    if (operation == absolute) return Value::of_real(a.tag, std::fabs(a.real));
    return operation == negative ? Value::of_real(a.tag, -a.real, -a.imag) : a;
  }
  if (is_among(a.tag, index_tags) && operation != invert) {
    const bool flips = operation == negative || (operation == absolute && a.integer < 0);
    if (!flips) return a;
    const bool fits = a.integer != INT64_MIN && number_rules.holds(a.tag, -a.integer);
    return fits ? Value(a.tag, -a.integer) : Value();
  }
  if (a.tag == Tag::integer) return Value(a.tag, ~a.integer);
  if (!is_scalar(a.tag) || (operation != invert && !is_of(a, Family::stridewise))) return {};
  const Value* const inputs[] = {&a};
  return apply_to_numbers(operation, inputs, family_of(a.tag));
}

}  // namespace stridewise::machine
