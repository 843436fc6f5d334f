#include "core/message.hpp"

#include <cstdio>
#include <cstdlib>

namespace stridewise {

std::string to_text(const char* text) { return text; }
std::string to_text(const std::string& text) { return text; }
std::string to_text(long long number) { return std::to_string(number); }
std::string to_text(unsigned long long number) { return std::to_string(number); }
std::string to_text(DType dtype) { return name(dtype); }

std::string to_text(double number) {
  char text[32];
  for (const int digits : {15, 17}) {
    std::snprintf(text, sizeof(text), "%.*g", digits, number);
    if (std::strtod(text, nullptr) == number) break;
  }
  return text;
}

template std::string to_text(const SmallVector<std::int64_t>&);

std::string MessagePart::spell_literal(const void* text) { return static_cast<const char*>(text); }

std::string message(std::initializer_list<MessagePart> parts) {
  std::string text;
  for (const MessagePart& part : parts) text += part.text();
  return text;
}

AxisError::AxisError(long long axis, int ndim)
    : ValueError(message({"axis ", axis, " is out of bounds for array of dimension ", ndim})),
      axis_(axis),
      ndim_(ndim) {}

}  // namespace stridewise
