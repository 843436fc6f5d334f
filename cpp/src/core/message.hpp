// Builds error messages out of line, so that a throw adds little to its function.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <type_traits>

#include "stridewise/dtype.hpp"
#include "stridewise/error.hpp"
#include "stridewise/small_vector.hpp"

namespace stridewise {

std::string to_text(const char* text);
std::string to_text(const std::string& text);
std::string to_text(long long number);
std::string to_text(unsigned long long number);
std::string to_text(double number);
std::string to_text(DType dtype);

template <class T>
  requires std::is_integral_v<T>
std::string to_text(T number) {
  return to_text(
      static_cast<std::conditional_t<std::is_signed_v<T>, long long, unsigned long long>>(number));
}

/// Spelled as a Python tuple: `(3,)`, `(2, 3)`.
template <class T, int N>
std::string to_text(const SmallVector<T, N>& items) {
  std::string text = "(";
  for (int i = 0; i < items.size(); ++i) text.append(i ? ", " : "").append(to_text(items[i]));
  return text.append(items.size() == 1 ? ",)" : ")");
}

extern template std::string to_text(const SmallVector<std::int64_t>&);

/// A piece of a message, which is turned into text only when the pieces are joined.
class MessagePart {
 public:
  MessagePart(const char* text) : value_(text), spell_(&spell_literal) {}
  template <class T>
  MessagePart(const T& value)
      : value_(&value), spell_([](const void* p) { return to_text(*static_cast<const T*>(p)); }) {}

  std::string text() const { return spell_(value_); }

 private:
  static std::string spell_literal(const void* text);

  const void* value_;
  std::string (*spell_)(const void*);
};

std::string message(std::initializer_list<MessagePart> parts);

/// `fail<IndexError>({"index ", i, " is out of bounds"})`
template <class Exception>
[[noreturn, gnu::cold, gnu::noinline]] void fail(std::initializer_list<MessagePart> parts) {
  throw Exception(message(parts));
}

}  // namespace stridewise
