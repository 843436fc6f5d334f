#include "io/number_text.hpp"

#include <charconv>
#include <cstdlib>

#include "core/half.hpp"
#include "core/tensor.hpp"
#include "stridewise/access.hpp"
#include "stridewise/views.hpp"

namespace stridewise {
namespace {

using std::chars_format;
using std::string;
using Words = std::vector<string>;

/// With `digits` after the point, or with the fewest that identify the number.
template <class T>
string spell(T value, chars_format format, int digits = -1) {
  char text[512];
  char* const end = text + sizeof(text);
  return {text, digits < 0 ? std::to_chars(text, end, value, format).ptr
                           : std::to_chars(text, end, value, format, digits).ptr};
}

/// A number's text, cut at the point and at the "e".
struct Parts {
  explicit Parts(const string& text) {
    const size_t e = text.find('e');
    const string mantissa = text.substr(0, e);
    const size_t point = mantissa.find('.');
    whole = mantissa.substr(0, point);
    if (point != string::npos) fraction = mantissa.substr(point + 1);
    if (e != string::npos) exponent = text.substr(e + 1);
  }

  string whole;
  string fraction;
  string exponent;
};

double rounded_to(DType dtype, double value) {
  if (dtype == DType::float16) return to_float(to_float16(round_to_odd(value)));
  if (dtype == DType::bfloat16) return to_float(to_bfloat16(round_to_odd(value)));
  return dtype == DType::float32 ? static_cast<float>(value) : value;
}

/// The double with the fewest decimal digits that rounds to `value` in `dtype`.
double shortest(double value, DType dtype) {
  for (int digits = 0; digits < 9 && dtype != DType::float64; ++digits) {
    const Parts parts(spell(value, chars_format::scientific, digits));
    const long long nearest = std::stoll(parts.whole + parts.fraction);
    // Above a power of two floats lie twice as far apart, so the nearest can fail and the next fit.
    for (const long long mantissa : {nearest, nearest + (value < 0 ? -1 : 1)}) {
      // Without a point, the text is the same in every locale.
      const string text = message({mantissa, "e", std::stoi(parts.exponent) - digits});
      const double candidate = std::strtod(text.c_str(), nullptr);
      if (value != 0 && rounded_to(dtype, candidate) == value) return candidate;
    }
  }
  return value;
}

Parts parts_of(double value, DType dtype, chars_format format, int precision) {
  Parts parts(spell(shortest(value, dtype), format));
  if (std::ssize(parts.fraction) <= precision) return parts;
  parts = Parts(spell(value, format, precision));
  parts.fraction.erase(parts.fraction.find_last_not_of('0') + 1);
  return parts;
}

string spell_non_finite(double value) {
  return value != value ? "nan" : value < 0 ? "-inf" : "inf";
}
string with_sign(const string& text) { return text[0] == '-' ? text : "+" + text; }

void pad_to_one_width(Words& words) {
  size_t width = 0;
  for (const string& word : words) width = larger(width, word.size());
  for (string& word : words) word.insert(0, width - word.size(), ' ');
}

/// From this size on, positional notation would show more digits than the dtype has.
double positional_limit(DType dtype, double of_float64) {
  return dtype == DType::float64 ? of_float64 : dtype == DType::float32 ? 1e6 : 1e3;
}

chars_format notation_for(const std::vector<double>& values, DType dtype) {
  double least = __builtin_inf();
  double greatest = 0;
  for (const double value : values) {
    if (value == 0 || !__builtin_isfinite(value)) continue;
    least = __builtin_fmin(least, __builtin_fabs(value));
    greatest = __builtin_fmax(greatest, __builtin_fabs(value));
  }
  const bool is_wide = greatest >= positional_limit(dtype, 1e8) ||
                       least < rounded_to(dtype, 1e-4) ||
                       rounded_to(dtype, greatest / least) > 1000;
  return is_wide ? chars_format::scientific : chars_format::fixed;
}

/// Aligned at the point. An imaginary part always has a sign, and ends in "j".
Words spell_reals(const Tensor& a, int precision, bool is_imaginary) {
  const std::vector<double> values = to_vector<double>(a);
  const chars_format format = notation_for(values, a.dtype());
  int64_t fraction_width = 0;
  int64_t exponent_width = 0;
  for (const double value : values) {
    if (!__builtin_isfinite(value)) continue;
    const Parts parts = parts_of(value, a.dtype(), format, precision);
    fraction_width = larger(fraction_width, std::ssize(parts.fraction));
    exponent_width = larger(exponent_width, std::ssize(parts.exponent));
  }
  Words words;
  for (const double value : values) {
    string word = spell_non_finite(value);
    int64_t padding = 0;
    if (__builtin_isfinite(value) && format == chars_format::fixed) {
      const Parts parts = parts_of(value, a.dtype(), format, precision);
      word = message({parts.whole, ".", parts.fraction});
      padding = fraction_width - std::ssize(parts.fraction);
    } else if (__builtin_isfinite(value)) {
      Parts parts = parts_of(value, a.dtype(), format, precision);
      if (std::ssize(parts.fraction) < fraction_width) {
        parts = Parts(spell(value, format, static_cast<int>(fraction_width)));
      }
      parts.exponent.insert(1, larger(exponent_width - std::ssize(parts.exponent), 0), '0');
      word = message({parts.whole, ".", parts.fraction, "e", parts.exponent});
    }
    words.push_back((is_imaginary ? with_sign(word) + "j" : word).append(padding, ' '));
  }
  pad_to_one_width(words);
  return words;
}

string spell_real_scalar(const Tensor& a, const char* after_whole_number) {
  const auto value = a.item<double>();
  if (!__builtin_isfinite(value)) return spell_non_finite(value);
  const double size = __builtin_fabs(value);
  if (size != 0 && (size < 1e-4 || size >= positional_limit(a.dtype(), 1e16))) {
    return spell(shortest(value, a.dtype()), chars_format::scientific);
  }
  const string text = spell(shortest(value, a.dtype()), chars_format::fixed);
  return text.find('.') == string::npos ? text + after_whole_number : text;
}

}  // namespace

Words spell_elements(const Tensor& a, int precision) {
  if (is_inexact(a.dtype())) {
    Words words = spell_reals(real(a), precision, false);
    const Words imaginary = is_complex(a.dtype()) ? spell_reals(imag(a), precision, true) : Words();
    for (size_t i = 0; i < imaginary.size(); ++i) words[i] += imaginary[i];
    return words;
  }
  Words words;
  for (const int64_t value : Elements<const int64_t>(ascontiguousarray(a, DType::int64))) {
    if (a.dtype() == DType::bool_) {
      words.emplace_back(!value ? "False" : a.ndim() == 0 ? "True" : " True");
    } else {
      words.push_back(a.dtype() == DType::uint64 ? to_text(static_cast<std::uint64_t>(value))
                                                 : to_text(value));
    }
  }
  pad_to_one_width(words);
  return words;
}

string spell_scalar(const Tensor& a) {
  if (!is_inexact(a.dtype())) return spell_elements(a, 0)[0];
  if (!is_complex(a.dtype())) return spell_real_scalar(a, ".0");
  const string re = spell_real_scalar(real(a), "");
  const string im = spell_real_scalar(imag(a), "");
  return re == "0" ? im + "j" : message({"(", re, with_sign(im), "j)"});
}

}  // namespace stridewise
