// Python's objects as the array and the length of a routine: see routines/vocabulary.hpp.
//
// Each operation is Python's own, so it serves arrays with data and without, scalars and
// subclasses, and it warns and is traced as if the routine were written in Python.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "native/python.hpp"
#include "stridewise/key.hpp"
#include "stridewise/tensor.hpp"

namespace stridewise::python::composed {

/// A name that is looked up once: an attribute, or a function of `stridewise._vocabulary`.
struct Word {
  const char* text;
  PyObject* found = nullptr;
};

/// Gives the module in which `invoke` finds its functions.
void set_vocabulary(PyObject* module);

/// Any object. Most C++ values convert to one.
class Object {
 public:
  explicit Object(Reference reference) : reference_(std::move(reference)) {}
  Object(const Object& other) : reference_(Reference::borrow(other.get())) {}
  Object(Object&&) noexcept = default;
  Object& operator=(Object other) noexcept {
    reference_ = std::move(other.reference_);
    return *this;
  }
  ~Object();

  Object(std::nullopt_t);
  Object(bool truth);
  Object(PyObject*) = delete;  // It would pass for a truth value.
  Object(int number) : Object(std::int64_t{number}) {}
  Object(std::int64_t number);
  Object(double number);
  Object(const char* text);
  Object(const Scalar& number);
  Object(DType dtype);
  Object(Order order);
  template <class T>
  Object(const std::optional<T>& value) : Object(value ? Object(*value) : Object(std::nullopt)) {}
  // Each of these gives a tuple.
  template <class T, int N>
  Object(const SmallVector<T, N>& items) : Object(tuple_of(items)) {}
  template <class T>
  Object(const std::vector<T>& items) : Object(tuple_of(items)) {}
  template <class T>
  Object(const std::pair<T, T>& items) : Object(std::vector{items.first, items.second}) {}

  PyObject* get() const { return reference_.get(); }
  Object attribute(Word& name) const;

 private:
  template <class Items>
  static Reference tuple_of(const Items& items) {
    Reference tuple = Reference::steal(PyTuple_New(static_cast<Py_ssize_t>(items.size())));
    Py_ssize_t position = 0;
    for (const auto& item : items) {
      PyTuple_SET_ITEM(tuple.get(), position++, Object(item).reference_.release());
    }
    return tuple;
  }

  Reference reference_;
};

Object call_object(const Object& function, std::initializer_list<Object> arguments);
Object invoke(Word& function, std::initializer_list<Object> arguments);
/// A method of the first argument.
Object call_method(Word& name, std::initializer_list<Object> arguments);
Object operate(binaryfunc operation, const Object& a, const Object& b);
Object compare(int relation, const Object& a, const Object& b);

/// Whether it has a value, and does not just stand for one.
bool is_known(const Object& object);
/// Whether a condition is known, and true.
bool is_certain(const Object& condition);
std::string text_of(const Object& object);

/// An int, a symbolic length, or a traced integer.
class Length : public Object {
 public:
  explicit Length(Object object) : Object(std::move(object)) {}
  Length(std::int64_t number) : Object(number) {}

  friend Length operator+(const Length& a, const Length& b) {
    return Length(operate(PyNumber_Add, a, b));
  }
  friend Length operator-(const Length& a, const Length& b) {
    return Length(operate(PyNumber_Subtract, a, b));
  }
  friend Length operator*(const Length& a, const Length& b) {
    return Length(operate(PyNumber_Multiply, a, b));
  }
  friend bool operator==(const Length& a, const Length& b) {
    return is_certain(compare(Py_EQ, a, b));
  }
  friend bool operator!=(const Length& a, const Length& b) {
    return is_certain(compare(Py_NE, a, b));
  }
  friend bool operator<(const Length& a, const Length& b) {
    return is_certain(compare(Py_LT, a, b));
  }
  friend bool operator>(const Length& a, const Length& b) { return b < a; }
  friend std::string to_text(const Length& length) { return text_of(length); }
};

using Lengths = SmallVector<Length>;

/// An array of any kind. Where a routine only computes with it, it may be a Python number.
class Array : public Object {
 public:
  using Dim = Length;

  explicit Array(Object object) : Object(std::move(object)) {}

  /// Its elements, if it has some and no subclass could answer otherwise. They spare a small array
  /// some calls of Python, but must be let go before the next one.
  const Tensor* tensor() const;

  DType dtype() const;
  int ndim() const;
  Length size() const;
  Lengths shape() const;
  Length shape(int axis) const;
  Lengths strides() const;
  bool is_contiguous(Order order) const;
};

using Key = SmallVector<BasicIndex<Array>, 4>;

Array get_item(const Array& a, const Key& key);
void set_item(const Array& a, const Key& key, const Object& value);

/// The items of a sequence.
std::vector<Object> items_of(const Object& sequence);

template <class A, class B>
concept HasArray = std::is_same_v<A, Array> || std::is_same_v<B, Array>;

#define STRIDEWISE_OPERATOR(symbol, function, operation) \
  template <class A, class B>                            \
    requires HasArray<A, B>                              \
  Array operator symbol(const A& a, const B& b) {        \
    return Array(function(operation, a, b));             \
  }
STRIDEWISE_OPERATOR(+, operate, PyNumber_Add)
STRIDEWISE_OPERATOR(-, operate, PyNumber_Subtract)
STRIDEWISE_OPERATOR(*, operate, PyNumber_Multiply)
STRIDEWISE_OPERATOR(/, operate, PyNumber_TrueDivide)
STRIDEWISE_OPERATOR(%, operate, PyNumber_Remainder)
STRIDEWISE_OPERATOR(&, operate, PyNumber_And)
STRIDEWISE_OPERATOR(|, operate, PyNumber_Or)
STRIDEWISE_OPERATOR(==, compare, Py_EQ)
STRIDEWISE_OPERATOR(!=, compare, Py_NE)
STRIDEWISE_OPERATOR(<, compare, Py_LT)
STRIDEWISE_OPERATOR(<=, compare, Py_LE)
STRIDEWISE_OPERATOR(>, compare, Py_GT)
STRIDEWISE_OPERATOR(>=, compare, Py_GE)
#undef STRIDEWISE_OPERATOR

inline Array& operator*=(Array& a, const Object& b) {
  return a = Array(operate(PyNumber_InPlaceMultiply, a, b));
}
inline Array& operator/=(Array& a, const Object& b) {
  return a = Array(operate(PyNumber_InPlaceTrueDivide, a, b));
}
inline Array& operator&=(Array& a, const Object& b) {
  return a = Array(operate(PyNumber_InPlaceAnd, a, b));
}

}  // namespace stridewise::python::composed
