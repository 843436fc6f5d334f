// Operators on numbers. Each gives what Python, or NumPy's scalars, give without a warning or an
// error, and declines all else.
#pragma once

#include <cmath>
#include <span>

#include "machine/values/value.hpp"
#include "stridewise/operation.hpp"

namespace stridewise::machine {

/// How two kinds of real number combine.
struct NumberRule {
  enum Width : std::uint8_t { none, integers, doubles, singles };

  Width width;
  Tag result;
  Tag truth;     ///< The result of a comparison.
  Tag quotient;  ///< The result of `/`.
};

struct NumberRules {
  NumberRules() noexcept;

  NumberRule pairs[tag_count][tag_count] = {};
  int64_t lowest[tag_count] = {};
  int64_t highest[tag_count] = {};

  bool holds(Tag tag, int64_t value) const {
    return value >= lowest[static_cast<int>(tag)] && value <= highest[static_cast<int>(tag)];
  }
};

extern const NumberRules number_rules;

inline const NumberRule& rule_for(const Value& a, const Value& b) {
  return number_rules.pairs[static_cast<int>(a.tag)][static_cast<int>(b.tag)];
}

/// Whether a double holds the integer exactly.
constexpr bool is_exact(int64_t integer) {
  return static_cast<std::uint64_t>(integer) + (std::uint64_t{1} << 53) <= std::uint64_t{1} << 54;
}

/// For a real number that is no uint64.
inline double as_double(const Value& number) {
  return is_among(number.tag, real_tags) ? number.real : static_cast<double>(number.integer);
}

bool try_integer_power(int64_t base, int64_t exponent, int64_t& result);
double floored(Operation operation, double x, double y);

/// The exact result, if 64 bits hold it.
template <Operation Which>
[[gnu::always_inline]] inline bool try_integers(int64_t x, int64_t y, int64_t& result) {
  using enum Operation;
  if constexpr (Which == add) return !__builtin_add_overflow(x, y, &result);
  if constexpr (Which == subtract) return !__builtin_sub_overflow(x, y, &result);
  if constexpr (Which == multiply) return !__builtin_mul_overflow(x, y, &result);
  if constexpr (Which == bitwise_and) return result = x & y, true;
  if constexpr (Which == bitwise_or) return result = x | y, true;
  if constexpr (Which == bitwise_xor) return result = x ^ y, true;
  if constexpr (Which == power) return try_integer_power(x, y, result);
  if constexpr (Which == left_shift || Which == right_shift) {
    if (static_cast<std::uint64_t>(y) > 63) return false;
    if constexpr (Which == right_shift) return result = x >> y, true;
    result = static_cast<int64_t>(static_cast<std::uint64_t>(x) << y);
    return result >> y == x;
  }
  if constexpr (Which == floor_divide || Which == remainder) {
    if (y == 0 || (y == -1 && x == INT64_MIN)) return false;
    const bool rounds_down = x % y != 0 && (x ^ y) < 0;
    return result = Which == remainder ? x % y + (rounds_down ? y : 0) : x / y - rounds_down, true;
  }
  return false;
}

/// The result in precision `T`, if it raises no floating-point flag.
template <Operation Which, class T>
[[gnu::always_inline]] inline bool try_reals(T x, T y, double& rounded) {
  using enum Operation;
  T result = 0;
  if constexpr (Which == add || Which == subtract) {
    rounded = result = Which == add ? x + y : x - y;
    return std::isfinite(result) || (std::isinf(x) != std::isinf(y) && !std::isnan(result));
  } else if constexpr (Which == multiply) {
    result = x * y;
  } else if constexpr (Which == divide) {
    result = x / y;
  } else if constexpr (Which == power) {
    result = std::pow(x, y);
  } else if constexpr ((Which == floor_divide || Which == remainder) && sizeof(T) == 8) {
    return std::isfinite(rounded = floored(Which, x, y));
  } else {
    return false;
  }
  rounded = result;
  return std::isnormal(result) || (result == 0 && (x == 0 || (Which == multiply && y == 0)));
}

/// A Python number as float32, if that conversion is silent.
inline bool try_single(const Value& number, float& single) {
  const double wide = as_double(number);
  single = static_cast<float>(wide);
  if (!is_among(number.tag, real_tags)) return is_exact(number.integer);
  return std::isnormal(single) || wide == single;
}

/// `out = a <operator> b` for the real numbers that loops mostly meet. `out` may be an operand.
template <Operation Which>
[[gnu::always_inline]] inline bool try_arithmetic(const Value& a, const Value& b, Value& out) {
  int64_t whole = 0;
  double real = 0;
  if constexpr (Which != Operation::divide) {
    if (a.tag == Tag::integer && b.tag == Tag::integer) {
      if (!try_integers<Which>(a.integer, b.integer, whole)) [[unlikely]] {
        return false;
      }
      return out.set_integer(Tag::integer, whole), true;
    }
  }
  const NumberRule rule = rule_for(a, b);
  if (rule.width == NumberRule::doubles) {
    if (!try_reals<Which>(as_double(a), as_double(b), real)) return false;
    return out.set_real(rule.result, real), true;
  }
  if (rule.width == NumberRule::integers) {
    const auto fits = [&](int64_t value) { return number_rules.holds(rule.result, value); };
    if constexpr (Which == Operation::divide) {
      if (!is_exact(a.integer) || !is_exact(b.integer) || b.integer == 0) return false;
      real = static_cast<double>(a.integer) / static_cast<double>(b.integer);
      return out.set_real(rule.quotient, real), true;
    }
    if (!try_integers<Which>(a.integer, b.integer, whole)) return false;
    if (!fits(whole) || !fits(a.integer) || !fits(b.integer)) return false;
    return out.set_integer(rule.result, whole), true;
  }
  float x = 0;
  float y = 0;
  if (rule.width != NumberRule::singles || !try_single(a, x) || !try_single(b, y)) return false;
  return try_reals<Which>(x, y, real) && (out.set_real(rule.result, real), true);
}

constexpr bool is_comparison(Operation operation) {
  return operation >= Operation::equal && operation <= Operation::greater_equal;
}

template <Operation Which, class T>
constexpr bool holds_between(T x, T y) {
  using enum Operation;
  if constexpr (Which == equal) return x == y;
  if constexpr (Which == not_equal) return x != y;
  if constexpr (Which == less) return x < y;
  if constexpr (Which == less_equal) return x <= y;
  if constexpr (Which == greater) return x > y;
  return x >= y;
}

/// The same for a comparison. Its result's tag is the rule's `truth`.
template <Operation Which>
[[gnu::always_inline]] inline bool try_comparison(const Value& a, const Value& b, bool& holds) {
  const NumberRule::Width width = rule_for(a, b).width;
  if (width == NumberRule::integers)
    return holds = holds_between<Which>(a.integer, b.integer), true;
  if (width == NumberRule::doubles) {
    if ((a.tag == Tag::integer && !is_exact(a.integer)) ||
        (b.tag == Tag::integer && !is_exact(b.integer))) {
      return false;
    }
    return holds = holds_between<Which>(as_double(a), as_double(b)), true;
  }
  float x = 0;
  float y = 0;
  if (width != NumberRule::singles || !try_single(a, x) || !try_single(b, y)) return false;
  return holds = holds_between<Which>(x, y), true;
}

/// For a number: whether it is nonzero.
inline bool is_true(const Value& number) {
  if (is_among(number.tag, whole_tags)) return number.integer != 0;
  return number.real != 0 || (!is_among(number.tag, real_tags) && number.imag != 0);
}

/// Whether Python's complex numbers meet real ones part by part, as they do from 3.14 on.
extern bool mixes_complex_by_parts;

/// Any operator on numbers, also those that the functions above decline.
Value operate(Operation operation, const Value& a, const Value& b);
Value operate(Operation operation, const Value& a);
/// The same, which tries those functions first.
Value operate_on_numbers(Operation operation, const Value& a, const Value& b);

/// A ufunc of numbers, by the engine's loop.
Value apply_to_numbers(Operation operation, std::span<const Value* const> inputs, Family family);

}  // namespace stridewise::machine
