// The `Dim` of arrays without data: see core/dimension.hpp.
#pragma once

#include <optional>
#include <string>

#include "core/dimension.hpp"
#include "native/python.hpp"

namespace stridewise::python {

/// An integer, or a handle on one of the package's expressions. Integers never reach Python.
class Symbolic {
 public:
  Symbolic(int64_t value = 0) : value_(value) {}
  /// From an int or an expression.
  static Symbolic from(PyObject* object);
  /// A length about which nothing is known.
  static Symbolic unknown();
  Symbolic(const Symbolic& other)
      : value_(other.value_), expression_(Py_XNewRef(other.expression_)) {}
  Symbolic& operator=(Symbolic other) noexcept {
    value_ = other.value_;
    std::swap(expression_, other.expression_);
    return *this;
  }
  ~Symbolic();

  Reference object() const;
  std::optional<int64_t> known() const {
    return expression_ ? std::nullopt : std::optional(value_);
  }

  friend Symbolic operator+(const Symbolic& a, const Symbolic& b);
  friend Symbolic operator-(const Symbolic& a, const Symbolic& b);
  friend Symbolic operator*(const Symbolic& a, const Symbolic& b);
  // Each is true only if it is certain.
  friend bool operator==(const Symbolic& a, const Symbolic& b) { return a.is_equal(b); }
  friend bool operator!=(const Symbolic& a, const Symbolic& b) { return a.is_unequal(b); }
  friend bool operator<(const Symbolic& a, const Symbolic& b) { return a.is_less(b); }
  friend bool operator>(const Symbolic& a, const Symbolic& b) { return b.is_less(a); }
  friend bool operator<=(const Symbolic& a, const Symbolic& b) { return a.is_at_most(b); }
  friend bool operator>=(const Symbolic& a, const Symbolic& b) { return b.is_at_most(a); }

  // As friends, these do not hide the functions of the same names for integers.
  friend Symbolic smaller(const Symbolic& a, const Symbolic& b) {
    return a.combine(b, stridewise::smaller, "smaller");
  }
  friend Symbolic larger(const Symbolic& a, const Symbolic& b) {
    return a.combine(b, stridewise::larger, "larger");
  }
  friend Symbolic quotient(const Symbolic& a, const Symbolic& b) {
    return a.combine(b, stridewise::quotient, "floor_divide");
  }
  friend Symbolic count_steps(const Symbolic& a, const Symbolic& b) {
    return a.combine(b, stridewise::count_steps, "count_steps");
  }
  friend Symbolic broadcast_length(const Symbolic& a, const Symbolic& b) {
    return a.combine(b, stridewise::broadcast_length, "broadcast_length");
  }
  friend Symbolic wrap_negative(const Symbolic& position, const Symbolic& size) {
    return position.combine(size, stridewise::wrap_negative, "wrap_negative");
  }
  friend Symbolic select_negative(const Symbolic& test, const Symbolic& a, const Symbolic& b) {
    return test.select(a, b);
  }
  friend bool try_multiply(Symbolic& product, const Symbolic& factor) {
    return product.multiply_by(factor);
  }
  friend std::uint64_t magnitude(const Symbolic& stride) { return stride.typical_magnitude(); }
  friend std::string to_text(const Symbolic& length) { return length.text(); }

 private:
  bool are_integers(const Symbolic& other) const { return !expression_ && !other.expression_; }
  Reference ask(const char* function, const Symbolic& other) const;
  Symbolic combine(const Symbolic& other, int64_t (*of_integers)(int64_t, int64_t),
                   const char* function) const;
  Symbolic select(const Symbolic& if_negative, const Symbolic& otherwise) const;
  bool is_equal(const Symbolic& other) const;
  bool is_unequal(const Symbolic& other) const;
  bool is_less(const Symbolic& other) const;
  bool is_at_most(const Symbolic& other) const;
  bool multiply_by(const Symbolic& factor);
  std::uint64_t typical_magnitude() const;
  std::string text() const;

  int64_t value_;
  PyObject* expression_ = nullptr;
};

}  // namespace stridewise::python
